/* The FTS5 auxiliary function mark_matches(TABLE, COLUMN): the column's text, with each match
 * between the marks of search.h. FTS5's own highlight() gives the same, but copies all the text so
 * far at every match. connection.h declares the functions. */
#include "store/connection.h"

#include "store/search.h"

typedef struct {
    int first, last; /* tokens */
} Match;

typedef struct {
    const char *text;
    GArray *matches; /* of Match: in order, and without overlaps */
    size_t next;     /* the first match that has not ended */
    int token;       /* how many have been seen */
    int copied;      /* bytes of the text */
    GString *marked;
} Marker;

static void copy_until(Marker *marker, int end, const char *mark)
{
    g_string_append_len(marker->marked, marker->text + marker->copied, end - marker->copied);
    g_string_append(marker->marked, mark);
    marker->copied = end;
}

static int mark_token(void *data, int flags G_GNUC_UNUSED, const char *stem G_GNUC_UNUSED,
                      int size G_GNUC_UNUSED, int start, int end)
{
    Marker *marker = data;
    int token = marker->token++;
    if (marker->next == marker->matches->len)
        return SQLITE_OK;
    Match match = g_array_index(marker->matches, Match, marker->next);
    if (token == match.first)
        copy_until(marker, start, HIGHLIGHT_START);
    if (token == match.last) {
        copy_until(marker, end, HIGHLIGHT_END);
        marker->next++;
    }
    return SQLITE_OK;
}

static int read_matches(const Fts5ExtensionApi *api, Fts5Context *row, int column, GArray *matches)
{
    int count = 0;
    int status = api->xInstCount(row, &count);
    for (int i = 0; i < count && status == SQLITE_OK; i++) {
        int phrase = 0;
        int its_column = 0;
        Match match = {0};
        status = api->xInst(row, i, &phrase, &its_column, &match.first);
        if (status != SQLITE_OK || its_column != column)
            continue;
        match.last = match.first + api->xPhraseSize(row, phrase) - 1;
        Match *before = matches->len > 0 ? &g_array_index(matches, Match, matches->len - 1) : NULL;
        if (before && match.first <= before->last)
            before->last = MAX(before->last, match.last);
        else
            g_array_append_val(matches, match);
    }
    return status;
}

static void mark_matches(const Fts5ExtensionApi *api, Fts5Context *row, sqlite3_context *result,
                         int count, sqlite3_value **arguments)
{
    int column = count == 1 ? sqlite3_value_int(arguments[0]) : -1;
    if (column < 0 || column >= api->xColumnCount(row)) {
        sqlite3_result_error(result, "mark_matches() takes a table and a column's number", -1);
        return;
    }
    g_autoptr(GArray) matches = g_array_new(false, false, sizeof(Match));
    g_autoptr(GString) marked = g_string_new(NULL);
    Marker marker = {.matches = matches, .marked = marked};
    int size = 0;
    int status = read_matches(api, row, column, matches);
    if (status == SQLITE_OK)
        status = api->xColumnText(row, column, &marker.text, &size);
    if (status == SQLITE_OK && marker.text) {
        status = api->xTokenize(row, marker.text, size, &marker, mark_token);
        copy_until(&marker, size, "");
        sqlite3_result_text(result, marked->str, (int)marked->len, SQLITE_TRANSIENT);
    }
    if (status != SQLITE_OK)
        sqlite3_result_error_code(result, status);
}

fts5_api *connection_fts5(Workspace *workspace)
{
    g_autoptr(GString) sql = statement_text("search.fts5_api");
    fts5_api *api = NULL;
    sqlite3_stmt *statement = NULL;
    if (connection_status(workspace,
                          sqlite3_prepare_v2(workspace->db, sql->str, -1, &statement, NULL))) {
        sqlite3_bind_pointer(statement, 1, (void *)&api, "fts5_api_ptr", NULL);
        connection_status(workspace, sqlite3_step(statement));
    }
    sqlite3_finalize(statement);
    return api;
}

void connection_add_mark_matches(Workspace *workspace)
{
    fts5_api *api = workspace->has_mark_matches ? NULL : connection_fts5(workspace);
    if (api && connection_status(
                   workspace, api->xCreateFunction(api, "mark_matches", NULL, mark_matches, NULL)))
        workspace->has_mark_matches = true;
}

#include "store/user_sql.h"

#include "store/connection.h"
#include "store/session_writer.h"
#include "util/pattern.h"

/* X REGEXP Y calls regexp(Y, X). SQLite keeps the compiled pattern between rows. */
static void regexp(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    const char *expression = (const char *)sqlite3_value_text(arguments[0]);
    const char *text = (const char *)sqlite3_value_text(arguments[1]);
    if (!expression || !text)
        return;
    Pattern *cached = sqlite3_get_auxdata(context, 0);
    g_autoptr(GError) error = NULL;
    Pattern *pattern = cached ? cached : pattern_new(expression, CASE_EXACT, &error);
    if (!pattern) {
        sqlite3_result_error(context, error->message, -1);
        return;
    }
    sqlite3_result_int(context, pattern_matches(pattern, text));
    if (!cached)
        sqlite3_set_auxdata(context, 0, pattern, (GDestroyNotify)pattern_free);
}

static void sha256(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    const char *text = (const char *)sqlite3_value_text(arguments[0]);
    if (text)
        sqlite3_result_text(context, g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1), -1,
                            g_free);
}

void connection_add_functions(sqlite3 *db)
{
    sqlite3_create_function(db, "sha256", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, sha256, NULL,
                            NULL);
    sqlite3_create_function(db, "regexp", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, regexp, NULL,
                            NULL);
}

/* What a statement reads. */
typedef struct {
    bool keys, values; /* columns that hold keys, or typed values */
    bool events;       /* anything of the virtual table `stored_events` */
} Sources;

static void record_source(Sources *sources, const char *table, const char *column, const char *view)
{
    sources->events |= g_str_equal(table, "stored_events");
    /* SQLite reports all the columns of a view's own definition, used or not. */
    if (view && word_in_list(view, "timeline events properties"))
        return;
    bool of_events = word_in_list(table, "timeline events stored_events properties");
    sources->values |= (of_events && word_in_list(column, "value properties")) ||
                       (g_str_equal(table, "event_blocks") && g_str_equal(column, "events"));
    sources->keys |= (of_events && g_str_equal(column, "name")) ||
                     word_in_list(column, "description names atom_names") ||
                     (g_str_equal(table, "saved_models") && g_str_equal(column, "model"));
}

/* An SQLite authorizer that denies whatever could write. It also fills `data`, a Sources. */
static int allow_reading(void *data, int action, const char *first, const char *second,
                         const char *database G_GNUC_UNUSED, const char *view)
{
    if (action == SQLITE_READ && first && second)
        record_source(data, first, second, view);
    if (action == SQLITE_PRAGMA) {
        g_autofree char *name = g_ascii_strdown(first, -1);
        bool describes =
            word_in_list(name, "table_info table_xinfo table_list index_list index_info "
                               "foreign_key_list integrity_check quick_check");
        bool reads =
            !second &&
            word_in_list(
                name, "user_version application_id journal_mode page_size page_count data_version");
        return describes || reads ? SQLITE_OK : SQLITE_DENY;
    }
    /* sqlite3_stmt_readonly() catches all other writes, but takes these statements for
     * read-only. */
    bool escapes = action == SQLITE_ATTACH || action == SQLITE_DETACH ||
                   action == SQLITE_TRANSACTION || action == SQLITE_SAVEPOINT;
    return escapes ? SQLITE_DENY : SQLITE_OK;
}

static sqlite3_stmt *prepare_read_only(Workspace *workspace, const char *sql, Sources *sources,
                                       GError **error)
{
    sqlite3_stmt *statement = NULL;
    sqlite3_stmt *second = NULL;
    const char *rest = NULL;
    sqlite3_set_authorizer(workspace->db, allow_reading, sources);
    int status = sqlite3_prepare_v2(workspace->db, sql, -1, &statement, &rest);
    bool fine = false;
    if (status == SQLITE_AUTH || (statement && !sqlite3_stmt_readonly(statement)) ||
        (status != SQLITE_OK && g_str_has_prefix(sqlite3_errmsg(workspace->db), "cannot modify")))
        fail(error, "SQL here can only read; `label`, `drop` and `import` change the workspace");
    else if (status != SQLITE_OK)
        fail(error, "%s", sqlite3_errmsg(workspace->db));
    else if (!statement)
        fail(error, "there is no SQL statement");
    else if (sqlite3_prepare_v2(workspace->db, rest, -1, &second, NULL) != SQLITE_OK || second)
        fail(error, "give one SQL statement at a time");
    else
        fine = true;
    sqlite3_set_authorizer(workspace->db, NULL, NULL);
    sqlite3_finalize(second);
    if (fine)
        return statement;
    sqlite3_finalize(statement);
    return NULL;
}

sqlite3_stmt *connection_prepare_read_only(Workspace *workspace, const char *sql, GError **error)
{
    return prepare_read_only(workspace, sql, &(Sources){0}, error);
}

/* Marks a cell for masking (see value.h). `origin` is the table's column that the cell was copied
 * from, or NULL if it was computed. */
static Value mark_typing(Value cell, const char *origin, Sources sources, const char *sql)
{
    if (!origin && cell.type != VALUE_TEXT)
        cell.typed = sources.values;
    if (cell.type != VALUE_TEXT)
        return cell;
    if (origin) {
        cell.typed = word_in_list(origin, "stored_events.value stored_events.properties "
                                          "event_blocks.events");
        cell.secret =
            (g_str_equal(origin, "stored_events.name") && key_is_printable(cell.text)) ||
            (word_in_list(origin, "activities.description applied_vocabularies.content") &&
             strchr(cell.text, '"'));
    } else if (sources.keys || sources.values) {
        g_autofree char *literal = g_strconcat("'", cell.text, "'", NULL);
        cell.typed = !strstr(sql, literal);
    }
    return cell;
}

/* "table.column" for each of the statement's columns, or NULL. The caller frees the array. */
static GPtrArray *column_origins(sqlite3_stmt *statement)
{
    /* For a UNION, SQLite gives the origins in one of its SELECTs only, so none can be trusted. */
    g_autoptr(Pattern) keyword = pattern_new("(*UCP)\\bunion\\b", CASE_IGNORED, NULL);
    bool is_compound = pattern_matches(keyword, sqlite3_sql(statement));
    GPtrArray *origins = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        const char *table = is_compound ? NULL : sqlite3_column_table_name(statement, i);
        char *origin = NULL;
        if (table && !g_str_has_prefix(table, "json_"))
            origin = g_strconcat(table, ".", sqlite3_column_origin_name(statement, i), NULL);
        g_ptr_array_add(origins, origin);
    }
    return origins;
}

static Table *read_rows(Workspace *workspace, sqlite3_stmt *statement, Sources sources,
                        const char *title)
{
    g_autoptr(GPtrArray) origins = column_origins(statement);
    size_t count = (size_t)sqlite3_column_count(statement);
    g_autofree Column *columns = g_new0(Column, count);
    for (size_t i = 0; i < count; i++)
        columns[i].key = sqlite3_column_name(statement, (int)i);
    Table *table = table_new(title, (Columns){columns, count});
    g_autofree Value *row = g_new(Value, count);
    Query query = {workspace, statement};
    while (query_next(&query)) {
        for (size_t i = 0; i < count; i++) {
            row[i] = query_value(&query, (int)i);
            if (row[i].type == VALUE_BLOB)
                row[i] = table_printf(table, "(%s)", text_quantity(row[i].size, "byte").text);
            row[i] = mark_typing(row[i], origins->pdata[i], sources, sqlite3_sql(statement));
        }
        table_add(table, (Values){row, count});
    }
    for (size_t i = 0; i < count; i++) {
        table->columns[i].optional = !table->extents[i].has_values && table->row_count > 0;
        /* A column that was asked for is shown, even if it is all null. */
        table->extents[i].has_values = true;
        if (table->extents[i].largest.type != VALUE_NULL)
            table->columns[i].format = FORMAT_NUMBER;
    }
    return table;
}

/* Hides the workspace's tables behind temporary views of the selection. They go when the
 * command's reading transaction is rolled back. */
static void restrict_to_selection(Workspace *workspace, const Selection *selection)
{
    g_autoptr(GString) ids = g_string_new(NULL);
    for (size_t i = 0; i < selection->count; i++)
        text_append_item(ids, ",",
                         small_printf("%" G_GINT64_FORMAT, selection->sessions[i].id).text);
    g_autoptr(GString) views = statement_text("sessions.narrow");
    g_string_replace(views, "{ids}", ids->str, 0);
    connection_execute_named(workspace, "workspace.allow_writing");
    connection_execute(workspace, views->str);
    g_autoptr(GString) forbid = statement_text("workspace.forbid_writing");
    sqlite3_exec(workspace->db, forbid->str, NULL, NULL, NULL);
}

Table *user_sql_run(Workspace *workspace, const char *sql, const Selection *selection,
                    const char *title, GError **error)
{
    if (selection)
        restrict_to_selection(workspace, selection);
    Sources sources = {0};
    sqlite3_stmt *statement = prepare_read_only(workspace, sql, &sources, error);
    /* Only SQLite knows its plan, but most of a slow statement's time goes on reading events. */
    uint64_t sessions = selection ? selection->count : (uint64_t)session_last_id(workspace);
    job_begin_stage(workspace->job, sources.events ? sessions : 0, "running SQL");
    workspace->is_running_user_sql = true;
    Table *table = statement ? read_rows(workspace, statement, sources, title) : NULL;
    workspace->is_running_user_sql = false;
    sqlite3_finalize(statement);
    if (selection)
        workspace_rollback(workspace);
    return table;
}

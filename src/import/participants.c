#include "import/participants.h"

#include "data/secrets.h"
#include "import/table/delimited.h"
#include "store/dropped.h"
#include "store/files.h"
#include "store/labels.h"
#include "store/sessions.h"
#include "util/string_table.h"
#include "util/text.h"

/* The column that names the participant: one of the usual names, or else "id" or "name". */
static size_t find_participant(const GPtrArray *header, const ImportOptions *options)
{
    size_t found = SIZE_MAX;
    for (size_t i = 0; i < header->len; i++) {
        g_autofree char *folded = text_fold(header->pdata[i]);
        if (heading_match(header->pdata[i], options->column_map).field == FIELD_PARTICIPANT)
            return i;
        if (found == SIZE_MAX && word_in_list(folded, "id name code"))
            found = i;
    }
    return found;
}

static void store_row(Workspace *workspace, const GPtrArray *header, const DelimitedRow *row,
                      size_t name_column, SecretFilter *secrets)
{
    for (size_t i = 0; i < row->count; i++) {
        g_autofree char *key = g_strstrip(g_strdup(header->pdata[i]));
        g_autofree char *stored_key =
            g_strconcat(session_field_exists(key) ? "participant_" : "", key, NULL);
        const char *value = secret_filter_attribute(secrets, key, g_strstrip(row->cells[i]));
        if (i != name_column && *key && value)
            participant_set_attribute(workspace, row->cells[name_column], stored_key, value);
    }
}

static bool row_is_blank(const DelimitedRow *row)
{
    for (size_t i = 0; i < row->count; i++)
        if (*g_strstrip(row->cells[i]))
            return false;
    return true;
}

bool load_participants(Workspace *workspace, Input *input, const ImportOptions *options,
                       ImportReport *report, GError **error)
{
    const char *name = input_source_path(input)->name;
    static const char *const no_map[FIELDS] = {0};
    g_autoptr(DelimitedReader) table = delimited_open(input, no_map, NULL, error);
    if (!table)
        return false;
    size_t name_column = find_participant(delimited_header(table), options);
    if (name_column == SIZE_MAX)
        return fail(error,
                    "%s: no column names the participant\n  call it \"participant\", or pass --map "
                    "participant=COLUMN",
                    name);
    if (!workspace_begin(workspace, WRITE_SESSIONS, error))
        return false;
    g_autoptr(StringTable) seen = string_table_new();
    g_autoptr(GString) without_sessions = g_string_new(NULL);
    g_autoptr(SecretFilter) secrets = secret_filter_new();
    uint64_t dropped = 0;
    for (DelimitedRow row; !*error && delimited_next(table, &row, error);) {
        if (!row.problem && row_is_blank(&row))
            continue;
        const char *participant = name_column < row.count ? g_strstrip(row.cells[name_column]) : "";
        if (row.problem) {
            g_propagate_prefixed_error(error, row.problem, "%s:%zu: ", name, row.line);
        } else if (!*participant) {
            fail(error, "%s:%zu: the row names no participant", name, row.line);
        } else if (string_table_find(seen, participant) != NO_STRING) {
            fail(error, "%s:%zu: \"%s\" has a row already", name, row.line, participant);
        } else if (!options->restore && participant_was_dropped(workspace, participant)) {
            dropped++;
        } else {
            string_table_add(seen, participant);
            store_row(workspace, delimited_header(table), &row, name_column, secrets);
            if (without_sessions->len < 200 && !participant_exists(workspace, participant))
                text_append_item(without_sessions, ", ", participant);
        }
    }
    if (*error) {
        workspace_rollback(workspace);
        return error_hint(error, "nothing was imported from this file");
    }
    imported_file_add_participants(workspace, input_source_path(input)->disk_file);
    if (!workspace_commit(workspace, error))
        return false;
    *report =
        (ImportReport){.format = "participants", .notes = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(report->notes, g_strdup_printf("attributes of %s",
                                                   text_quantity(seen->count, "participant").text));
    if (dropped > 0)
        g_ptr_array_add(report->notes,
                        g_strdup_printf("left out %s whose sessions `drop` removed (--restore)",
                                        text_quantity(dropped, "participant").text));
    if (without_sessions->len > 0)
        g_ptr_array_add(report->notes,
                        g_strdup_printf("no sessions yet for %s", without_sessions->str));
    return true;
}

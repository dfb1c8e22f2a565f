#include "import/participants.h"

#include "data/secrets.h"
#include "import/attribute_table.h"
#include "store/dropped.h"
#include "store/files.h"
#include "store/labels.h"
#include "store/sessions.h"
#include "util/text.h"

enum { MAX_LIST_BYTES = 200, MAX_LINES_LISTED = 5 };

typedef struct {
    Workspace *workspace;
    const ImportOptions *options;
    AttributeTable *table;
    Selection *sessions; /* all of the workspace's */
    SecretFilter *secrets;
    ImportReport report;
} Join;

static void join_clear(Join *join)
{
    g_clear_pointer(&join->sessions, selection_free);
    g_clear_pointer(&join->report.notes, g_ptr_array_unref);
    secret_filter_free(join->secrets);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Join, join_clear)

/* The value to store from a cell, or NULL. */
static const char *attribute_in(Join *join, const AttributeRow *row, size_t column)
{
    const char *heading = join->table->header->pdata[column];
    if (!*heading || attribute_table_is_key(join->table, column))
        return NULL;
    return secret_filter_attribute(join->secrets, heading, row->cells[column]);
}

static void store_participant(Join *join, const AttributeRow *row, const char *participant)
{
    for (size_t i = 0; i < join->table->header->len; i++) {
        const char *heading = join->table->header->pdata[i];
        g_autofree char *key =
            g_strconcat(session_field_exists(heading) ? "participant_" : "", heading, NULL);
        const char *value = attribute_in(join, row, i);
        if (value)
            participant_set_attribute(join->workspace, participant, key, value);
    }
}

static size_t participant_column(const AttributeTable *table)
{
    size_t column = table->found[FIELD_PARTICIPANT];
    return column != NO_COLUMN ? column : table->id_column;
}

static bool join_participants(Join *join, GError **error)
{
    AttributeTable *table = join->table;
    size_t column = participant_column(table);
    if (column == NO_COLUMN)
        return fail(error,
                    "%s: no column says whom or what a row is about\n  call it \"participant\", "
                    "\"session\" or \"trial\"",
                    table->name);
    for (LogField field = 0; field <= FIELD_TASK; field++)
        table->keys[field] = field == FIELD_PARTICIPANT ? column : NO_COLUMN;
    g_autoptr(GHashTable) unique = attribute_table_index(table, error);
    if (!unique)
        return false;
    g_autoptr(StringTable) stored = string_table_new();
    g_autoptr(GString) without_sessions = g_string_new(NULL);
    for (size_t i = 0; i < table->rows->len; i++) {
        const char *participant = attribute_row(table, i)->cells[column];
        if (!join->options->restore && participant_was_dropped(join->workspace, participant)) {
            join->report.skipped++;
            continue;
        }
        string_table_add(stored, participant);
        store_participant(join, attribute_row(table, i), participant);
        if (without_sessions->len < MAX_LIST_BYTES &&
            !participant_exists(join->workspace, participant))
            text_append_item(without_sessions, ", ", participant);
    }
    for (size_t i = 0; i < join->sessions->count; i++)
        join->report.sessions +=
            string_table_find(stored, join->sessions->sessions[i].participant) != NO_STRING;
    GPtrArray *notes = join->report.notes;
    g_ptr_array_add(notes, g_strdup_printf("attributes of %s",
                                           text_quantity(stored->count, "participant").text));
    if (join->report.skipped > 0)
        g_ptr_array_add(notes,
                        g_strdup_printf("left out %s whose sessions `drop` removed (--restore)",
                                        text_quantity(join->report.skipped, "participant").text));
    if (without_sessions->len > 0)
        g_ptr_array_add(notes, g_strdup_printf("no sessions yet for %s", without_sessions->str));
    return true;
}

/* Makes the participant, session and trial the keys, and where rows repeat those, the id and the
 * task as well. Returns attribute_table_index(). */
static GHashTable *choose_session_keys(AttributeTable *table, GError **error)
{
    for (LogField field = 0; field <= FIELD_TRIAL; field++)
        table->keys[field] = table->found[field];
    GHashTable *rows = attribute_table_index(table, NULL);
    if (!rows && table->keys[FIELD_PARTICIPANT] == NO_COLUMN) {
        table->keys[FIELD_PARTICIPANT] = table->id_column;
        rows = attribute_table_index(table, NULL);
    }
    if (rows)
        return rows;
    table->keys[FIELD_TASK] = table->found[FIELD_TASK];
    return attribute_table_index(table, error);
}

static const AttributeRow *look_up(const Join *join, GHashTable *rows, const Session *session,
                                   const char *name, const char *trial)
{
    g_autofree char *key = attribute_table_key(
        join->table, (const char *[]){session->participant, name, trial, session->task});
    return key ? g_hash_table_lookup(rows, key) : NULL;
}

/* The row for a session called `name`. With a trial, that is SESSION-TRIAL, and the row may give
 * either the whole or the first part. A session without the attribute `trial` has only its name to
 * show one. */
static const AttributeRow *row_for_name(const Join *join, GHashTable *rows, const Session *session,
                                        const char *name, const char *trial)
{
    const char *dash = strrchr(name, '-');
    if (!trial && join->table->keys[FIELD_TRIAL] != NO_COLUMN)
        trial = dash ? dash + 1 : name;
    const AttributeRow *row = look_up(join, rows, session, name, trial);
    if (row || !trial || strlen(trial) >= strlen(name) || !g_str_has_suffix(name, trial))
        return row;
    g_autofree char *first_part = g_strndup(name, strlen(name) - strlen(trial) - strlen("-"));
    return look_up(join, rows, session, first_part, trial);
}

/* A session that was split or renamed is also known by the name that its log gave it. */
static const AttributeRow *row_for_session(const Join *join, GHashTable *rows,
                                           const Session *session)
{
    g_autofree char *trial = session_label(join->workspace, session->id, "trial");
    const AttributeRow *row = row_for_name(join, rows, session, session->name, trial);
    g_autofree char *identity = row ? NULL : session_identity(join->workspace, session->id);
    g_autofree char *prefix =
        g_strdup_printf("%zu %s", strlen(session->participant), session->participant);
    if (!identity || !g_str_has_prefix(identity, prefix))
        return row;
    return row_for_name(join, rows, session, identity + strlen(prefix), trial);
}

/* A column of tasks, say, sets that label. Labels that the user set by hand stay. */
static void store_session(Join *join, const AttributeRow *row, int64_t session)
{
    for (size_t i = 0; i < join->table->header->len; i++) {
        const char *heading = join->table->header->pdata[i];
        LogField field = field_from_name(heading);
        bool is_label = field >= FIELD_TASK && field < LABEL_FIELDS;
        bool reserved = session_field_exists(heading) || word_in_list(heading, LABEL_FIELD_NAMES);
        g_autofree char *key = is_label ? g_strdup(field_name(field))
                                        : g_strconcat(reserved ? "session_" : "", heading, NULL);
        const char *value = attribute_in(join, row, i);
        if (value && *value && !label_is_manual(join->workspace, session, key))
            session_set_label(join->workspace, session, key, value, NULL);
    }
}

static void note_join(Join *join, const bool *matched)
{
    const AttributeTable *table = join->table;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (LogField field = 0; field <= FIELD_TASK; field++)
        if (table->keys[field] != NO_COLUMN)
            g_ptr_array_add(keys, (char *)field_name(field));
    g_autofree char *list = text_list(keys, " and ");
    g_ptr_array_add(join->report.notes,
                    g_strdup_printf("attributes of %s, joined by %s",
                                    text_quantity(join->report.sessions, "session").text, list));
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i < table->rows->len; i++)
        if (!matched[i] && join->report.skipped++ < MAX_LINES_LISTED)
            text_append_item(lines, ", ", small_printf("%zu", attribute_row(table, i)->line).text);
    uint64_t unmatched = join->report.skipped;
    if (unmatched > 0)
        g_ptr_array_add(join->report.notes,
                        g_strdup_printf("left out %s for which there is no session: %s %s%s",
                                        text_quantity(unmatched, "row").text,
                                        unmatched == 1 ? "line" : "lines", lines->str,
                                        unmatched > MAX_LINES_LISTED ? " ..." : ""));
}

static void join_sessions(Join *join, GHashTable *rows)
{
    g_autofree bool *matched = g_new0(bool, join->table->rows->len + 1);
    for (size_t i = 0; i < join->sessions->count; i++) {
        const Session *session = &join->sessions->sessions[i];
        const AttributeRow *row = row_for_session(join, rows, session);
        if (!row)
            continue;
        store_session(join, row, session->id);
        matched[row - attribute_row(join->table, 0)] = true;
        join->report.sessions++;
    }
    note_join(join, matched);
}

static bool any_session_has_a_row(const Join *join, GHashTable *rows)
{
    for (size_t i = 0; i < join->sessions->count; i++)
        if (row_for_session(join, rows, &join->sessions->sessions[i]))
            return true;
    return false;
}

static bool has_a_row_for_each_participant(AttributeTable *table)
{
    size_t column = participant_column(table);
    g_autoptr(StringTable) names = string_table_new();
    for (size_t i = 0; column != NO_COLUMN && i < table->rows->len; i++)
        string_table_add(names, attribute_row(table, i)->cells[column]);
    return column != NO_COLUMN && names->count == table->rows->len;
}

/* Where each participant has one row, a "session" or "trial" that names none is an attribute. */
static bool join_table(Join *join, GError **error)
{
    AttributeTable *table = join->table;
    bool one_each = has_a_row_for_each_participant(table);
    bool has_keys = table->found[FIELD_SESSION] != NO_COLUMN ||
                    table->found[FIELD_TRIAL] != NO_COLUMN ||
                    (table->found[FIELD_TASK] != NO_COLUMN && !one_each);
    if (!has_keys)
        return join_participants(join, error);
    g_autoptr(GHashTable) rows = choose_session_keys(table, one_each ? NULL : error);
    if (one_each && !(rows && any_session_has_a_row(join, rows)))
        return join_participants(join, error);
    if (rows)
        join_sessions(join, rows);
    return rows != NULL;
}

bool load_participants(Workspace *workspace, Input *input, const ImportOptions *options,
                       ImportReport *report, GError **error)
{
    g_autoptr(AttributeTable) table = attribute_table_read(input, options, error);
    if (!table || !workspace_begin(workspace, WRITE_SESSIONS, error))
        return false;
    g_auto(Join) join = {
        workspace,
        options,
        table,
        selection_load_all(workspace, error),
        secret_filter_new(),
        {.format = "participants", .notes = g_ptr_array_new_with_free_func(g_free)}};
    if (!join.sessions || !join_table(&join, error)) {
        workspace_rollback(workspace);
        return error_hint(error, "nothing was imported from this file");
    }
    imported_file_add_participants(workspace, input_source_path(input)->disk_file);
    if (!workspace_commit(workspace, error))
        return false;
    *report = join.report;
    join.report.notes = NULL;
    return true;
}

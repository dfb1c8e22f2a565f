/* Chooses sessions by a --where condition or by name. sessions.h declares these functions. */
#include "store/sessions.h"

#include "store/connection.h"
#include "store/goals.h"
#include "store/session_groups.h"
#include "store/where_functions.h"
#include "store/where_rewriter.h"
#include "util/string_table.h"

enum { MANY_SESSIONS = 20000 };

/* Whether the attribute's dates have the day or the month first, if any of them shows it. */
static DateOrder date_order(Workspace *workspace, const char *key)
{
    enum { SESSION, VALUE };
    TimeParser parser = {.decimal = '.'};
    g_auto(Query) query =
        query_start(workspace, "sessions.attribute_values", VALUES(value_text(key)));
    while (parser.date_order == DATES_UNKNOWN && query_next(&query))
        time_parser_observe_date(&parser, query_text(&query, VALUE));
    return parser.date_order;
}

/* The columns that a condition can use besides those of `sessions`. */
typedef struct {
    GString *sql;  /* a column for each attribute; numeric where all its values are numbers */
    GString *keys; /* the names of all the columns, for a hint */
    StringTable *text_columns; /* see where_rewrite() */
} AttributeColumns;

static void attribute_columns_clear(AttributeColumns *columns)
{
    g_string_free(columns->sql, true);
    g_string_free(columns->keys, true);
    string_table_free(columns->text_columns);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AttributeColumns, attribute_columns_clear)

static AttributeColumns attribute_columns(Workspace *workspace, WhereFunctions *functions)
{
    enum { KEY, IS_NUMERIC, MAY_HAVE_DATES };
    AttributeColumns columns = {g_string_new(NULL), g_string_new(NULL), string_table_new()};
    static const char *const fields[] = {"session",   "participant", "task",
                                         "interface", "domain",      "subdomain"};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        string_table_add(columns.text_columns, fields[i]);
        text_append_item(columns.keys, ", ", fields[i]);
    }
    g_string_append(columns.keys, ", events, start_us, duration_ms, " GOAL_KEY);
    g_autoptr(GString) goal = statement_text("sessions.goal_column");
    g_string_append_printf(columns.sql, ", %s AS " GOAL_KEY, goal->str);
    g_auto(Query) query = query_start(workspace, "sessions.attribute_keys", NO_VALUES);
    while (query_next(&query)) {
        const char *key = query_text(&query, KEY);
        if (g_ascii_strcasecmp(key, GOAL_KEY) == 0) /* the goals' names include these labels */
            continue;
        g_autoptr(GString) column = statement_text("sessions.attribute_column");
        char *literal = sqlite3_mprintf("%Q", key);
        char *identifier = sqlite3_mprintf("\"%w\"", key);
        g_autoptr(GString) number = statement_text("sessions.attribute_number");
        g_string_replace(column, "{value}", query_int(&query, IS_NUMERIC) ? number->str : "value",
                         0);
        g_string_replace(column, "{key}", literal, 0);
        g_string_append_printf(columns.sql, ", %s AS %s", column->str, identifier);
        text_append_item(columns.keys, ", ", key);
        g_autofree char *lower = g_ascii_strdown(key, -1);
        string_table_add(columns.text_columns, lower);
        if (query_int(&query, MAY_HAVE_DATES))
            where_functions_set_date_order(functions, key, date_order(workspace, key));
        sqlite3_free(literal);
        sqlite3_free(identifier);
    }
    return columns;
}

static Session read_session(const Query *query, GStringChunk *strings)
{
    enum { ID, NAME, PARTICIPANT, TASK, INTERFACE, DOMAIN, SUBDOMAIN, WIDTH, HEIGHT, COUNTS };
    enum { EVENTS = COUNTS + CHANNELS, DURATION_MS, START_US, NAME_IS_SHARED };
    Session session = {
        .id = query_int(query, ID),
        .name = query_text_copy(query, NAME, strings),
        .participant = query_text_copy(query, PARTICIPANT, strings),
        .task = query_text_copy(query, TASK, strings),
        .interface = query_text_copy(query, INTERFACE, strings),
        .domain = query_text_copy(query, DOMAIN, strings),
        .subdomain = query_text_copy(query, SUBDOMAIN, strings),
        .screen_width = query_real(query, WIDTH),
        .screen_height = query_real(query, HEIGHT),
        .events = (uint64_t)query_int(query, EVENTS),
        .duration_ms = query_real(query, DURATION_MS),
        .start_us = query_int_or(query, START_US, NO_TIME),
    };
    for (int channel = 0; channel < CHANNELS; channel++)
        session.counts[channel] = (uint64_t)query_int(query, COUNTS + channel);
    session.reference = session.name;
    if (query_int(query, NAME_IS_SHARED)) {
        g_autofree char *both = g_strconcat(session.participant, "/", session.name, NULL);
        session.reference = g_string_chunk_insert(strings, both);
    }
    return session;
}

bool session_load(Workspace *workspace, int64_t id, GStringChunk *strings, Session *session)
{
    g_auto(Query) query = query_start(workspace, "session.by_id", VALUES(value_int(id)));
    if (!query_next(&query))
        return false;
    *session = read_session(&query, strings);
    return true;
}

/* `name` is that of a statement with blanks for the attributes' columns and the condition. */
static sqlite3_stmt *prepare_selection(Workspace *workspace, const char *name,
                                       const char *condition, const char *attributes,
                                       GError **error)
{
    g_autoptr(GString) sql = statement_text(name);
    g_auto(GStrv) pieces = g_strsplit(sql->str, "{}", 3);
    g_autofree char *whole =
        g_strconcat(pieces[0], attributes, pieces[1], condition, pieces[2], NULL);
    return connection_prepare_read_only(workspace, whole, error);
}

/* Finalises a statement whose last step gave `status`. Fails if a function refused a value, which
 * is the condition's fault; any other failure sticks to the workspace. */
static bool finish_selection(Workspace *workspace, sqlite3_stmt *statement, int status,
                             GError **error)
{
    if (status == SQLITE_ERROR)
        fail(error, "%s", sqlite3_errmsg(workspace->db));
    else
        connection_status(workspace, status);
    sqlite3_finalize(statement);
    return status != SQLITE_ERROR;
}

/* Starts a stage for a scan of the sessions, and returns its job. With few sessions it returns
 * NULL, and the stage that is under way goes on. */
static Job *begin_scan(Workspace *workspace)
{
    int64_t last_id = query_number(workspace, "sessions.last_id", NO_VALUES);
    if (!workspace->job || last_id < MANY_SESSIONS)
        return NULL;
    job_begin_stage(workspace->job, (uint64_t)last_id, "reading sessions");
    return workspace->job;
}

/* `job` is from begin_scan(), or NULL. */
static Selection *select_sessions(Workspace *workspace, const char *condition,
                                  const char *attributes, Job *job, GError **error)
{
    sqlite3_stmt *statement =
        prepare_selection(workspace, "sessions.select", condition, attributes, error);
    if (!statement)
        return NULL;
    Selection *selection = g_new0(Selection, 1);
    selection->strings = g_string_chunk_new(4096);
    GArray *sessions = g_array_new(false, false, sizeof(Session));
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    g_autoptr(GChecksum) labelled_digest = g_checksum_new(G_CHECKSUM_SHA1);
    selection->notes = g_ptr_array_new_with_free_func(g_free);
    int status = SQLITE_DONE;
    int64_t last_id = 0;
    while (!workspace->failure && (status = sqlite3_step(statement)) == SQLITE_ROW) {
        Session session = read_session(&(Query){workspace, statement}, selection->strings);
        g_array_append_val(sessions, session);
        if (job)
            job_advance(job, (uint64_t)(session.id - last_id));
        last_id = session.id;
        g_checksum_update(digest, (const unsigned char *)&session.id, sizeof session.id);
        if (session.task)
            g_checksum_update(labelled_digest, (const unsigned char *)&session.id,
                              sizeof session.id);
    }
    if (job)
        job_advance(job, UINT32_MAX); /* past the sessions that did not meet the condition */
    bool ok = finish_selection(workspace, statement, status, error);
    selection->count = sessions->len;
    selection->sessions = (Session *)(void *)g_array_free(sessions, false);
    selection->digest = g_strdup(g_checksum_get_string(digest));
    selection->dataset_version = g_strdup(g_checksum_get_string(labelled_digest));
    if (!ok)
        g_clear_pointer(&selection, selection_free);
    return selection;
}

Selection *selection_load_all(Workspace *workspace, GError **error)
{
    return select_sessions(workspace, "1", "", begin_scan(workspace), error);
}

/* The condition as SQL over the attributes' columns, which the caller frees. It is first prepared
 * as the user wrote it, so that SQLite's errors are about that text and not about the rewritten
 * one. */
static char *rewrite_condition(Workspace *workspace, const char *condition,
                               const AttributeColumns *columns, GError **error)
{
    sqlite3_stmt *written =
        prepare_selection(workspace, "sessions.select", condition, columns->sql->str, error);
    sqlite3_finalize(written);
    if (written)
        return where_rewrite(condition, columns->text_columns, error);
    error_hint(error, "text goes in single quotes, as in \"task = 'copy'\"; the columns are %s",
               columns->keys->str);
    return NULL;
}

Selection *selection_load(Workspace *workspace, const char *condition, const GArray *calls,
                          GError **error)
{
    WhereFunctions *functions = where_functions_register(workspace->db, calls);
    g_auto(AttributeColumns) columns = attribute_columns(workspace, functions);
    g_autoptr(GError) problem = NULL;
    g_autofree char *rewritten = rewrite_condition(workspace, condition, &columns, &problem);
    g_autoptr(Selection) selection = rewritten
                                         ? select_sessions(workspace, rewritten, columns.sql->str,
                                                           begin_scan(workspace), &problem)
                                         : NULL;
    if (!selection || (selection->count == 0 && !where_functions_check(functions, &problem))) {
        fail_as(error, ERROR_USAGE, "--where: %s", problem->message);
        return NULL;
    }
    selection->condition = g_strdup(condition);
    where_functions_add_notes(functions, selection->notes);
    return g_steal_pointer(&selection);
}

ChosenIds *chosen_ids_load(Workspace *workspace, const char *condition, const GArray *calls,
                           GError **error)
{
    WhereFunctions *functions = where_functions_register(workspace->db, calls);
    g_auto(AttributeColumns) columns = attribute_columns(workspace, functions);
    g_autoptr(GError) problem = NULL;
    g_autofree char *rewritten = rewrite_condition(workspace, condition, &columns, &problem);
    sqlite3_stmt *statement = rewritten ? prepare_selection(workspace, "sessions.select_ids",
                                                            rewritten, columns.sql->str, &problem)
                                        : NULL;
    size_t id_limit = (size_t)query_number(workspace, "sessions.last_id", NO_VALUES) + 1;
    g_autofree bool *flags = g_new0(bool, id_limit);
    bool any = false;
    int status = SQLITE_DONE;
    while (statement && (status = sqlite3_step(statement)) == SQLITE_ROW)
        if ((uint64_t)sqlite3_column_int64(statement, 0) < id_limit)
            any = flags[sqlite3_column_int64(statement, 0)] = true;
    if (!statement || !finish_selection(workspace, statement, status, &problem) ||
        (!any && !where_functions_check(functions, &problem))) {
        fail_as(error, ERROR_USAGE, "--where: %s", problem->message);
        return NULL;
    }
    if (!workspace_check(workspace, error))
        return NULL;
    ChosenIds *ids = g_new(ChosenIds, 1);
    *ids = (ChosenIds){g_steal_pointer(&flags), id_limit, g_ptr_array_new_with_free_func(g_free)};
    where_functions_add_notes(functions, ids->notes);
    return ids;
}

void chosen_ids_free(ChosenIds *ids)
{
    g_free(ids->flags);
    g_ptr_array_unref(ids->notes);
    g_free(ids);
}

Selection *selection_load_first_page(Workspace *workspace)
{
    if (query_number(workspace, "sessions.last_id", NO_VALUES) < MANY_SESSIONS)
        return NULL;
    g_autoptr(GString) condition = statement_text("sessions.first_page");
    Selection *selection = select_sessions(workspace, condition->str, "", NULL, NULL);
    if (selection)
        selection->is_first_page = true;
    return selection;
}

Selection *selection_load_one(Workspace *workspace, const char *reference, GError **error)
{
    enum { ID, PARTICIPANT, NAME };
    g_autoptr(GString) examples = g_string_new(NULL);
    size_t count = 0;
    int64_t id = 0;
    g_auto(Query) query = query_start(workspace, "sessions.named", VALUES(value_text(reference)));
    while (query_next(&query)) {
        id = query_int(&query, ID);
        if (count++ < 3)
            g_string_append_printf(examples, "%s%s/%s", count > 1 ? ", " : "",
                                   query_text(&query, PARTICIPANT), query_text(&query, NAME));
    }
    if (count == 1) {
        g_autoptr(Selection) one = select_sessions(
            workspace, small_printf("id = %" G_GINT64_FORMAT, id).text, "", NULL, error);
        return one && workspace_check(workspace, error) ? g_steal_pointer(&one) : NULL;
    }
    if (count == 0)
        fail(error, "no session is called \"%s\"\n  `sessions` lists them", reference);
    else
        fail(error, "%zu participants have a session called \"%s\"\n  say whose: %s", count,
             reference, examples->str);
    return NULL;
}

void selection_free(Selection *selection)
{
    g_string_chunk_free(selection->strings);
    g_free(selection->sessions);
    g_ptr_array_unref(selection->notes);
    g_free(selection->condition);
    g_free(selection->digest);
    g_free(selection->dataset_version);
    g_free(selection);
}

SmallString selection_totals(const Selection *selection)
{
    g_autoptr(StringTable) participants = string_table_new();
    uint64_t events = 0;
    for (size_t i = 0; i < selection->count; i++) {
        string_table_add(participants, selection->sessions[i].participant);
        events += selection->sessions[i].events;
    }
    return small_printf("%s · %s · %s", text_quantity(selection->count, "session").text,
                        text_quantity(participants->count, "participant").text,
                        text_quantity(events, "event").text);
}

static int compare_id(const void *id, const void *session)
{
    return ORDER(*(const int64_t *)id, ((const Session *)session)->id);
}

const Session *selection_find(const Selection *selection, int64_t id)
{
    return selection->count
               ? bsearch(&id, selection->sessions, selection->count, sizeof(Session), compare_id)
               : NULL;
}

const char **selection_values(Selection *selection, Workspace *workspace, const char *key)
{
    g_autoptr(SessionGroups) groups = session_groups_load(workspace, key);
    if (!groups)
        return NULL;
    const char **values = g_new0(const char *, selection->count + 1);
    for (size_t i = 0; i < selection->count; i++) {
        uint64_t id = (uint64_t)selection->sessions[i].id;
        if (id < groups->id_limit && groups->of[id] != NO_STRING)
            values[i] = g_string_chunk_insert_const(selection->strings,
                                                    groups->names->items[groups->of[id]]);
    }
    return values;
}

#include "commands/export_sessions.h"

#include "commands/output_file.h"
#include "data/secrets.h"
#include "render/event_log.h"

typedef struct {
    const Study *study;
    LogSyntax syntax;
    StringTable *columns;
    Value *row;
    uint64_t events;
    SecretFilter *secrets; /* for those that an earlier version stored */
} Export;

/* Adds a column for each attribute, and with `filling` puts its value in the row. */
static void read_attributes(Export *export, const Session *session, GStringChunk *filling)
{
    g_auto(Query) query =
        query_start(export->study->workspace, "session.own_attributes",
                    VALUES(value_int(session->id), value_text(session->participant)));
    while (query_next(&query)) {
        g_autofree char *name =
            g_strconcat(query_int(&query, 0) ? NATIVE_PARTICIPANT_PREFIX : NATIVE_SESSION_PREFIX,
                        query_text(&query, 1), NULL);
        uint32_t column = string_table_add(export->columns, name);
        if (filling)
            export->row[column] = value_text(string_chunk_copy(
                filling, secret_filter_attribute(export->secrets, query_text(&query, 1),
                                                 query_text(&query, 2))));
    }
}

static void describe_event(Value *row, const Event *event)
{
    bool aimed = event->target.size > 0;
    row[NATIVE_TIME] = event->time_us == NO_TIME ? value_null() : value_int(event->time_us);
    row[NATIVE_KIND] = value_text(event_kind_name(event->kind));
    row[NATIVE_NAME] = value_text(event->name);
    row[NATIVE_X] = value_real(event->x);
    row[NATIVE_Y] = value_real(event->y);
    row[NATIVE_ROLE] = value_text(event->role);
    row[NATIVE_LABEL] = value_text(event->label);
    row[NATIVE_VALUE] = value_text(event->value);
    row[NATIVE_TARGET_SIZE] = value_real(aimed ? event->target.size : NAN);
    row[NATIVE_TARGET_X] = value_real(aimed ? event->target.x : NAN);
    row[NATIVE_TARGET_Y] = value_real(aimed ? event->target.y : NAN);
}

/* Takes out what an import would take out today. Returns the intention, which the caller frees. */
static char *remove_secrets(SecretFilter *filter, Timeline *timeline, const char *intention)
{
    g_autoptr(StringTable) found = string_table_new();
    secret_filter_reset(filter);
    for (size_t i = 0; i < timeline->count; i++) {
        const char *secret = secret_filter_event(filter, &timeline->events[i]);
        if (secret)
            string_table_add(found, secret);
    }
    g_autoptr(SecretSet) secrets = secret_set_new(found);
    for (size_t i = 0; found->count > 0 && i < timeline->count; i++) {
        Event *event = &timeline->events[i];
        g_autofree char *label = secret_set_scrub(secrets, event->label);
        g_autofree char *value = secret_set_scrub_value(secrets, event->value);
        event->label = string_chunk_copy(timeline->strings, label);
        event->value = string_chunk_copy(timeline->strings, value);
    }
    return secret_set_scrub(secrets, secret_filter_text(filter, intention));
}

static void write_session(Export *export, EventLog *log, const Session *session)
{
    Workspace *workspace = export->study->workspace;
    g_autoptr(Timeline) timeline = session_timeline(workspace, session);
    g_autofree char *stated =
        query_string(workspace, "session.intention", VALUES(value_int(session->id)));
    g_autofree char *intention = remove_secrets(export->secrets, timeline, stated);
    Values labels =
        VALUES(value_int(NATIVE_VERSION), value_text(session->participant),
               value_text(session->name), value_text(session->task), value_text(session->interface),
               value_text(session->domain), value_text(session->subdomain), value_text(intention),
               value_real(session->screen_width), value_real(session->screen_height));
    Value *row = export->row;
    for (size_t i = 0; i < export->columns->count; i++)
        row[i] = i < labels.count ? labels.items[i] : value_null();
    read_attributes(export, session, timeline->strings);
    event_log_open_session(log, session->reference, row);
    for (size_t i = 0, actions = 0; i < timeline->count; i++) {
        describe_event(row, &timeline->events[i]);
        g_auto(Query) page = {0};
        actions += timeline->events[i].kind == EVENT_ACTION;
        if (timeline->events[i].kind == EVENT_ACTION)
            page = query_start(workspace, "page.get",
                               VALUES(value_int(session->id), value_count(actions)));
        bool paged = query_next(&page);
        row[NATIVE_PAGE] = paged ? query_value(&page, 0) : value_null();
        row[NATIVE_PAGE_CHOICE] = paged ? query_value(&page, 1) : value_null();
        event_log_add(log, row);
    }
    event_log_close_session(log);
    export->events += timeline->count;
}

static bool write_sessions(FILE *stream, void *data, GError **error)
{
    Export *export = data;
    const Study *study = export->study;
    const Selection *selection = study->selection;
    for (size_t i = 0; i < selection->count; i++)
        read_attributes(export, &selection->sessions[i], NULL);
    g_autofree Value *row = export->row = g_new(Value, export->columns->count);
    EventLog log = {stream, export->syntax, export->columns};
    event_log_open(&log);
    job_begin_stage(study->job, selection->count, "export");
    for (size_t i = 0; i < selection->count && !ferror(stream) && !job_cancelled(study->job); i++) {
        write_session(export, &log, &selection->sessions[i]);
        job_advance(study->job, 1);
    }
    event_log_close(&log);
    return job_check(study->job, error) && workspace_check(study->workspace, error);
}

bool export_sessions(CommandContext *context, const char *path, GError **error)
{
    if (!has_extension(path, "csv jsonl xes"))
        return fail_as(error, ERROR_USAGE,
                       "%s: sessions are written to .csv, .jsonl or .xes\n  for a table, give the "
                       "command that makes it after the name",
                       path);
    if (option_given(context, "table") || option_given(context, "filter") ||
        option_given(context, "sort") || option_given(context, "reverse"))
        return fail_as(error, ERROR_USAGE,
                       "that option is for a command's table; --where chooses sessions");
    g_autoptr(Selection) selection = command_select_sessions(context, error);
    if (!selection || !command_require_sessions(context, error))
        return false;
    g_autoptr(StringTable) columns = string_table_new();
    for (NativeColumn column = 0; column < NATIVE_COLUMNS; column++)
        string_table_add(columns, native_column_name(column));
    g_autoptr(SecretFilter) secrets = secret_filter_new();
    Export export = {&context->study,
                     has_extension(path, "csv")   ? LOG_CSV
                     : has_extension(path, "xes") ? LOG_XES
                                                  : LOG_JSON_LINES,
                     columns,
                     NULL,
                     0,
                     secrets};
    if (!output_file_write(context, path, (FileContent){write_sessions, &export}, error))
        return false;
    result_note(context->result, "wrote %s of %s to %s, with all that was typed",
                text_quantity(export.events, "event").text,
                text_quantity(selection->count, "session").text, path);
    return true;
}

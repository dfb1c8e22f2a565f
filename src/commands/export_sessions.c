#include "commands/export_sessions.h"

#include "base/secrets.h"
#include "commands/outputs.h"
#include "report/event_log.h"

typedef struct {
    const Study *study;
    LogSyntax syntax;
    Names *columns;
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
            g_strconcat(query_int(&query, 0) ? OWN_OF_PARTICIPANT : OWN_OF_SESSION,
                        query_text(&query, 1), NULL);
        uint32_t column = names_add(export->columns, name);
        if (filling)
            export->row[column] = value_text(
                text_kept(filling, secret_filter_attribute(export->secrets, query_text(&query, 1),
                                                           query_text(&query, 2))));
    }
}

static void describe_event(Value *row, const Event *event)
{
    bool aimed = event->target.size > 0;
    row[OWN_TIME] = event->time_us == NO_TIME ? value_null() : value_int(event->time_us);
    row[OWN_KIND] = value_text(event_kind_name(event->kind));
    row[OWN_NAME] = value_text(event->name);
    row[OWN_X] = value_real(event->x);
    row[OWN_Y] = value_real(event->y);
    row[OWN_ROLE] = value_text(event->role);
    row[OWN_LABEL] = value_text(event->label);
    row[OWN_VALUE] = value_text(event->value);
    row[OWN_TARGET_SIZE] = value_real(aimed ? event->target.size : NAN);
    row[OWN_TARGET_X] = value_real(aimed ? event->target.x : NAN);
    row[OWN_TARGET_Y] = value_real(aimed ? event->target.y : NAN);
}

/* Takes out what an import would take out today. Returns the intention, which the caller frees. */
static char *remove_secrets(SecretFilter *filter, Timeline *timeline, const char *intention)
{
    g_autoptr(Names) found = names_new();
    secret_filter_reset(filter);
    for (size_t i = 0; i < timeline->count; i++) {
        const char *secret = secret_filter_event(filter, &timeline->events[i]);
        if (secret)
            names_add(found, secret);
    }
    g_autoptr(SecretSet) secrets = secret_set_new(found);
    for (size_t i = 0; found->count > 0 && i < timeline->count; i++) {
        Event *event = &timeline->events[i];
        g_autofree char *label = secret_set_scrub(secrets, event->label);
        g_autofree char *value = secret_set_scrub_value(secrets, event->value);
        event->label = text_kept(timeline->strings, label);
        event->value = text_kept(timeline->strings, value);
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
        VALUES(value_int(OWN_VERSION), value_text(session->participant), value_text(session->name),
               value_text(session->task), value_text(session->interface),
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
        row[OWN_PAGE] = paged ? query_value(&page, 0) : value_null();
        row[OWN_PAGE_CHOICE] = paged ? query_value(&page, 1) : value_null();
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
    job_stage(study->job, selection->count, "export");
    for (size_t i = 0; i < selection->count && !ferror(stream) && !job_cancelled(study->job); i++) {
        write_session(export, &log, &selection->sessions[i]);
        job_advance(study->job, 1);
    }
    event_log_close(&log);
    return job_check(study->job, error) && workspace_check(study->workspace, error);
}

bool export_sessions(Call *call, const char *path, GError **error)
{
    if (!has_extension(path, "csv jsonl xes"))
        return fail_as(error, ERROR_USAGE,
                       "%s: sessions are written to .csv, .jsonl or .xes\n  for a table, give the "
                       "command that makes it after the name",
                       path);
    if (call_flag(call, "table") || call_flag(call, "filter") || call_flag(call, "sort") ||
        call_flag(call, "reverse"))
        return fail_as(error, ERROR_USAGE,
                       "that option is for a command's table; --where chooses sessions");
    g_autoptr(Selection) selection = call_select(call, error);
    if (!selection || !call_has_sessions(call, error))
        return false;
    g_autoptr(Names) columns = names_new();
    for (OwnColumn column = 0; column < OWN_COLUMNS; column++)
        names_add(columns, own_column_name(column));
    g_autoptr(SecretFilter) secrets = secret_filter_new();
    Export export = {&call->study,
                     has_extension(path, "csv")   ? LOG_CSV
                     : has_extension(path, "xes") ? LOG_XES
                                                  : LOG_JSON_LINES,
                     columns,
                     NULL,
                     0,
                     secrets};
    if (!call_write_output(call, path, (Content){write_sessions, &export}, error))
        return false;
    result_note(call->result, "wrote %s of %s to %s, with all that was typed",
                text_quantity(export.events, "event").text,
                text_quantity(selection->count, "session").text, path);
    return true;
}

#include "commands/export_sessions.h"

#include "commands/output_file.h"
#include "data/secrets.h"
#include "data/visit.h"
#include "render/event_log.h"
#include "store/events.h"
#include "store/labels.h"

typedef struct {
    const Study *study;
    LogSyntax syntax;
    StringTable *columns;  /* the native columns, then one for each attribute and property */
    Value *row;            /* a value for each column */
    uint64_t events;       /* written so far */
    SecretFilter *secrets; /* for secrets that an earlier version of actlex stored */
} Export;

/* Gives each of the attributes (key, value, key, value ...) a column named PREFIXKEY. If `strings`
 * is given, it also puts the values, copied there, into the row. */
static void add_attributes(Export *export, const char *prefix, const GPtrArray *pairs,
                           GStringChunk *strings)
{
    for (size_t i = 0; i < pairs->len; i += 2) {
        const char *key = pairs->pdata[i];
        g_autofree char *name = g_strconcat(prefix, key, NULL);
        uint32_t column = string_table_add(export->columns, name);
        if (!strings)
            continue;
        const char *value = secret_filter_attribute(export->secrets, key, pairs->pdata[i + 1]);
        export->row[column] = value_text(string_chunk_copy(strings, value));
    }
}

static void read_attributes(Export *export, const Session *session, GStringChunk *strings)
{
    Workspace *workspace = export->study->workspace;
    g_autoptr(GPtrArray) own = session_own_attributes(workspace, session->id);
    g_autoptr(GPtrArray) inherited = participant_attributes(workspace, session->participant);
    add_attributes(export, NATIVE_SESSION_PREFIX, own, strings);
    add_attributes(export, NATIVE_PARTICIPANT_PREFIX, inherited, strings);
}

static uint32_t property_column(Export *export, const char *key)
{
    g_autofree char *name = g_strconcat(NATIVE_EVENT_PREFIX, key, NULL);
    return string_table_add(export->columns, name);
}

static void add_property_columns(Export *export, const Session *session)
{
    g_autoptr(GPtrArray) keys = events_property_keys(export->study->workspace, session->id);
    for (size_t i = 0; i < keys->len; i++)
        property_column(export, keys->pdata[i]);
}

/* Puts the properties (key, value, key, value ...) into the row, or takes them out again. */
static void fill_property_columns(Export *export, const GPtrArray *pairs, bool present)
{
    for (size_t i = 0; i < pairs->len; i += 2)
        export->row[property_column(export, pairs->pdata[i])] =
            value_text(present ? pairs->pdata[i + 1] : NULL);
}

static void fill_event_columns(Value *row, const Event *event)
{
    bool has_target = event->target.size > 0;
    row[NATIVE_TIME] = event->time_us == NO_TIME ? value_null() : value_int(event->time_us);
    row[NATIVE_KIND] = value_text(event_kind_name(event->kind));
    row[NATIVE_NAME] = value_text(event->name);
    row[NATIVE_X] = value_real(event->x);
    row[NATIVE_Y] = value_real(event->y);
    row[NATIVE_ROLE] = value_text(event->role);
    row[NATIVE_LABEL] = value_text(event->label);
    row[NATIVE_VALUE] = value_text(event->value);
    row[NATIVE_TARGET_SIZE] = value_real(has_target ? event->target.size : NAN);
    row[NATIVE_TARGET_X] = value_real(has_target ? event->target.x : NAN);
    row[NATIVE_TARGET_Y] = value_real(has_target ? event->target.y : NAN);
}

/* Removes the secrets that an import would remove today, from the timeline and from the
 * intention. Returns the cleaned intention, which the caller frees. */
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
    for (size_t i = 0; found->count > 0 && i < timeline->count; i++)
        secret_set_scrub_event(secrets, &timeline->events[i], timeline->strings);
    return secret_set_scrub(secrets, secret_filter_text(filter, intention));
}

static void write_session(Export *export, EventLog *log, const Session *session)
{
    Workspace *workspace = export->study->workspace;
    g_autoptr(Timeline) timeline = session_timeline_with_visits(workspace, session);
    g_autofree char *stated = session_intention(workspace, session->id);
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
    g_auto(PropertyReader) reader = {.workspace = workspace};
    for (size_t i = 0, actions = 0; i < timeline->count; i++) {
        if (event_is_visit(&timeline->events[i]))
            continue;
        export->events++;
        fill_event_columns(row, &timeline->events[i]);
        size_t chosen = 0;
        g_autofree char *page = NULL;
        if (timeline->events[i].kind == EVENT_ACTION)
            page = session_page(workspace, session->id, ++actions, &chosen);
        row[NATIVE_PAGE] = value_text(page);
        row[NATIVE_PAGE_CHOICE] = value_count_or_null(chosen);
        g_autoptr(GPtrArray) properties = property_reader_list(&reader, &timeline->events[i]);
        fill_property_columns(export, properties, true);
        event_log_add(log, row);
        fill_property_columns(export, properties, false);
    }
    event_log_close_session(log);
}

static bool write_sessions(FILE *stream, void *data, GError **error)
{
    Export *export = data;
    const Study *study = export->study;
    const Selection *selection = study->selection;
    /* The header needs the attributes and properties of all the sessions. */
    job_begin_stage(study->job, selection->count, "listing columns");
    for (size_t i = 0; i < selection->count && !job_cancelled(study->job); i++) {
        read_attributes(export, &selection->sessions[i], NULL);
        add_property_columns(export, &selection->sessions[i]);
        job_advance(study->job, 1);
    }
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

static LogSyntax syntax_of(const char *path)
{
    if (has_extension(path, "csv"))
        return LOG_CSV;
    return has_extension(path, "xes") ? LOG_XES : LOG_JSON_LINES;
}

bool export_sessions(CommandContext *context, const char *path, GError **error)
{
    if (!has_extension(path, "csv jsonl xes"))
        return fail_as(
            error, ERROR_USAGE,
            "%s: sessions are written to .csv, .jsonl or .xes\n  for a table or a figure, give the "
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
    Export export = {.study = &context->study,
                     .syntax = syntax_of(path),
                     .columns = columns,
                     .secrets = secrets};
    if (!output_file_write(context, path, (FileContent){write_sessions, &export}, error))
        return false;
    result_note(context->result, "wrote %s of %s to %s, with all that was typed",
                text_quantity(export.events, "event").text,
                text_quantity(selection->count, "session").text, path);
    return true;
}

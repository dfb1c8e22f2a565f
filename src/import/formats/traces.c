#include "import/formats/traces.h"

#include "data/secret_fields.h"
#include "data/secrets.h"
#include "import/event_names.h"
#include "import/formats/mind2web_page.h"
#include "util/text.h"

#include <math.h>

enum { MAX_ATTRIBUTE_BYTES = 1000 };

static const char *keep_trimmed(ActionTrace *trace, const char *text)
{
    const char *copy = text ? g_strstrip(g_string_chunk_insert(trace->strings, text)) : NULL;
    return copy && *copy ? copy : NULL;
}

void trace_add_step(ActionTrace *trace, const char *operation, const char *role, const char *label,
                    const char *value, bool in_secret)
{
    g_autofree char *name = operation_canonical(operation);
    Event event = {.time_us = NO_TIME,
                   .x = NAN,
                   .y = NAN,
                   .kind = EVENT_ACTION,
                   .name = g_string_chunk_insert(trace->strings, name),
                   .role = keep_trimmed(trace, role),
                   .label = keep_trimmed(trace, label)};
    if (!event.role)
        event.role = "element";
    char *entered = value ? g_strstrip(g_string_chunk_insert(trace->strings, value)) : NULL;
    if (entered && *entered && (in_secret || is_secret_field(role) || is_secret_field(label)))
        string_table_add(trace->secrets, entered);
    else if (entered && *entered)
        event.value = entered;
    g_array_append_val(trace->steps, event);
}

/* Whether nothing says what the field is for: it has no label, or an id such as "mat-input-1". */
static bool is_nameless(const Event *step)
{
    return !step->label ||
           (!strchr(step->label, ' ') && strpbrk(step->label, G_CSET_DIGITS) != NULL);
}

static bool logs_in(const Event *step)
{
    g_autofree char *label = text_fold(step->label ? step->label : "");
    return !g_str_equal(step->name, "type") &&
           word_in_list(label, "signin login logon signup anmelden einloggen connexion seconnecter "
                               "iniciarsesión entrar accedi inloggen");
}

void trace_guess_passwords(ActionTrace *trace)
{
    Event *nameless = NULL; /* the last field filled in, if it is nameless */
    bool after_password = false;
    for (size_t i = 0; i < trace->steps->len; i++) {
        Event *step = &g_array_index(trace->steps, Event, i);
        bool types = g_str_equal(step->name, "type");
        if (types || g_str_equal(step->name, "open"))
            nameless = step->value && is_nameless(step) ? step : NULL;
        if (nameless && nameless->value && (types ? after_password : logs_in(step))) {
            string_table_add(trace->secrets, nameless->value);
            nameless->value = NULL;
        }
        if (types || g_str_equal(step->name, "open"))
            after_password = types && is_password_field(step->label);
    }
}

void trace_add_visit(ActionTrace *trace, const char *url)
{
    g_autofree char *host = url_host(url);
    g_autofree char *address = url_host_and_path(url);
    if (!trace->labels[FIELD_INTERFACE])
        trace->labels[FIELD_INTERFACE] = keep_trimmed(trace, host);
    trace_add_step(trace, "open", "page", address, NULL, false);
}

/* A password also turns up in the stated intention, and in a field that shows it. */
static const char *scrub(ActionTrace *trace, const SecretSet *secrets, const char *text)
{
    if (trace->secrets->count == 0)
        return text;
    g_autofree char *clean = secret_set_scrub(secrets, text);
    return string_chunk_copy(trace->strings, clean);
}

/* Takes the labels that --map names from those members, of the trace or else of its record. */
static bool map_labels(ActionTrace *trace, const Json *object, const ImportOptions *options,
                       GError **problem)
{
    for (LogField field = 0; field < LABEL_FIELDS; field++) {
        const char *key = options->column_map[field];
        if (!key)
            continue;
        const Json *member =
            json_member(object, key) ? json_member(object, key) : json_member(trace->record, key);
        if (*key && (!member || member->items))
            return fail(problem, "the record has no text or number \"%s\", which --map %s names",
                        key, field_name(field));
        trace->labels[field] = *key ? json_text(member) : NULL;
    }
    return true;
}

static bool is_attribute(const Json *member, const TraceFormat *format,
                         const ImportOptions *options)
{
    for (LogField field = 0; field < LABEL_FIELDS; field++)
        if (options->column_map[field] &&
            g_ascii_strcasecmp(options->column_map[field], member->key) == 0)
            return false;
    g_autofree char *key = json_text(member) ? g_ascii_strdown(member->key, -1) : NULL;
    return key && *key && !word_in_list(key, format->members);
}

static void set_attributes(const Json *object, const TraceFormat *format, const SecretSet *secrets,
                           EventSink *sink, PendingSession *pending)
{
    const Json *member = NULL;
    for (size_t i = 0; json_is(object, JSON_OBJECT) && (member = json_child(object, i)); i++) {
        if (!is_attribute(member, format, sink->options))
            continue;
        if (strlen(member->text) > MAX_ATTRIBUTE_BYTES) {
            event_sink_note(sink, "\"%s\" is too long for an attribute, and was not kept",
                            text_excerpt(member->key).text);
            continue;
        }
        g_autofree char *value = secret_set_scrub_value(secrets, member->text);
        if (value)
            event_sink_set_detail(sink, pending, member->key, value);
    }
}

/* A trace may state the password that its task needs. */
static void collect_stated_passwords(ActionTrace *trace, const Json *object,
                                     const TraceFormat *format)
{
    const Json *member = NULL;
    for (size_t i = 0; json_is(object, JSON_OBJECT) && (member = json_child(object, i)); i++)
        if (json_text(member) && member->scalar_type == JSON_STRING &&
            !word_in_list(member->key, format->members) && is_password_field(member->key))
            string_table_add(trace->secrets, member->text);
}

static bool store_trace(ActionTrace *trace, const Json *object, const TraceFormat *format,
                        EventSink *sink, GError **problem, GError **error)
{
    collect_stated_passwords(trace, object, format);
    g_autoptr(SecretSet) secrets = secret_set_new(trace->secrets);
    trace->labels[FIELD_INTENTION] = scrub(trace, secrets, trace->labels[FIELD_INTENTION]);
    PendingSession *pending = event_sink_session(sink, trace->labels, format->anonymous, error);
    if (!pending)
        return false;
    if (pending->totals.counts[CHANNEL_ACTIONS] > 0)
        return !fail(problem, "an earlier record is also called \"%s\"",
                     text_excerpt(pending->labels[FIELD_SESSION]).text);
    set_attributes(object, format, secrets, sink, pending);
    for (size_t i = 0; i < trace->steps->len; i++) {
        Event event = g_array_index(trace->steps, Event, i);
        event.label = scrub(trace, secrets, event.label);
        event.value = scrub(trace, secrets, event.value);
        event_sink_fit_screen(sink, pending, trace->screen_width, trace->screen_height, &event);
        event_sink_add(sink, pending, &event);
    }
    for (size_t i = 0; i < trace->pages->len; i++) {
        CandidatePage page = g_array_index(trace->pages, CandidatePage, i);
        const char *elements = scrub(trace, secrets, page.elements);
        page.elements = page_shorten_labels(event_sink_filter_text(sink, elements));
        g_array_append_val(event_sink_extras(sink, pending)->pages, page);
    }
    if (trace->lost_page)
        event_sink_note(
            sink,
            "some pages' candidates were not stored: their cleaned_html is absent or lacks them");
    if (trace->secrets->count > 0)
        event_sink_note(sink, SECRETS_NOTE);
    return true;
}

static bool collect_one(const TraceFormat *format, const Json *whole, const Json *record,
                        size_t line, EventSink *sink, GError **error)
{
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(Event));
    g_autoptr(StringTable) secrets = string_table_new();
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
    g_autoptr(GArray) pages = g_array_new(false, false, sizeof(CandidatePage));
    g_autoptr(SelectorParser) selectors = selector_parser_new();
    ActionTrace trace = {.record = whole,
                         .selectors = selectors,
                         .steps = steps,
                         .pages = pages,
                         .secrets = secrets,
                         .strings = strings};
    GError *problem = NULL;
    if (format->read(record, &trace, &problem) && (trace.skip || steps->len == 0)) {
        event_sink_skip(sink, trace.skip ? trace.skip : "traces without actions");
        return true;
    }
    if (!problem && map_labels(&trace, record, sink->options, &problem) &&
        !store_trace(&trace, record, format, sink, &problem, error)) {
        g_prefix_error(error, "%s:%zu: ", sink->source->name, line);
        return false;
    }
    event_sink_count_row(sink, line, problem);
    return true;
}

bool trace_collect(const TraceFormat *format, const Json *record, size_t line, EventSink *sink,
                   GError **error)
{
    const Json *list = format->list ? json_member(record, format->list) : NULL;
    for (size_t i = 0; i < (format->list ? json_length(list) : 1); i++)
        if (!collect_one(format, record, list ? json_item(list, i) : record, line, sink, error))
            return false;
    return true;
}

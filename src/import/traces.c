#include "import/traces.h"

#include "base/secret_fields.h"
#include "base/secrets.h"
#include "base/text.h"
#include "import/keys.h"
#include "import/page.h"
#include "import/web.h"

#include <math.h>

static const char *keep_trimmed(Trace *trace, const char *text)
{
    const char *copy = text ? g_strstrip(g_string_chunk_insert(trace->strings, text)) : NULL;
    return copy && *copy ? copy : NULL;
}

void trace_add_step(Trace *trace, const char *operation, const char *role, const char *label,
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
    if (entered && *entered && (in_secret || names_secret_field(role) || names_secret_field(label)))
        names_add(trace->secrets, entered);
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
           text_among(label, "signin login logon signup anmelden einloggen connexion seconnecter "
                             "iniciarsesión entrar accedi inloggen");
}

void trace_guess_passwords(Trace *trace)
{
    Event *nameless = NULL; /* the last field filled in, if it is nameless */
    bool after_password = false;
    for (size_t i = 0; i < trace->steps->len; i++) {
        Event *step = &g_array_index(trace->steps, Event, i);
        bool types = g_str_equal(step->name, "type");
        if (types || g_str_equal(step->name, "open"))
            nameless = step->value && is_nameless(step) ? step : NULL;
        if (nameless && nameless->value && (types ? after_password : logs_in(step))) {
            names_add(trace->secrets, nameless->value);
            nameless->value = NULL;
        }
        if (types || g_str_equal(step->name, "open"))
            after_password = types && names_password(step->label);
    }
}

void trace_add_visit(Trace *trace, const char *url)
{
    g_autofree char *host = url_host(url);
    g_autofree char *place = url_place(url);
    if (!trace->labels[FIELD_INTERFACE])
        trace->labels[FIELD_INTERFACE] = keep_trimmed(trace, host);
    trace_add_step(trace, "open", "page", place, NULL, false);
}

/* A password also turns up in the stated intention, and in a field that shows it. */
static const char *scrub(Trace *trace, const SecretSet *secrets, const char *text)
{
    if (trace->secrets->count == 0)
        return text;
    g_autofree char *clean = secret_set_scrub(secrets, text);
    return text_kept(trace->strings, clean);
}

static bool store_trace(Trace *trace, bool anonymous, Collector *collector, GError **problem,
                        GError **error)
{
    g_autoptr(SecretSet) secrets = secret_set_new(trace->secrets);
    trace->labels[FIELD_INTENTION] = scrub(trace, secrets, trace->labels[FIELD_INTENTION]);
    Draft *draft = collector_session(collector, trace->labels, anonymous, error);
    if (!draft)
        return false;
    if (draft->counts[CHANNEL_ACTIONS] > 0)
        return !fail(problem, "an earlier record is also called \"%s\"",
                     text_excerpt(draft->labels[FIELD_SESSION]).text);
    for (size_t i = 0; i < trace->steps->len; i++) {
        Event event = g_array_index(trace->steps, Event, i);
        event.label = scrub(trace, secrets, event.label);
        event.value = scrub(trace, secrets, event.value);
        collector_fit_screen(collector, draft, trace->screen_width, trace->screen_height, &event);
        collector_add(collector, draft, &event);
    }
    for (size_t i = 0; i < trace->pages->len; i++) {
        Page page = g_array_index(trace->pages, Page, i);
        const char *elements = scrub(trace, secrets, page.elements);
        page.elements = page_shortened(collector_filter_text(collector, elements));
        g_array_append_val(draft->pages, page);
    }
    if (trace->lost_page)
        collector_note(
            collector,
            "some pages' candidates were not stored: their cleaned_html is absent or malformed");
    if (trace->secrets->count > 0)
        collector_note(collector, SECRETS_NOTE);
    return true;
}

static bool collect_one(const TraceFormat *format, const Json *whole, const Json *record,
                        size_t line, Collector *collector, GError **error)
{
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(Event));
    g_autoptr(Names) secrets = names_new();
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
    g_autoptr(GArray) pages = g_array_new(false, false, sizeof(Page));
    g_autoptr(Names) secret_fields = names_new();
    Trace trace = {.whole = whole,
                   .secret_fields = secret_fields,
                   .steps = steps,
                   .pages = pages,
                   .secrets = secrets,
                   .strings = strings};
    GError *problem = NULL;
    if (format->read(record, &trace, &problem) && (trace.skip || steps->len == 0)) {
        collector_skip(collector, trace.skip ? trace.skip : "traces without actions");
        return true;
    }
    if (!problem && !store_trace(&trace, format->anonymous, collector, &problem, error)) {
        g_prefix_error(error, "%s:%zu: ", collector->place->name, line);
        return false;
    }
    collector_judge_row(collector, line, problem);
    return true;
}

bool trace_collect(const TraceFormat *format, const Json *record, size_t line, Collector *collector,
                   GError **error)
{
    const Json *list = format->list ? json_member(record, format->list) : NULL;
    for (size_t i = 0; i < (format->list ? json_length(list) : 1); i++)
        if (!collect_one(format, record, list ? json_item(list, i) : record, line, collector,
                         error))
            return false;
    return true;
}

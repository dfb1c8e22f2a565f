#include "import/traces.h"

#include "base/text.h"
#include "import/keys.h"
#include "import/page.h"
#include "import/passwords.h"
#include "import/web.h"

#include <math.h>

static const char *keep_trimmed(Trace *trace, const char *text)
{
    const char *copy = text ? g_strstrip(g_string_chunk_insert(trace->strings, text)) : NULL;
    return copy && *copy ? copy : NULL;
}

void trace_add_step(Trace *trace, const char *operation, const char *role, const char *label,
                    const char *value, bool in_password)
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
    if (entered && *entered && (in_password || password_named(role) || password_named(label)))
        g_ptr_array_add(trace->passwords, entered);
    else if (entered && *entered)
        event.value = entered;
    g_array_append_val(trace->steps, event);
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
static const char *scrub(Trace *trace, const char *text)
{
    for (size_t i = 0; text && i < trace->passwords->len; i++) {
        g_autofree char *clean = password_scrub(text, trace->passwords->pdata[i]);
        text = g_string_chunk_insert(trace->strings, clean);
    }
    return text;
}

static bool store_trace(Trace *trace, bool anonymous, Collector *collector, GError **problem,
                        GError **error)
{
    trace->labels[FIELD_INTENTION] = scrub(trace, trace->labels[FIELD_INTENTION]);
    Draft *draft = collector_session(collector, trace->labels, anonymous, error);
    if (!draft)
        return false;
    if (draft->counts[CHANNEL_ACTIONS] > 0)
        return !fail(problem, "an earlier record is also called \"%s\"",
                     text_excerpt(draft->labels[FIELD_SESSION]).text);
    for (size_t i = 0; i < trace->steps->len; i++) {
        Event event = g_array_index(trace->steps, Event, i);
        event.label = scrub(trace, event.label);
        event.value = scrub(trace, event.value);
        collector_fit_screen(collector, draft, trace->screen_width, trace->screen_height, &event);
        collector_add(collector, draft, &event);
    }
    for (size_t i = 0; i < trace->pages->len; i++) {
        Page page = g_array_index(trace->pages, Page, i);
        page.elements = page_shortened(scrub(trace, page.elements));
        g_array_append_val(draft->pages, page);
    }
    if (trace->lost_page)
        collector_note(
            collector,
            "some pages' candidates were not stored: their cleaned_html is absent or malformed");
    if (trace->passwords->len > 0)
        collector_note(collector, PASSWORDS_NOTE);
    return true;
}

static bool collect_one(const TraceFormat *format, const Json *whole, const Json *record,
                        size_t line, Collector *collector, GError **error)
{
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(Event));
    g_autoptr(GPtrArray) passwords = g_ptr_array_new();
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
    g_autoptr(GArray) pages = g_array_new(false, false, sizeof(Page));
    g_autoptr(Names) password_fields = names_new();
    Trace trace = {.whole = whole,
                   .password_fields = password_fields,
                   .steps = steps,
                   .pages = pages,
                   .passwords = passwords,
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

#include "import/table/dialect_sample.h"

#include "import/log_reading.h"
#include "util/text.h"

#define SAMPLE "sample"

/* The value of a numbered key such as "line3", with \t as a tab; NULL if there is none. The
 * caller frees it. */
static char *sample_value(const Dialect *dialect, const char *stem, size_t number)
{
    g_autofree char *value =
        g_key_file_get_value(dialect->file, SAMPLE, small_printf("%s%zu", stem, number).text, NULL);
    GString *text = g_string_new(value);
    g_string_replace(text, "\\t", "\t", 0);
    return g_string_free(text, value == NULL);
}

/* "PARTICIPANT/SESSION TASK MS KIND NAME X,Y ROLE LABEL VALUE", less what it lacks. */
static char *describe_event(const PendingSession *pending, const Event *event)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s/%s", pending->labels[FIELD_PARTICIPANT],
                    pending->labels[FIELD_SESSION]);
    SmallString position = small_printf("%g,%g", event->x, event->y);
    SmallString time =
        small_printf("%.15g", ms_between(&(Event){.time_us = pending->totals.start_us}, event));
    const char *const parts[] = {pending->labels[FIELD_TASK],
                                 event->time_us == NO_TIME ? NULL : time.text,
                                 event_kind_name(event->kind),
                                 event->name,
                                 isnan(event->x) ? NULL : position.text,
                                 event->role,
                                 event->label,
                                 event->value};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i])
            text_append_item(text, " ", parts[i]);
    return g_string_free(text, false);
}

bool dialect_check_sample(const Dialect *dialect, const GPtrArray *dialects, Job *job,
                          GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t number = 1;; number++) {
        g_autofree char *line = sample_value(dialect, "line", number);
        if (!line)
            break;
        g_string_append_printf(text, "%s\n", line);
    }
    if (text->len == 0)
        return fail_as(error, ERROR_NO_DATA, "it has no sample");
    g_autofree char *given = g_key_file_get_value(dialect->file, SAMPLE, "path", NULL);
    SourcePath source = {given ? given : "p1/s1.csv", given ? given : "p1/s1.csv", NULL, false};
    MemorySource bytes = {text->str, text->len};
    g_autoptr(Input) input = input_new(&source, "UTF-8", input_read_memory, &bytes, NULL);
    ImportOptions options = {.dialects = dialects};
    g_autoptr(GError) cause = NULL;
    g_autoptr(LogPreview) preview = log_preview_read(input, &options, job, &cause);
    if (!preview)
        return fail(error, "%s", cause->message);
    if (!g_str_equal(preview->sink->format, dialect->name))
        return fail(error, "its sample is taken for \"%s\"", preview->sink->format);
    for (size_t i = 0; i < MIN(preview->count + 1, PREVIEW_EVENTS); i++) {
        g_autofree char *expected = sample_value(dialect, "event", i + 1);
        g_autofree char *found =
            i < preview->count ? describe_event(preview->sessions[i], &preview->events[i]) : NULL;
        if (g_strcmp0(expected ? g_strchomp(expected) : NULL, found) != 0)
            return fail(error, "event%zu is \"%s\", and not \"%s\"", i + 1, found ? found : "",
                        expected ? expected : "");
    }
    return true;
}

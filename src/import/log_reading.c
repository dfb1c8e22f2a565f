#include "import/log_reading.h"

#include "import/formats/log_formats.h"
#include "util/text.h"

/* Nothing in a log says whether y runs up or down from the centre, so the user has to. */
static bool check_origin(const EventSink *sink, GError **error)
{
    const char *name = sink->source->name;
    if (sink->lacks_screen)
        return fail(error, "%s: --origin needs the screen's size\n  pass --screen WxH", name);
    if (sink->origin != ORIGIN_UNKNOWN || !origin_is_centre(sink->positions))
        return true;
    fail(error, "%s: the positions lie around 0,0, so that seems to be the screen's centre", name);
    return error_hint(error, "pass --origin centre if y runs down (OpenSesame), --origin centre-up "
                             "if it runs up (PsychoPy), or --origin top-left");
}

static bool check_reading(EventSink *sink, GError **error)
{
    if (sink->first_bad && (!sink->options->skip_bad_rows || sink->good_rows == 0)) {
        g_propagate_error(error, g_steal_pointer(&sink->first_bad));
        /* A hint that names an option says how to keep the row, which is better than skipping it.
         */
        const char *hint = strchr((*error)->message, '\n');
        if (sink->good_rows == 0 || (hint && strstr(hint, " --")))
            return error_hint(error, "nothing was imported from this file");
        return error_hint(
            error, "nothing was imported from this file; --skip-bad-rows imports the other %s",
            text_quantity(sink->good_rows, "row").text);
    }
    if (!check_origin(sink, error))
        return false;
    if (sink->first_bad)
        event_sink_note(sink, "skipped %s, the first being %.*s",
                        text_quantity(sink->bad_rows, "bad row").text,
                        (int)strcspn(sink->first_bad->message, "\n"), sink->first_bad->message);
    g_autofree char *skipped = event_sink_describe_skipped(sink);
    return sink->events > 0 || fail_as(error, ERROR_NO_DATA, "%s: the file holds no events%s%s",
                                       sink->source->name, *skipped ? ", only " : "", skipped);
}

bool read_events(Input *input, EventSink *sink, EventConsumer *consume, void *data, GError **error)
{
    GError *problem = NULL;
    event_sink_start(sink, consume, data);
    read_log(input, sink, &problem);
    event_sink_finish(sink);
    if (!problem)
        return check_reading(sink, error);
    g_propagate_error(error, problem);
    return false;
}

static void keep_first(PendingSession *pending, const Event *event, void *data)
{
    LogPreview *preview = data;
    if (preview->count == PREVIEW_EVENTS)
        return;
    preview->sessions[preview->count] = pending;
    preview->events[preview->count++] = event_copy(event, preview->strings);
}

LogPreview *log_preview_read(Input *input, const ImportOptions *options, Job *job, GError **error)
{
    g_autoptr(LogPreview) preview = g_new(LogPreview, 1);
    *preview = (LogPreview){.sink = event_sink_new(options, input_source_path(input), job),
                            .strings = g_string_chunk_new(1024)};
    return read_events(input, preview->sink, keep_first, preview, error) ? g_steal_pointer(&preview)
                                                                         : NULL;
}

void log_preview_free(LogPreview *preview)
{
    event_sink_free(preview->sink);
    g_string_chunk_free(preview->strings);
    g_free(preview);
}

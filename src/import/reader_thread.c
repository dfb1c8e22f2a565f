#include "import/reader_thread.h"

#include "import/formats/log_formats.h"
#include "util/text.h"

typedef struct {
    Input *input;
    EventSink *sink;
} ReaderArguments;

/* The reader's thread. It returns a GError, or NULL. */
static void *run_reader(void *data)
{
    const ReaderArguments *arguments = data;
    GError *error = NULL;
    read_log(arguments->input, arguments->sink, &error);
    event_sink_finish(arguments->sink);
    return error;
}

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
        if (sink->good_rows == 0)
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
    return sink->sessions->len > 0 ||
           fail_as(error, ERROR_NO_DATA, "%s: the file holds no events%s%s", sink->source->name,
                   *skipped ? ", only " : "", skipped);
}

bool read_batches(Input *input, EventSink *sink, void (*take)(const EventBatch *batch, void *data),
                  void *data, GError **error)
{
    GThread *reader = g_thread_new("reader", run_reader, &(ReaderArguments){input, sink});
    for (bool last = false; !last;) {
        EventBatch *batch = event_sink_next_batch(sink);
        take(batch, data);
        last = batch->last;
        event_sink_recycle_batch(sink, batch);
    }
    GError *problem = g_thread_join(reader);
    if (!problem)
        return check_reading(sink, error);
    g_propagate_error(error, problem);
    return false;
}

static void keep_first(const EventBatch *batch, void *data)
{
    LogPreview *preview = data;
    preview->total += batch->count;
    for (size_t i = 0; i < batch->count && preview->count < PREVIEW_EVENTS; i++) {
        preview->sessions[preview->count] = batch->sessions[i];
        preview->events[preview->count++] = event_copy(&batch->events[i], preview->strings);
    }
}

LogPreview *log_preview_read(Input *input, const ImportOptions *options, Job *job, GError **error)
{
    g_autoptr(LogPreview) preview = g_new(LogPreview, 1);
    *preview = (LogPreview){.sink = event_sink_new(options, input_source_path(input), job),
                            .strings = g_string_chunk_new(1024)};
    return read_batches(input, preview->sink, keep_first, preview, error)
               ? g_steal_pointer(&preview)
               : NULL;
}

void log_preview_free(LogPreview *preview)
{
    event_sink_free(preview->sink);
    g_string_chunk_free(preview->strings);
    g_free(preview);
}

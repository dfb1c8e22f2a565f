#include "import/reading.h"

#include "base/text.h"
#include "import/readers.h"

typedef struct {
    Input *input;
    Collector *collector;
} Reading;

/* Returns its error. */
static void *run_reader(void *data)
{
    const Reading *reading = data;
    GError *error = NULL;
    read_log(reading->input, reading->collector, &error);
    collector_finish(reading->collector);
    return error;
}

/* Nothing in a log says whether y runs up or down from the centre, so the user has to. */
static bool check_origin(const Collector *collector, GError **error)
{
    const char *name = collector->place->name;
    if (collector->lacks_screen)
        return fail(error, "%s: --origin needs the screen's size\n  pass --screen WxH", name);
    if (collector->options->origin != ORIGIN_UNKNOWN || !origin_is_centre(collector->positions))
        return true;
    fail(error, "%s: the positions lie around 0,0, so that seems to be the screen's centre", name);
    return error_hint(error, "pass --origin centre if y runs down (OpenSesame), --origin centre-up "
                             "if it runs up (PsychoPy), or --origin top-left");
}

static bool check_reading(Collector *collector, GError **error)
{
    if (collector->first_bad && (!collector->options->skip_bad_rows || collector->good_rows == 0)) {
        g_propagate_error(error, g_steal_pointer(&collector->first_bad));
        if (collector->good_rows == 0)
            return error_hint(error, "nothing was imported from this file");
        return error_hint(
            error, "nothing was imported from this file; --skip-bad-rows imports the other %s",
            text_quantity(collector->good_rows, "row").text);
    }
    if (!check_origin(collector, error))
        return false;
    if (collector->first_bad)
        collector_note(collector, "skipped %s, the first being %.*s",
                       text_quantity(collector->bad_rows, "bad row").text,
                       (int)strcspn(collector->first_bad->message, "\n"),
                       collector->first_bad->message);
    g_autofree char *skipped = collector_skipped(collector);
    return collector->drafts->len > 0 ||
           fail_as(error, ERROR_NO_DATA, "%s: the file holds no events%s%s", collector->place->name,
                   *skipped ? ", only " : "", skipped);
}

bool read_batches(Input *input, Collector *collector, void (*take)(const Batch *batch, void *data),
                  void *data, GError **error)
{
    GThread *reader = g_thread_new("reader", run_reader, &(Reading){input, collector});
    for (bool last = false; !last;) {
        Batch *batch = collector_take(collector);
        take(batch, data);
        last = batch->last;
        collector_recycle(collector, batch);
    }
    GError *problem = g_thread_join(reader);
    if (!problem)
        return check_reading(collector, error);
    g_propagate_error(error, problem);
    return false;
}

static void keep_first(const Batch *batch, void *data)
{
    Preview *preview = data;
    preview->total += batch->count;
    for (size_t i = 0; i < batch->count && preview->count < PREVIEW_EVENTS; i++) {
        preview->drafts[preview->count] = batch->drafts[i];
        preview->events[preview->count++] = event_copy(&batch->events[i], preview->strings);
    }
}

Preview *preview_log(Input *input, const ImportOptions *options, Job *job, GError **error)
{
    g_autoptr(Preview) preview = g_new(Preview, 1);
    *preview = (Preview){.collector = collector_new(options, input_place(input), job),
                         .strings = g_string_chunk_new(1024)};
    return read_batches(input, preview->collector, keep_first, preview, error)
               ? g_steal_pointer(&preview)
               : NULL;
}

void preview_free(Preview *preview)
{
    collector_free(preview->collector);
    g_string_chunk_free(preview->strings);
    g_free(preview);
}

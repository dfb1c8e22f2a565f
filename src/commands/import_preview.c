#include "commands/import_preview.h"

#include "import/log_reading.h"

enum { SESSIONS_SHOWN = 10 };

PreviewTables preview_tables_new(Result *result)
{
    PreviewTables previews;
    previews.sessions = result_add_table(
        result, "sessions",
        COLUMNS(COLUMN("session"), COLUMN("participant"), COLUMN("task"), COLUMN("interface"),
                COLUMN("keys", FORMAT_COUNT), COLUMN("mouse", FORMAT_COUNT),
                COLUMN("scrolls", FORMAT_COUNT), COLUMN("actions", FORMAT_COUNT),
                COLUMN("gaze", FORMAT_COUNT),
                COLUMN("duration_ms", FORMAT_DURATION, .heading = "duration"), COLUMN("screen")));
    previews.sessions->row_limit = SESSIONS_SHOWN;
    previews.events = result_add_table(
        result, "first events",
        COLUMNS(COLUMN("session"), COLUMN("time_ms", FORMAT_CLOCK, .heading = "time"),
                COLUMN("kind"), COLUMN("name"), COLUMN("x", FORMAT_RATE), COLUMN("y", FORMAT_RATE),
                COLUMN("role"), COLUMN("label", .long_text = true),
                COLUMN("value", .long_text = true)));
    previews.events->row_limit = 2 * (size_t)PREVIEW_EVENTS;
    return previews;
}

static Value since_start(const PendingSession *pending, int64_t time_us)
{
    return value_real(
        ms_between(&(Event){.time_us = pending->totals.start_us}, &(Event){.time_us = time_us}));
}

static void add_session(Table *table, const PendingSession *pending)
{
    const uint64_t *counts = pending->totals.counts;
    table_add(
        table,
        VALUES(
            value_text(pending->labels[FIELD_SESSION]),
            value_text(pending->labels[FIELD_PARTICIPANT]), value_text(pending->labels[FIELD_TASK]),
            value_text(pending->labels[FIELD_INTERFACE]), value_count_or_null(counts[CHANNEL_KEYS]),
            value_count_or_null(counts[CHANNEL_MOUSE]), value_count_or_null(counts[CHANNEL_SCROLL]),
            value_count_or_null(counts[CHANNEL_ACTIONS]), value_count_or_null(counts[CHANNEL_GAZE]),
            since_start(pending, pending->totals.end_us),
            isnan(pending->screen_width)
                ? value_null()
                : table_printf(table, "%gx%g", pending->screen_width, pending->screen_height)));
}

bool preview_tables_add(const PreviewTables *previews, Input *input, const ImportOptions *options,
                        Job *job, ImportReport *report, GError **error)
{
    g_autoptr(LogPreview) preview = log_preview_read(input, options, job, error);
    if (!preview)
        return false;
    const EventSink *sink = preview->sink;
    for (size_t i = 0; i < sink->sessions->len; i++)
        add_session(previews->sessions, event_sink_session_at(sink, i));
    for (size_t i = 0; i < preview->count; i++) {
        const Event *event = &preview->events[i];
        /* The workspace does not have these events, so nothing says how many people typed them. */
        table_add(previews->events,
                  VALUES(value_text(preview->sessions[i]->labels[FIELD_SESSION]),
                         since_start(preview->sessions[i], event->time_us),
                         value_text(event_kind_name(event->kind)),
                         value_secret_if(event->name && key_is_printable(event->name),
                                         value_text(event->name)),
                         value_real(event->x), value_real(event->y), value_text(event->role),
                         value_secret_if(true, value_text(event->label)),
                         value_secret_if(true, value_text(event->value))));
    }
    *report = (ImportReport){sink->format, sink->sessions->len, sink->events, sink->skipped,
                             g_ptr_array_ref(sink->notes)};
    return true;
}

#include "commands/import_preview.h"

#include "import/reader_thread.h"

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

static Value since_start(const PendingSession *draft, int64_t time_us)
{
    return value_real(
        ms_between(&(Event){.time_us = draft->start_us}, &(Event){.time_us = time_us}));
}

static void add_session(Table *table, const PendingSession *draft)
{
    const uint64_t *counts = draft->counts;
    table_add(
        table,
        VALUES(
            value_text(draft->labels[FIELD_SESSION]), value_text(draft->labels[FIELD_PARTICIPANT]),
            value_text(draft->labels[FIELD_TASK]), value_text(draft->labels[FIELD_INTERFACE]),
            value_count_or_null(counts[CHANNEL_KEYS]), value_count_or_null(counts[CHANNEL_MOUSE]),
            value_count_or_null(counts[CHANNEL_SCROLL]),
            value_count_or_null(counts[CHANNEL_ACTIONS]), value_count_or_null(counts[CHANNEL_GAZE]),
            since_start(draft, draft->end_us),
            isnan(draft->screen_width)
                ? value_null()
                : table_printf(table, "%gx%g", draft->screen_width, draft->screen_height)));
}

bool preview_tables_add(const PreviewTables *previews, Input *input, const ImportOptions *options,
                        Job *job, ImportReport *report, GError **error)
{
    g_autoptr(LogPreview) preview = log_preview_read(input, options, job, error);
    if (!preview)
        return false;
    const EventSink *collector = preview->sink;
    for (size_t i = 0; i < collector->sessions->len; i++)
        add_session(previews->sessions, collector->sessions->pdata[i]);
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
    *report = (ImportReport){collector->format, collector->sessions->len, preview->total,
                             collector->skipped, g_ptr_array_ref(collector->notes)};
    return true;
}

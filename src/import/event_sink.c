#include "import/event_sink.h"

#include "import/session_namer.h"
#include "util/text.h"

enum { MAX_SKIP_REASONS = 12, MAX_NOTES = 100 };

typedef struct EventSinkState {
    BatchQueue *queue; /* between event_sink_start() and event_sink_finish() */
    SessionNamer *namer;
    SecretFilter *secrets;
    GPtrArray *with_extras; /* of PendingSession */
    GPtrArray *plain_notes; /* the formats of those notes that have no arguments */
    bool has_mouse;         /* some event is the mouse's */
    StringTable *skip_reasons;
    uint64_t skip_counts[MAX_SKIP_REASONS + 1]; /* indexed like skip_reasons */
} EventSinkState;

static void page_clear(void *page)
{
    g_free(((CandidatePage *)page)->elements);
}

static void free_extras(void *pending)
{
    SessionExtras *extras = ((PendingSession *)pending)->extras;
    g_ptr_array_unref(extras->participant_attributes);
    string_table_free(extras->secrets);
    g_array_unref(extras->pages);
    g_free(extras->late_properties);
    g_free(extras);
}

EventSink *event_sink_new(const ImportOptions *options, const SourcePath *source, Job *job)
{
    EventSinkState *state = g_new(EventSinkState, 1);
    *state = (EventSinkState){.secrets = secret_filter_new(),
                              .with_extras = g_ptr_array_new_with_free_func(free_extras),
                              .plain_notes = g_ptr_array_new(),
                              .skip_reasons = string_table_new()};
    EventSink *sink = g_new(EventSink, 1);
    *sink = (EventSink){.options = options,
                        .source = source,
                        .job = job,
                        .sessions = g_ptr_array_new(),
                        .arena = spill_arena_new(),
                        .property_keys = g_ptr_array_new_with_free_func(g_free),
                        .notes = g_ptr_array_new_with_free_func(g_free),
                        .origin = options->origin,
                        .state = state};
    state->namer = session_namer_new(sink, state->secrets);
    return sink;
}

void event_sink_free(EventSink *sink)
{
    EventSinkState *state = sink->state;
    session_namer_free(state->namer);
    secret_filter_free(state->secrets);
    g_ptr_array_unref(state->with_extras);
    g_ptr_array_unref(state->plain_notes);
    string_table_free(state->skip_reasons);
    g_free(state);
    g_ptr_array_unref(sink->sessions);
    spill_arena_free(sink->arena);
    g_ptr_array_unref(sink->property_keys);
    g_ptr_array_unref(sink->notes);
    g_clear_error(&sink->first_bad);
    g_free(sink);
}

PendingSession *event_sink_session(EventSink *sink, const char *const in_file[LABEL_FIELDS],
                                   bool anonymous, GError **error)
{
    return session_namer_find(sink->state->namer, in_file, anonymous, error);
}

const char *event_sink_given(const EventSink *sink, LogField field)
{
    return session_namer_given(sink->state->namer, field);
}

AttributeList *event_sink_prepend_attribute(EventSink *sink, AttributeList *list, const char *key,
                                            const char *value)
{
    AttributeList *longer = spill_arena_allocate(sink->arena, sizeof *longer);
    *longer = (AttributeList){.key = spill_arena_copy(sink->arena, key),
                              .value = spill_arena_copy(sink->arena, value),
                              .earlier = list};
    return longer;
}

static void add_attribute(EventSink *sink, PendingSession *pending, const char *key,
                          const char *value, uint64_t *digest)
{
    value = secret_filter_attribute(sink->state->secrets, key, value);
    if (!value)
        return;
    pending->attributes = event_sink_prepend_attribute(sink, pending->attributes, key, value);
    *digest = digest_text(digest_text(*digest, key), value);
}

void event_sink_set_attribute(EventSink *sink, PendingSession *pending, const char *key,
                              const char *value)
{
    add_attribute(sink, pending, key, value, &sink->label_digest);
}

void event_sink_set_detail(EventSink *sink, PendingSession *pending, const char *key,
                           const char *value)
{
    add_attribute(sink, pending, key, value, &pending->detail_digest);
}

SessionExtras *event_sink_extras(EventSink *sink, PendingSession *pending)
{
    if (pending->extras)
        return pending->extras;
    pending->extras = g_new(SessionExtras, 1);
    *pending->extras =
        (SessionExtras){.participant_attributes = g_ptr_array_new_with_free_func(g_free),
                        .secrets = string_table_new(),
                        .pages = g_array_new(false, false, sizeof(CandidatePage))};
    g_array_set_clear_func(pending->extras->pages, page_clear);
    g_ptr_array_add(sink->state->with_extras, pending);
    return pending->extras;
}

const char *event_sink_filter_text(EventSink *sink, const char *text)
{
    return secret_filter_text(sink->state->secrets, text);
}

const char *event_sink_filter_value(EventSink *sink, const char *key, const char *value)
{
    secret_filter_reset(sink->state->secrets);
    return secret_filter_value(sink->state->secrets, key, value);
}

void event_sink_add_secret(EventSink *sink, PendingSession *pending, const char *secret)
{
    event_sink_note(sink, SECRETS_NOTE);
    string_table_add(event_sink_extras(sink, pending)->secrets, secret);
}

void event_sink_fit_screen(EventSink *sink, PendingSession *pending, double width, double height,
                           Event *event)
{
    if (sink->options->screen_width > 0 || !(width > 0 && height > 0))
        return;
    if (isnan(pending->screen_width)) {
        pending->screen_width = width;
        pending->screen_height = height;
    } else if (width != pending->screen_width || height != pending->screen_height) {
        event->x *= pending->screen_width / width;
        event->y *= pending->screen_height / height;
        event->target.size *= (float)(pending->screen_width / width);
        event->target.x *= (float)(pending->screen_width / width);
        event->target.y *= (float)(pending->screen_height / height);
        event_sink_note(
            sink,
            "the screen's size changes within a session: positions were scaled to its first size");
    }
}

/* Hashes eight bytes at a time, since properties can be long. */
static uint64_t digest_properties(uint64_t digest, const char *properties)
{
    size_t length = strlen(properties);
    size_t done = 0;
    for (uint64_t word = 0; done + sizeof word <= length; done += sizeof word) {
        memcpy(&word, properties + done, sizeof word);
        digest = (digest ^ GUINT64_FROM_LE(word)) * 0x9e3779b97f4a7c15U;
        digest ^= digest >> 32;
    }
    return digest_text(digest, properties + done);
}

static void add_to_totals(EventSink *sink, PendingSession *pending, const Event *event)
{
    EventTotals *totals = &pending->totals;
    if (totals->end_us != NO_TIME && event->time_us != NO_TIME) {
        pending->out_of_order |= event->time_us < totals->end_us;
        sink->falls += event->time_us < totals->start_us;
        sink->rises += event->time_us > totals->end_us;
    }
    event_totals_add(totals, event);
    totals->digest = digest_event(totals->digest, event);
    if (event->properties)
        pending->detail_digest =
            digest_properties(pending->detail_digest + totals->digest, event->properties);
    sink->events++;
    sink->state->has_mouse |= event_channel(event->kind) == CHANNEL_MOUSE;
}

static void convert_position(EventSink *sink, const PendingSession *pending, Event *event)
{
    Origin origin = sink->origin;
    if (isnan(pending->screen_width)) {
        sink->lacks_screen |= sink->options->origin > ORIGIN_TOP_LEFT;
        origin_convert(origin, 0, 0, event);
        return;
    }
    origin_convert(origin, pending->screen_width, pending->screen_height, event);
    origin_observe(&sink->positions, pending->screen_width, pending->screen_height, event->x,
                   event->y);
}

void event_sink_add(EventSink *sink, PendingSession *pending, const Event *event)
{
    Event stored = *event;
    if (event->kind == EVENT_ACTION || event->label || event->value) {
        secret_filter_reset(sink->state->secrets);
        const char *secret = secret_filter_event(sink->state->secrets, &stored);
        if (secret) {
            event_sink_add_secret(sink, pending, secret);
            stored.properties = NULL;
        }
    }
    if (!isnan(event->x))
        convert_position(sink, pending, &stored);
    add_to_totals(sink, pending, &stored);
    if (!sink->first_bad || sink->options->skip_bad_rows) /* or nothing of the file will be kept */
        batch_queue_add(sink->state->queue, pending, &stored);
}

void event_sink_note(EventSink *sink, const char *format, ...)
{
    /* A note may be repeated for every session, and is then not worth formatting. */
    if (g_ptr_array_find(sink->state->plain_notes, format, NULL))
        return;
    if (!strchr(format, '%'))
        g_ptr_array_add(sink->state->plain_notes, (char *)format);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (sink->notes->len < MAX_NOTES &&
        !g_ptr_array_find_with_equal_func(sink->notes, note, g_str_equal, NULL))
        g_ptr_array_add(sink->notes, g_steal_pointer(&note));
}

void event_sink_skip(EventSink *sink, const char *what)
{
    StringTable *reasons = sink->state->skip_reasons;
    bool room = reasons->count < MAX_SKIP_REASONS || string_table_find(reasons, what) != NO_STRING;
    sink->state->skip_counts[string_table_add(reasons, room ? what : "others")]++;
    sink->skipped++;
}

void event_sink_count_row(EventSink *sink, size_t line, GError *problem)
{
    if (!problem) {
        sink->good_rows++;
        return;
    }
    sink->bad_rows++;
    sink->skipped++;
    if (sink->first_bad)
        g_error_free(problem);
    else
        g_propagate_prefixed_error(&sink->first_bad, problem, "%s:%zu: ", sink->source->name, line);
}

/* Mouse positions that all lie within about one pixel of 0,0 are fractions of the screen. */
static void detect_fractional_positions(EventSink *sink)
{
    for (size_t i = 0; sink->state->has_mouse && i < sink->sessions->len; i++) {
        PendingSession *pending = event_sink_session_at(sink, i);
        MouseExtent mouse = pending->totals.mouse;
        double lowest = fmin(mouse.x_min, mouse.y_min);
        bool is_tiny = fmax(mouse.x_max, mouse.y_max) < 1.5 && lowest > -1.5;
        bool is_whole = mouse.x_max == floor(mouse.x_max) && mouse.x_min == floor(mouse.x_min);
        if (!is_tiny || is_whole)
            continue;
        if (lowest < -0.2) {
            pending->screen_width = pending->screen_height = NAN;
            event_sink_note(sink,
                            "positions from -1 to 1 are no pixels, so no screen size applies");
        } else {
            pending->screen_width = pending->screen_height = 1;
            event_sink_note(sink, "positions from 0 to 1 were taken as fractions of the screen");
        }
    }
}

/* Takes the session's secrets out of its intention, attributes and pages. The loader does the
 * same for the events, which it has already written. */
static void scrub_labels(EventSink *sink, PendingSession *pending)
{
    g_autoptr(SecretSet) secrets = secret_set_new(pending->extras->secrets);
    g_autofree char *intention = secret_set_scrub(secrets, pending->labels[FIELD_INTENTION]);
    pending->labels[FIELD_INTENTION] = spill_arena_copy(sink->arena, intention);
    for (AttributeList **link = &pending->attributes; *link; link = &(*link)->earlier) {
        g_autofree char *value = secret_set_scrub(secrets, (*link)->value);
        *link = event_sink_prepend_attribute(sink, (*link)->earlier, (*link)->key, value);
    }
    for (size_t i = 0; i < pending->extras->pages->len; i++) {
        CandidatePage *page = &g_array_index(pending->extras->pages, CandidatePage, i);
        g_autofree char *elements = page->elements;
        page->elements = secret_set_scrub(secrets, elements);
    }
}

char *event_sink_describe_skipped(const EventSink *sink)
{
    const EventSinkState *state = sink->state;
    GString *skipped = g_string_new(NULL);
    for (uint32_t i = 0; i < state->skip_reasons->count; i++)
        g_string_append_printf(skipped, "%s%s (%s)", i ? ", " : "", state->skip_reasons->items[i],
                               text_count((int64_t)state->skip_counts[i]).text);
    return g_string_free(skipped, false);
}

void event_sink_start(EventSink *sink, EventConsumer *consume, void *data)
{
    sink->state->queue = batch_queue_new(consume, data);
}

void event_sink_finish(EventSink *sink)
{
    EventSinkState *state = sink->state;
    g_clear_pointer(&state->queue, batch_queue_finish);
    detect_fractional_positions(sink);
    for (size_t i = 0; i < state->with_extras->len; i++)
        if (((const PendingSession *)state->with_extras->pdata[i])->extras->secrets->count > 0)
            scrub_labels(sink, state->with_extras->pdata[i]);
    session_namer_unify_tasks(state->namer);
    g_autofree char *skipped = event_sink_describe_skipped(sink);
    if (*skipped)
        event_sink_note(sink, "skipped: %s", skipped);
}

void event_sink_show_progress(const EventSink *sink, size_t index, const char *verb)
{
    enum { MANY_SESSIONS = 10000 };
    /* In an archive, the job's stage is the whole archive's. */
    if (sink->sessions->len < MANY_SESSIONS ||
        g_strcmp0(sink->source->path, sink->source->disk_file) != 0)
        return;
    if (index == 0)
        job_begin_stage(sink->job, sink->sessions->len, "%s sessions", verb);
    job_advance(sink->job, 1);
}

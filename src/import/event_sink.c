#include "import/event_sink.h"

#include "data/secrets.h"
#include "import/io/file_walker.h"
#include "import/task_aliases.h"
#include "util/random.h"
#include "util/text.h"

#include <math.h>

enum { BATCHES = 4, MAX_SKIP_REASONS = 12, MAX_NOTES = 100 };

typedef struct EventSinkState {
    GAsyncQueue *full, *empty;         /* of EventBatch: to the loader, and back from it */
    EventBatch *filling;               /* the batch that the reader is adding to */
    GHashTable *by_identity;           /* identity -> PendingSession */
    char *given[LABEL_FIELDS];         /* the labels from the options or from --names */
    char *overridden[FIELD_TRIAL + 1]; /* the names in the file that those labels replaced */
    GPtrArray *path_attributes;        /* key, value ... from the other groups of --names */
    bool path_matches;                 /* --names matches the path, or was not given */
    TaskAliases *tasks;
    SecretFilter *secrets;
    StringTable *skip_reasons;
    uint64_t skip_counts[MAX_SKIP_REASONS + 1]; /* indexed like skip_reasons */
} EventSinkState;

/* FNV-1a, continued from `digest`. Digests are stored in workspaces, so the function cannot
 * change. */
static uint64_t digest_text(uint64_t digest, const char *text)
{
    for (const char *at = text ? text : ""; *at; at++)
        digest = (digest ^ (unsigned char)*at) * 0x100000001b3U;
    return digest * 31 + 1;
}

static void pending_session_free(void *data)
{
    PendingSession *pending = data;
    for (LogField field = 0; field < LABEL_FIELDS; field++)
        g_free(pending->labels[field]);
    g_ptr_array_unref(pending->attributes);
    g_ptr_array_unref(pending->participant_attributes);
    g_clear_pointer(&pending->secrets, string_table_free);
    for (size_t i = 0; i < pending->pages->len; i++)
        g_free(g_array_index(pending->pages, CandidatePage, i).elements);
    g_array_unref(pending->pages);
    g_free(pending->identity);
    g_free(pending->task_before);
    g_free(pending);
}

static void batch_free(void *data)
{
    EventBatch *batch = data;
    g_string_chunk_free(batch->strings);
    g_free(batch);
}

static void read_path(EventSinkState *state, Pattern *names, const SourcePath *source)
{
    /* The path as typed comes first, so that ^ means its start. */
    state->path_matches = pattern_matches(names, source->name) ||
                          (source->path && pattern_matches(names, source->path));
    for (const char *const *group = pattern_group_names(names); state->path_matches && *group;
         group++) {
        char *text = pattern_group(names, *group);
        LogField field = field_from_name(*group);
        if (!text || !*text) {
            g_free(text);
        } else if (field < LABEL_FIELDS) {
            g_free(state->given[field]);
            state->given[field] = text;
        } else {
            g_ptr_array_add(state->path_attributes, g_strdup(*group));
            g_ptr_array_add(state->path_attributes, text);
        }
    }
}

static uint64_t digest_given(const EventSinkState *state, const ImportOptions *options)
{
    uint64_t digest = (uint64_t)(options->screen_width * 1e6 + options->screen_height);
    for (LogField field = 0; field < LABEL_FIELDS; field++)
        if (state->given[field])
            digest = digest_text(digest + field, state->given[field]);
    for (size_t i = 0; i < state->path_attributes->len; i++)
        digest = digest_text(digest, state->path_attributes->pdata[i]);
    return digest;
}

EventSink *event_sink_new(const ImportOptions *options, const SourcePath *source, Job *job)
{
    EventSinkState *state = g_new0(EventSinkState, 1);
    state->full = g_async_queue_new_full(batch_free);
    state->empty = g_async_queue_new_full(batch_free);
    state->by_identity = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    state->path_attributes = g_ptr_array_new_with_free_func(g_free);
    state->tasks = task_aliases_new();
    state->secrets = secret_filter_new();
    state->skip_reasons = string_table_new();
    state->path_matches = true;
    if (options->path_pattern)
        read_path(state, options->path_pattern, source);
    for (LogField field = 0; field < LABEL_FIELDS; field++) {
        if (options->labels[field]) {
            g_free(state->given[field]);
            state->given[field] = g_strdup(options->labels[field]);
        }
    }
    EventSink *sink = g_new(EventSink, 1);
    *sink = (EventSink){.options = options,
                        .source = source,
                        .job = job,
                        .sessions = g_ptr_array_new_with_free_func(pending_session_free),
                        .notes = g_ptr_array_new_with_free_func(g_free),
                        .option_digest = digest_given(state, options),
                        .origin = options->origin,
                        .state = state};
    for (size_t i = 0; i < BATCHES; i++) {
        EventBatch *batch = g_new(EventBatch, 1);
        batch->strings = g_string_chunk_new(32768);
        event_sink_recycle_batch(sink, batch);
    }
    state->filling = g_async_queue_pop(state->empty);
    return sink;
}

void event_sink_free(EventSink *sink)
{
    EventSinkState *state = sink->state;
    g_async_queue_unref(state->full);
    g_async_queue_unref(state->empty);
    g_clear_pointer(&state->filling, batch_free);
    g_hash_table_unref(state->by_identity);
    for (LogField field = 0; field < LABEL_FIELDS; field++)
        g_free(state->given[field]);
    for (LogField field = 0; field <= FIELD_TRIAL; field++)
        g_free(state->overridden[field]);
    g_ptr_array_unref(state->path_attributes);
    task_aliases_free(state->tasks);
    secret_filter_free(state->secrets);
    string_table_free(state->skip_reasons);
    g_free(state);
    g_ptr_array_unref(sink->sessions);
    g_ptr_array_unref(sink->notes);
    g_clear_error(&sink->first_bad);
    g_free(sink);
}

/* One name given for the whole file must not run several people or sessions together. */
static bool may_override(EventSinkState *state, LogField field, const char *in_file, GError **error)
{
    if (!state->given[field] || !in_file)
        return true;
    if (!state->overridden[field])
        state->overridden[field] = g_strdup(in_file);
    if (g_str_equal(state->overridden[field], in_file))
        return true;
    fail(error, "the file has more than one %s, which the name \"%s\" would merge",
         field_name(field), state->given[field]);
    return error_hint(
        error, "leave that name out, or ignore the column with --map %s=", field_name(field));
}

static char *guess_participant(EventSink *sink, bool anonymous)
{
    if (anonymous || !sink->source->path)
        return g_strdup(UNKNOWN_PARTICIPANT);
    g_autofree char *folder = g_path_get_dirname(sink->source->path);
    g_autofree char *stem = path_stem(folder);
    char *participant = g_utf8_make_valid(stem, -1);
    event_sink_note(
        sink, "no participant column: took the folder's name, \"%s\" (--participant, --names)",
        participant);
    return participant;
}

static char *make_session_name(EventSink *sink, const char *const labels[LABEL_FIELDS],
                               const char *participant)
{
    GString *name = g_string_new(labels[FIELD_SESSION]);
    if (name->len == 0 && labels[FIELD_PARTICIPANT] &&
        (labels[FIELD_TASK] || labels[FIELD_TRIAL])) {
        g_string_append(name, participant);
        if (labels[FIELD_TASK])
            text_append_item(name, "-", labels[FIELD_TASK]);
        event_sink_note(sink,
                        "no session column: sessions are named by participant, task and trial");
    } else if (name->len == 0) {
        g_autofree char *stem = path_stem(sink->source->name);
        g_autofree char *valid = g_utf8_make_valid(stem, -1);
        g_string_append(name, valid);
        event_sink_note(sink, "no session column: took the file's name (--session, --names)");
    }
    if (labels[FIELD_TRIAL])
        text_append_item(name, "-", labels[FIELD_TRIAL]);
    return g_string_free(name, false);
}

/* Finds or adds a session. The identity starts with the participant's length, so that no two
 * pairs of names give the same identity. */
static PendingSession *session_named(EventSink *sink, const char *participant, const char *name)
{
    g_autofree char *key = g_strdup_printf("%zu %s%s", strlen(participant), participant, name);
    PendingSession *pending = g_hash_table_lookup(sink->state->by_identity, key);
    if (pending)
        return pending;
    const ImportOptions *options = sink->options;
    pending = g_new(PendingSession, 1);
    *pending = (PendingSession){
        .labels = {[FIELD_PARTICIPANT] = g_strdup(participant), [FIELD_SESSION] = g_strdup(name)},
        .identity = g_strdup(key),
        .screen_width = options->screen_width > 0 ? options->screen_width : NAN,
        .screen_height = options->screen_height > 0 ? options->screen_height : NAN,
        .attributes = g_ptr_array_new_with_free_func(g_free),
        .participant_attributes = g_ptr_array_new_with_free_func(g_free),
        .pages = g_array_new(false, false, sizeof(CandidatePage)),
        .totals = {.start_us = NO_TIME, .end_us = NO_TIME, .mouse = NO_MOUSE_EXTENT},
        .index = sink->sessions->len,
    };
    for (size_t i = 0; i < sink->state->path_attributes->len; i++)
        g_ptr_array_add(pending->attributes, g_strdup(sink->state->path_attributes->pdata[i]));
    g_ptr_array_add(sink->sessions, pending);
    g_hash_table_insert(sink->state->by_identity, g_steal_pointer(&key), pending);
    return pending;
}

static PendingSession *find_session(EventSink *sink, const char *const in_file[LABEL_FIELDS],
                                    bool anonymous, GError **error)
{
    EventSinkState *state = sink->state;
    if (!state->path_matches) {
        fail(error, "--names does not match the file's path");
        return NULL;
    }
    for (LogField field = 0; field <= FIELD_TRIAL; field++)
        if (!may_override(state, field, in_file[field], error))
            return NULL;
    const char *labels[LABEL_FIELDS];
    for (LogField field = 0; field < LABEL_FIELDS; field++)
        labels[field] = state->given[field] ? state->given[field] : in_file[field];
    g_autofree char *participant = labels[FIELD_PARTICIPANT] ? g_strdup(labels[FIELD_PARTICIPANT])
                                                             : guess_participant(sink, anonymous);
    sink->named_by_path |= !state->given[FIELD_PARTICIPANT] && !state->given[FIELD_SESSION] &&
                           (!in_file[FIELD_SESSION] || (!in_file[FIELD_PARTICIPANT] && !anonymous));
    /* A task given from outside labels a session and does not name it, unless the path gives both
     * task and trial: trials are then numbered within each task. */
    bool task_in_name = !sink->options->labels[FIELD_TASK] && state->given[FIELD_TASK] &&
                        !sink->options->labels[FIELD_TRIAL] && state->given[FIELD_TRIAL];
    const char *task_in_file =
        in_file[FIELD_TASK] ? task_aliases_add(state->tasks, in_file[FIELD_TASK]) : NULL;
    const char *task = state->given[FIELD_TASK] ? state->given[FIELD_TASK] : task_in_file;
    labels[FIELD_TASK] = task_in_name && !task_in_file ? task : task_in_file;
    g_autofree char *name = make_session_name(sink, labels, participant);
    labels[FIELD_TASK] = task;
    PendingSession *pending = session_named(sink, participant, name);
    if (task && pending->labels[FIELD_TASK] && !g_str_equal(task, pending->labels[FIELD_TASK])) {
        g_autofree char *longer = g_strconcat(name, "-", task, NULL);
        pending = session_named(sink, participant, longer);
        event_sink_note(sink, "where the task changes within a session, the later task became "
                              "a session of its own, SESSION-TASK");
    }
    for (LogField field = 0; field < LABEL_FIELDS; field++) {
        if (!pending->labels[field])
            pending->labels[field] = g_strdup(labels[field]);
        sink->label_digest = digest_text(sink->label_digest, in_file[field]);
    }
    return pending;
}

/* Names that differ only in a secret, such as an address's query, must stay apart. */
static char *name_without_secrets(SecretFilter *filter, const char *name)
{
    const char *clean = secret_filter_addresses(filter, name);
    if (clean == name)
        return g_strdup(name);
    return g_strdup_printf("%s (%08x)", clean, (unsigned)random_mix(digest_text(0, name)));
}

PendingSession *event_sink_session(EventSink *sink, const char *const in_file[LABEL_FIELDS],
                                   bool anonymous, GError **error)
{
    SecretFilter *filter = sink->state->secrets;
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    for (LogField field = 0; field < LABEL_FIELDS; field++)
        g_ptr_array_add(labels, field <= FIELD_TRIAL
                                    ? name_without_secrets(filter, in_file[field])
                                    : g_strdup(secret_filter_text(filter, in_file[field])));
    return find_session(sink, (const char *const *)labels->pdata, anonymous, error);
}

void event_sink_set_attribute(EventSink *sink, PendingSession *pending, const char *key,
                              const char *value)
{
    value = secret_filter_attribute(sink->state->secrets, key, value);
    if (!value)
        return;
    g_ptr_array_add(pending->attributes, g_strdup(key));
    g_ptr_array_add(pending->attributes, g_strdup(value));
    sink->label_digest = digest_text(digest_text(sink->label_digest, key), value);
}

const char *event_sink_filter_text(EventSink *sink, const char *text)
{
    return secret_filter_text(sink->state->secrets, text);
}

void event_sink_add_secret(EventSink *sink, PendingSession *pending, const char *secret)
{
    if (!pending->secrets) {
        pending->secrets = string_table_new();
        event_sink_note(sink, SECRETS_NOTE);
    }
    string_table_add(pending->secrets, secret);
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

static uint64_t digest_real(double number)
{
    return isnan(number) ? 1 : (uint64_t)llround(number * 1e6);
}

static uint64_t digest_event(const Event *event)
{
    uint64_t digest =
        digest_text((uint64_t)event->time_us * EVENT_KINDS + event->kind, event->name);
    if (event_channel(event->kind) != CHANNEL_KEYS) {
        digest = random_mix(random_mix(digest) + digest_real(event->x)) + digest_real(event->y);
        digest = digest_text(digest, event->role);
        digest = digest_text(digest, event->label);
        digest = digest_text(digest, event->value);
    }
    if (event->target.size > 0) {
        digest = random_mix(digest + digest_real(event->target.size));
        digest = random_mix(digest + digest_real(event->target.x)) + digest_real(event->target.y);
    }
    return digest;
}

static void add_to_totals(PendingSession *pending, const Event *event)
{
    EventTotals *totals = &pending->totals;
    totals->counts[event_channel(event->kind)]++;
    totals->digest = random_mix(totals->digest + digest_event(event));
    if (event->time_us != NO_TIME) {
        bool first = totals->start_us == NO_TIME;
        pending->out_of_order |= !first && event->time_us < totals->end_us;
        totals->start_us = MIN(totals->start_us, event->time_us);
        totals->end_us = first ? event->time_us : MAX(totals->end_us, event->time_us);
    }
    if (event_channel(event->kind) == CHANNEL_MOUSE && fabs(event->x) < MAX_COORDINATE &&
        fabs(event->y) < MAX_COORDINATE) {
        MouseExtent *mouse = &totals->mouse;
        mouse->x_min = fmin(mouse->x_min, event->x);
        mouse->x_max = fmax(mouse->x_max, event->x);
        mouse->y_min = fmin(mouse->y_min, event->y);
        mouse->y_max = fmax(mouse->y_max, event->y);
    }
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
        if (secret)
            event_sink_add_secret(sink, pending, secret);
    }
    if (!isnan(event->x))
        convert_position(sink, pending, &stored);
    add_to_totals(pending, &stored);
    if (sink->first_bad && !sink->options->skip_bad_rows)
        return; /* nothing of this file will be kept */
    EventBatch *batch = sink->state->filling;
    batch->sessions[batch->count] = pending;
    batch->events[batch->count++] = event_copy(&stored, batch->strings);
    if (batch->count == BATCH_EVENTS) {
        g_async_queue_push(sink->state->full, batch);
        sink->state->filling = g_async_queue_pop(sink->state->empty);
    }
}

void event_sink_note(EventSink *sink, const char *format, ...)
{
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

static void unify_tasks(EventSink *sink)
{
    for (size_t i = 0; i < sink->sessions->len; i++) {
        char **task = &((PendingSession *)sink->sessions->pdata[i])->labels[FIELD_TASK];
        bool several = false;
        const char *canonical =
            *task ? task_aliases_canonical(sink->state->tasks, *task, &several) : NULL;
        if (!several)
            continue;
        g_free(*task);
        *task = g_strdup(canonical);
        event_sink_note(sink, "the task \"%s\" is spelt in several ways, which were taken as one",
                        canonical);
    }
}

/* Mouse positions that all lie within about one pixel of 0,0 are fractions of the screen. */
static void detect_fractional_positions(EventSink *sink)
{
    for (size_t i = 0; i < sink->sessions->len; i++) {
        PendingSession *pending = sink->sessions->pdata[i];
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

static void scrub(const SecretSet *secrets, char **text)
{
    g_autofree char *old = *text;
    *text = secret_set_scrub(secrets, old);
}

/* Takes the session's secrets out of its intention, attributes and pages. The loader does the
 * same for the events, which it has already written. */
static void scrub_labels(PendingSession *pending)
{
    g_autoptr(SecretSet) secrets = secret_set_new(pending->secrets);
    scrub(secrets, &pending->labels[FIELD_INTENTION]);
    for (size_t i = 1; i < pending->attributes->len; i += 2)
        scrub(secrets, (char **)&pending->attributes->pdata[i]);
    for (size_t i = 0; i < pending->pages->len; i++)
        scrub(secrets, &g_array_index(pending->pages, CandidatePage, i).elements);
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

void event_sink_finish(EventSink *sink)
{
    EventSinkState *state = sink->state;
    detect_fractional_positions(sink);
    for (size_t i = 0; i < sink->sessions->len; i++)
        if (((const PendingSession *)sink->sessions->pdata[i])->secrets)
            scrub_labels(sink->sessions->pdata[i]);
    if (!state->given[FIELD_TASK])
        unify_tasks(sink);
    g_autofree char *skipped = event_sink_describe_skipped(sink);
    if (*skipped)
        event_sink_note(sink, "skipped: %s", skipped);
    state->filling->last = true;
    g_async_queue_push(state->full, g_steal_pointer(&state->filling));
}

EventBatch *event_sink_next_batch(EventSink *sink)
{
    return g_async_queue_pop(sink->state->full);
}

void event_sink_recycle_batch(EventSink *sink, EventBatch *batch)
{
    g_string_chunk_clear(batch->strings);
    batch->count = 0;
    batch->last = false;
    g_async_queue_push(sink->state->empty, batch);
}

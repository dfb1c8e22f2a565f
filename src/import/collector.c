#include "import/collector.h"

#include "base/random.h"
#include "base/secrets.h"
#include "base/text.h"
#include "import/spellings.h"
#include "import/walk.h"

#include <math.h>

enum { BATCHES = 4, MOST_SKIP_REASONS = 12, MOST_NOTES = 100 };

typedef struct CollectorState {
    GAsyncQueue *full, *empty; /* of Batch */
    Batch *filling;
    GHashTable *by_name;               /* participant and session -> Draft */
    char *given[LABEL_FIELDS];         /* by the options or --names */
    char *overridden[FIELD_TRIAL + 1]; /* the names in the file that those replaced */
    GPtrArray *path_attributes;        /* key, value ... from the other groups of --names */
    bool path_matches;
    Spellings *tasks;
    SecretFilter *secrets;
    Names *skip_reasons;
    uint64_t skip_counts[MOST_SKIP_REASONS + 1];
} CollectorState;

static uint64_t digest_text(uint64_t digest, const char *text)
{
    for (const char *at = text ? text : ""; *at; at++)
        digest = (digest ^ (unsigned char)*at) * 0x100000001b3U;
    return digest * 31 + 1;
}

static void draft_free(void *data)
{
    Draft *draft = data;
    for (Field field = 0; field < LABEL_FIELDS; field++)
        g_free(draft->labels[field]);
    g_ptr_array_unref(draft->attributes);
    g_ptr_array_unref(draft->of_participant);
    g_clear_pointer(&draft->secrets, names_free);
    for (size_t i = 0; i < draft->pages->len; i++)
        g_free(g_array_index(draft->pages, Page, i).elements);
    g_array_unref(draft->pages);
    g_free(draft->identity);
    g_free(draft->task_before);
    g_free(draft);
}

static void batch_free(void *data)
{
    Batch *batch = data;
    g_string_chunk_free(batch->strings);
    g_free(batch);
}

static void read_path(CollectorState *state, Pattern *names, const Place *place)
{
    /* The path as typed comes first, so that ^ means its start. */
    state->path_matches =
        pattern_matches(names, place->name) || (place->path && pattern_matches(names, place->path));
    for (const char *const *group = pattern_group_names(names); state->path_matches && *group;
         group++) {
        char *text = pattern_group(names, *group);
        Field field = field_named(*group);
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

static uint64_t digest_given(const CollectorState *state, const ImportOptions *options)
{
    uint64_t digest = (uint64_t)(options->screen_width * 1e6 + options->screen_height);
    for (Field field = 0; field < LABEL_FIELDS; field++)
        digest = state->given[field] ? digest_text(digest + field, state->given[field]) : digest;
    for (size_t i = 0; i < state->path_attributes->len; i++)
        digest = digest_text(digest, state->path_attributes->pdata[i]);
    return digest;
}

Collector *collector_new(const ImportOptions *options, const Place *place, Job *job)
{
    CollectorState *state = g_new0(CollectorState, 1);
    state->full = g_async_queue_new_full(batch_free);
    state->empty = g_async_queue_new_full(batch_free);
    state->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    state->path_attributes = g_ptr_array_new_with_free_func(g_free);
    state->tasks = spellings_new();
    state->secrets = secret_filter_new();
    state->skip_reasons = names_new();
    state->path_matches = true;
    if (options->names)
        read_path(state, options->names, place);
    for (Field field = 0; field < LABEL_FIELDS; field++) {
        if (options->labels[field]) {
            g_free(state->given[field]);
            state->given[field] = g_strdup(options->labels[field]);
        }
    }
    Collector *collector = g_new(Collector, 1);
    *collector = (Collector){.options = options,
                             .place = place,
                             .job = job,
                             .drafts = g_ptr_array_new_with_free_func(draft_free),
                             .notes = g_ptr_array_new_with_free_func(g_free),
                             .given_digest = digest_given(state, options),
                             .state = state};
    for (size_t i = 0; i < BATCHES; i++) {
        Batch *batch = g_new(Batch, 1);
        batch->strings = g_string_chunk_new(32768);
        collector_recycle(collector, batch);
    }
    state->filling = g_async_queue_pop(state->empty);
    return collector;
}

void collector_free(Collector *collector)
{
    CollectorState *state = collector->state;
    g_async_queue_unref(state->full);
    g_async_queue_unref(state->empty);
    g_clear_pointer(&state->filling, batch_free);
    g_hash_table_unref(state->by_name);
    for (Field field = 0; field < LABEL_FIELDS; field++)
        g_free(state->given[field]);
    for (Field field = 0; field <= FIELD_TRIAL; field++)
        g_free(state->overridden[field]);
    g_ptr_array_unref(state->path_attributes);
    spellings_free(state->tasks);
    secret_filter_free(state->secrets);
    names_free(state->skip_reasons);
    g_free(state);
    g_ptr_array_unref(collector->drafts);
    g_ptr_array_unref(collector->notes);
    g_clear_error(&collector->first_bad);
    g_free(collector);
}

/* One name given for the whole file must not run several people or sessions together. */
static bool may_override(CollectorState *state, Field field, const char *in_file, GError **error)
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

static char *guess_participant(Collector *collector, bool anonymous)
{
    if (anonymous || !collector->place->path)
        return g_strdup(UNKNOWN_PARTICIPANT);
    g_autofree char *folder = g_path_get_dirname(collector->place->path);
    g_autofree char *stem = path_stem(folder);
    char *participant = g_utf8_make_valid(stem, -1);
    collector_note(collector,
                   "no participant column: took the folder's name, \"%s\" (--participant, --names)",
                   participant);
    return participant;
}

static char *make_session_name(Collector *collector, const char *const labels[LABEL_FIELDS],
                               const char *participant)
{
    GString *name = g_string_new(labels[FIELD_SESSION]);
    if (name->len == 0 && labels[FIELD_PARTICIPANT] &&
        (labels[FIELD_TASK] || labels[FIELD_TRIAL])) {
        g_string_append(name, participant);
        if (labels[FIELD_TASK])
            text_append_item(name, "-", labels[FIELD_TASK]);
        collector_note(collector,
                       "no session column: sessions are named by participant, task and trial");
    } else if (name->len == 0) {
        g_autofree char *stem = path_stem(collector->place->name);
        g_autofree char *valid = g_utf8_make_valid(stem, -1);
        g_string_append(name, valid);
        collector_note(collector, "no session column: took the file's name (--session, --names)");
    }
    if (labels[FIELD_TRIAL])
        text_append_item(name, "-", labels[FIELD_TRIAL]);
    return g_string_free(name, false);
}

static Draft *draft_named(Collector *collector, const char *participant, const char *name)
{
    g_autofree char *key = g_strdup_printf("%zu %s%s", strlen(participant), participant, name);
    Draft *draft = g_hash_table_lookup(collector->state->by_name, key);
    if (draft)
        return draft;
    const ImportOptions *options = collector->options;
    draft = g_new(Draft, 1);
    *draft = (Draft){
        .labels = {[FIELD_PARTICIPANT] = g_strdup(participant), [FIELD_SESSION] = g_strdup(name)},
        .identity = g_strdup(key),
        .screen_width = options->screen_width > 0 ? options->screen_width : NAN,
        .screen_height = options->screen_height > 0 ? options->screen_height : NAN,
        .attributes = g_ptr_array_new_with_free_func(g_free),
        .of_participant = g_ptr_array_new_with_free_func(g_free),
        .pages = g_array_new(false, false, sizeof(Page)),
        .start_us = NO_TIME,
        .end_us = NO_TIME,
        .x_min = NAN,
        .x_max = NAN,
        .y_min = NAN,
        .y_max = NAN,
        .ordinal = collector->drafts->len,
    };
    for (size_t i = 0; i < collector->state->path_attributes->len; i++)
        g_ptr_array_add(draft->attributes, g_strdup(collector->state->path_attributes->pdata[i]));
    g_ptr_array_add(collector->drafts, draft);
    g_hash_table_insert(collector->state->by_name, g_steal_pointer(&key), draft);
    return draft;
}

static Draft *find_draft(Collector *collector, const char *const in_file[LABEL_FIELDS],
                         bool anonymous, GError **error)
{
    CollectorState *state = collector->state;
    if (!state->path_matches) {
        fail(error, "--names does not match the file's path");
        return NULL;
    }
    for (Field field = 0; field <= FIELD_TRIAL; field++)
        if (!may_override(state, field, in_file[field], error))
            return NULL;
    const char *labels[LABEL_FIELDS];
    for (Field field = 0; field < LABEL_FIELDS; field++)
        labels[field] = state->given[field] ? state->given[field] : in_file[field];
    g_autofree char *participant = labels[FIELD_PARTICIPANT]
                                       ? g_strdup(labels[FIELD_PARTICIPANT])
                                       : guess_participant(collector, anonymous);
    collector->named_by_path |=
        !state->given[FIELD_PARTICIPANT] && !state->given[FIELD_SESSION] &&
        (!in_file[FIELD_SESSION] || (!in_file[FIELD_PARTICIPANT] && !anonymous));
    /* A task given from outside labels a session and does not name it, unless the path gives both
     * task and trial: trials are then numbered within each task. */
    bool task_in_name = !collector->options->labels[FIELD_TASK] && state->given[FIELD_TASK] &&
                        !collector->options->labels[FIELD_TRIAL] && state->given[FIELD_TRIAL];
    const char *own = in_file[FIELD_TASK] ? spellings_add(state->tasks, in_file[FIELD_TASK]) : NULL;
    const char *task = state->given[FIELD_TASK] ? state->given[FIELD_TASK] : own;
    labels[FIELD_TASK] = task_in_name && !own ? task : own;
    g_autofree char *name = make_session_name(collector, labels, participant);
    labels[FIELD_TASK] = task;
    Draft *draft = draft_named(collector, participant, name);
    if (task && draft->labels[FIELD_TASK] && !g_str_equal(task, draft->labels[FIELD_TASK])) {
        g_autofree char *longer = g_strconcat(name, "-", task, NULL);
        draft = draft_named(collector, participant, longer);
        collector_note(collector, "where the task changes within a session, the later task became "
                                  "a session of its own, SESSION-TASK");
    }
    for (Field field = 0; field < LABEL_FIELDS; field++) {
        if (!draft->labels[field])
            draft->labels[field] = g_strdup(labels[field]);
        collector->label_digest = digest_text(collector->label_digest, in_file[field]);
    }
    return draft;
}

/* Names that differ only in a secret, such as an address's query, must stay apart. */
static char *name_without_secrets(SecretFilter *filter, const char *name)
{
    const char *clean = secret_filter_addresses(filter, name);
    if (clean == name)
        return g_strdup(name);
    return g_strdup_printf("%s (%08x)", clean, (unsigned)random_mix(digest_text(0, name)));
}

Draft *collector_session(Collector *collector, const char *const in_file[LABEL_FIELDS],
                         bool anonymous, GError **error)
{
    SecretFilter *filter = collector->state->secrets;
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    for (Field field = 0; field < LABEL_FIELDS; field++)
        g_ptr_array_add(labels, field <= FIELD_TRIAL
                                    ? name_without_secrets(filter, in_file[field])
                                    : g_strdup(secret_filter_text(filter, in_file[field])));
    return find_draft(collector, (const char *const *)labels->pdata, anonymous, error);
}

void collector_set_attribute(Collector *collector, Draft *draft, const char *key, const char *value)
{
    value = secret_filter_attribute(collector->state->secrets, key, value);
    if (!value)
        return;
    g_ptr_array_add(draft->attributes, g_strdup(key));
    g_ptr_array_add(draft->attributes, g_strdup(value));
    collector->label_digest = digest_text(digest_text(collector->label_digest, key), value);
}

const char *collector_filter_text(Collector *collector, const char *text)
{
    return secret_filter_text(collector->state->secrets, text);
}

void collector_add_secret(Collector *collector, Draft *draft, const char *secret)
{
    if (!draft->secrets) {
        draft->secrets = names_new();
        collector_note(collector, SECRETS_NOTE);
    }
    names_add(draft->secrets, secret);
}

void collector_fit_screen(Collector *collector, Draft *draft, double width, double height,
                          Event *event)
{
    if (collector->options->screen_width > 0 || !(width > 0 && height > 0))
        return;
    if (isnan(draft->screen_width)) {
        draft->screen_width = width;
        draft->screen_height = height;
    } else if (width != draft->screen_width || height != draft->screen_height) {
        event->x *= draft->screen_width / width;
        event->y *= draft->screen_height / height;
        event->target.size *= (float)(draft->screen_width / width);
        event->target.x *= (float)(draft->screen_width / width);
        event->target.y *= (float)(draft->screen_height / height);
        collector_note(
            collector,
            "the screen's size changes within a session: places were scaled to its first size");
    }
}

static uint64_t digest_real(double number)
{
    return isnan(number) ? 1 : (uint64_t)llround(number * 1e6);
}

static void tally(Draft *draft, const Event *event)
{
    draft->counts[event_channel(event->kind)]++;
    uint64_t digest =
        digest_text((uint64_t)event->time_us * EVENT_KINDS + event->kind, event->name);
    if (event_channel(event->kind) != CHANNEL_KEYS) {
        digest = random_mix(random_mix(digest) + digest_real(event->x)) + digest_real(event->y);
        digest =
            digest_text(digest_text(digest_text(digest, event->role), event->label), event->value);
    }
    if (event->target.size > 0)
        digest = random_mix(random_mix(digest + digest_real(event->target.size)) +
                            digest_real(event->target.x)) +
                 digest_real(event->target.y);
    draft->digest = random_mix(draft->digest + digest);
    if (event->time_us != NO_TIME) {
        bool first = draft->start_us == NO_TIME;
        draft->disordered |= !first && event->time_us < draft->end_us;
        draft->start_us = MIN(draft->start_us, event->time_us);
        draft->end_us = first ? event->time_us : MAX(draft->end_us, event->time_us);
    }
    if (event_channel(event->kind) == CHANNEL_MOUSE && fabs(event->x) < BEYOND_ANY_SCREEN &&
        fabs(event->y) < BEYOND_ANY_SCREEN) {
        draft->x_min = fmin(draft->x_min, event->x);
        draft->x_max = fmax(draft->x_max, event->x);
        draft->y_min = fmin(draft->y_min, event->y);
        draft->y_max = fmax(draft->y_max, event->y);
    }
}

static void convert_position(Collector *collector, const Draft *draft, Event *event)
{
    Origin origin = collector->options->origin;
    if (isnan(draft->screen_width)) {
        collector->lacks_screen |= origin > ORIGIN_TOP_LEFT;
        return;
    }
    origin_convert(origin, draft->screen_width, draft->screen_height, event);
    origin_observe(&collector->positions, draft->screen_width, draft->screen_height, event->x,
                   event->y);
}

void collector_add(Collector *collector, Draft *draft, const Event *event)
{
    Event stored = *event;
    if (event->kind == EVENT_ACTION || event->label || event->value) {
        secret_filter_reset(collector->state->secrets);
        const char *secret = secret_filter_event(collector->state->secrets, &stored);
        if (secret)
            collector_add_secret(collector, draft, secret);
    }
    if (!isnan(event->x))
        convert_position(collector, draft, &stored);
    tally(draft, &stored);
    if (collector->first_bad && !collector->options->skip_bad_rows)
        return; /* nothing of this file will be kept */
    Batch *batch = collector->state->filling;
    batch->drafts[batch->count] = draft;
    batch->events[batch->count++] = event_copy(&stored, batch->strings);
    if (batch->count == BATCH_EVENTS) {
        g_async_queue_push(collector->state->full, batch);
        collector->state->filling = g_async_queue_pop(collector->state->empty);
    }
}

void collector_note(Collector *collector, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (collector->notes->len < MOST_NOTES &&
        !g_ptr_array_find_with_equal_func(collector->notes, note, g_str_equal, NULL))
        g_ptr_array_add(collector->notes, g_steal_pointer(&note));
}

void collector_skip(Collector *collector, const char *what)
{
    Names *reasons = collector->state->skip_reasons;
    bool room = reasons->count < MOST_SKIP_REASONS || names_find(reasons, what) != NO_NAME;
    collector->state->skip_counts[names_add(reasons, room ? what : "others")]++;
    collector->skipped++;
}

void collector_judge_row(Collector *collector, size_t line, GError *problem)
{
    if (!problem) {
        collector->good_rows++;
        return;
    }
    collector->bad_rows++;
    collector->skipped++;
    if (collector->first_bad)
        g_error_free(problem);
    else
        g_propagate_prefixed_error(&collector->first_bad, problem,
                                   "%s:%zu: ", collector->place->name, line);
}

static void unify_tasks(Collector *collector)
{
    for (size_t i = 0; i < collector->drafts->len; i++) {
        char **task = &((Draft *)collector->drafts->pdata[i])->labels[FIELD_TASK];
        bool several = false;
        const char *usual =
            *task ? spellings_usual(collector->state->tasks, *task, &several) : NULL;
        if (!several)
            continue;
        g_free(*task);
        *task = g_strdup(usual);
        collector_note(collector,
                       "the task \"%s\" is spelt in several ways, which were taken as one", usual);
    }
}

/* Places that all lie within one pixel of the corner are fractions of the screen. */
static void notice_fractions(Collector *collector)
{
    for (size_t i = 0; i < collector->drafts->len; i++) {
        Draft *draft = collector->drafts->pdata[i];
        double lowest = fmin(draft->x_min, draft->y_min);
        if (!(fmax(draft->x_max, draft->y_max) < 1.5 && lowest > -1.5) ||
            (draft->x_max == floor(draft->x_max) && draft->x_min == floor(draft->x_min)))
            continue;
        if (lowest < -0.2) {
            draft->screen_width = draft->screen_height = NAN;
            collector_note(collector,
                           "places from -1 to 1 are no pixels, so no screen size applies");
        } else {
            draft->screen_width = draft->screen_height = 1;
            collector_note(collector, "places from 0 to 1 were taken as fractions of the screen");
        }
    }
}

static void scrub(const SecretSet *secrets, char **text)
{
    g_autofree char *old = *text;
    *text = secret_set_scrub(secrets, old);
}

/* The loader does the same for the events, which it has written by now. */
static void scrub_labels(Draft *draft)
{
    g_autoptr(SecretSet) secrets = secret_set_new(draft->secrets);
    scrub(secrets, &draft->labels[FIELD_INTENTION]);
    for (size_t i = 1; i < draft->attributes->len; i += 2)
        scrub(secrets, (char **)&draft->attributes->pdata[i]);
    for (size_t i = 0; i < draft->pages->len; i++)
        scrub(secrets, &g_array_index(draft->pages, Page, i).elements);
}

char *collector_skipped(const Collector *collector)
{
    const CollectorState *state = collector->state;
    GString *skipped = g_string_new(NULL);
    for (uint32_t i = 0; i < state->skip_reasons->count; i++)
        g_string_append_printf(skipped, "%s%s (%s)", i ? ", " : "", state->skip_reasons->items[i],
                               text_count((int64_t)state->skip_counts[i]).text);
    return g_string_free(skipped, false);
}

void collector_finish(Collector *collector)
{
    CollectorState *state = collector->state;
    notice_fractions(collector);
    for (size_t i = 0; i < collector->drafts->len; i++)
        if (((const Draft *)collector->drafts->pdata[i])->secrets)
            scrub_labels(collector->drafts->pdata[i]);
    if (!state->given[FIELD_TASK])
        unify_tasks(collector);
    g_autofree char *skipped = collector_skipped(collector);
    if (*skipped)
        collector_note(collector, "skipped: %s", skipped);
    state->filling->last = true;
    g_async_queue_push(state->full, g_steal_pointer(&state->filling));
}

Batch *collector_take(Collector *collector)
{
    return g_async_queue_pop(collector->state->full);
}

void collector_recycle(Collector *collector, Batch *batch)
{
    g_string_chunk_clear(batch->strings);
    batch->count = 0;
    batch->last = false;
    g_async_queue_push(collector->state->empty, batch);
}

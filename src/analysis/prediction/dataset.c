#include "analysis/prediction/dataset.h"

#include "lexicon/chords.h"
#include "signal/gaze_features.h"
#include "store/prediction_scores.h"

enum {
    GAZE_WINDOW_US = 1000000,
    GAZE_LEAD_US = 100000, /* from the end of a gaze window to the action that is predicted */
};

/* In 1973. A session that starts earlier has times that are not dates. */
#define MIN_DATE_US 100000000000000

static PredictionDataset *dataset_new_empty(const StringTable *actions)
{
    PredictionDataset *dataset = g_new(PredictionDataset, 1);
    *dataset = (PredictionDataset){string_table_new(), string_table_new(), string_table_new(),
                                   g_array_new(false, false, sizeof(ActionSequence)),
                                   .sequences = sequences_new(0)};
    for (size_t i = 0; actions && i < actions->count; i++)
        string_table_add(dataset->actions, actions->items[i]);
    return dataset;
}

PredictionDataset *prediction_dataset_new(const StringTable *actions)
{
    PredictionDataset *dataset = dataset_new_empty(actions);
    string_table_add(dataset->participants, "");
    return dataset;
}

void prediction_dataset_free(PredictionDataset *dataset)
{
    string_table_free(dataset->actions);
    string_table_free(dataset->tasks);
    string_table_free(dataset->participants);
    g_array_unref(dataset->sessions);
    sequences_free(dataset->sequences);
    g_free(dataset->options);
    prediction_dataset_drop_gaze(dataset);
    g_free(dataset);
}

void prediction_dataset_drop_gaze(PredictionDataset *dataset)
{
    dense_clear(&dataset->gaze);
    dense_clear(&dataset->basic_gaze);
    g_clear_pointer(&dataset->label_leaks, g_free);
    g_clear_pointer(&dataset->gaze_delay_ms, g_free);
}

size_t prediction_dataset_gaze_participants(const PredictionDataset *dataset,
                                            PredictionTarget target)
{
    size_t count = 0;
    size_t last = SIZE_MAX;
    for (size_t i = 0; i < dataset->sessions->len; i++) {
        if (sequence_has_gaze(dataset, i) && sequence_point_count(dataset, target, i) > 0) {
            count += action_sequence_at(dataset, i)->participant != last;
            last = action_sequence_at(dataset, i)->participant;
        }
    }
    return count;
}

size_t prediction_dataset_points_without_gaze(const PredictionDataset *dataset,
                                              PredictionTarget target)
{
    size_t count = 0;
    for (size_t i = 0; i < dataset->sessions->len; i++)
        if (!sequence_has_gaze(dataset, i))
            count += sequence_point_count(dataset, target, i);
    return count;
}

bool prediction_dataset_check(const PredictionDataset *dataset, PredictionTarget target,
                              GError **error)
{
    g_autoptr(GArray) points = prediction_dataset_points(dataset, target, NULL);
    for (size_t i = 1; i < points->len; i++)
        if (point_label(dataset, target, g_array_index(points, PredictionPoint, i)) !=
            point_label(dataset, target, g_array_index(points, PredictionPoint, 0)))
            return true;
    if (target == TARGET_INTENT && (points->len > 0 || dataset->tasks->count == 0))
        return fail_as(error, ERROR_NO_DATA,
                       "the intent is a session's task, and the sessions of more than %d actions "
                       "have %s\n  name tasks with `label --task`",
                       PREDICTION_HISTORY, points->len > 0 ? "only one" : "none");
    if (points->len > 0)
        return fail_as(error, ERROR_NO_DATA,
                       "after its first %d actions every session does one thing, so there is "
                       "nothing to predict",
                       PREDICTION_HISTORY);
    return fail_as(error, ERROR_NO_DATA,
                   "prediction needs sessions of more than %d actions, and there is none",
                   PREDICTION_HISTORY);
}

void prediction_dataset_begin(PredictionDataset *dataset)
{
    g_array_append_vals(dataset->sessions, &(ActionSequence){NULL, 0, NO_STRING, false}, 1);
    sequences_add(dataset->sequences, 0);
}

void prediction_dataset_append(PredictionDataset *dataset, const char *action)
{
    sequences_extend(dataset->sequences, string_table_add(dataset->actions, action));
}

typedef struct {
    const Session *session;
    int64_t start_us; /* 0 unless all the participant's sessions have dates */
} SessionStart;

static int compare_starts(const void *first, const void *second)
{
    const SessionStart *a = first;
    const SessionStart *b = second;
    int order = strcmp(a->session->participant, b->session->participant);
    if (order == 0)
        order = ORDER(a->start_us, b->start_us);
    return order != 0 ? order : ORDER(a->session->id, b->session->id);
}

/* The sessions that have the modality, by participant. A participant's sessions are in order of
 * date, or else of import. An array of SessionStart that the caller frees. */
static GArray *order_sessions(const Study *study, Modality modality)
{
    GArray *starts = g_array_new(false, false, sizeof(SessionStart));
    g_autoptr(StringTable) undated = string_table_new();
    g_autofree int64_t *times = selection_start_times(study->workspace, study->selection);
    for (size_t i = 0; i < study->selection->count; i++) {
        SessionStart start = {&study->selection->sessions[i], times[i]};
        if (!session_has_modality(start.session, modality))
            continue;
        g_array_append_val(starts, start);
        if (start.start_us < MIN_DATE_US)
            string_table_add(undated, start.session->participant);
    }
    for (size_t i = 0; i < starts->len; i++) {
        SessionStart *start = &g_array_index(starts, SessionStart, i);
        if (string_table_find(undated, start->session->participant) != NO_STRING)
            start->start_us = 0;
    }
    g_array_sort(starts, compare_starts);
    return starts;
}

/* The index of the first event after a time, by binary search. Events without a time come last. */
static size_t first_after(const Timeline *timeline, int64_t time_us)
{
    size_t low = 0;
    for (size_t high = timeline->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (timeline->events[middle].time_us <= time_us)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

typedef struct {
    PredictionDataset *dataset;
    const Timeline *timeline;
    const AtomSequence *actions;
    size_t first_row; /* of the session's points in the gaze matrices */
    double px_per_degree;
    bool centred;
} GazeExtraction;

static int64_t action_time(const GazeExtraction *extraction, size_t action)
{
    return extraction->timeline->events[extraction->actions->events[action]].time_us;
}

static int64_t shift_time(int64_t time_us, int64_t by_us)
{
    return time_us == NO_TIME ? NO_TIME : time_us + by_us;
}

/* When the gaze window of the point with `at` actions before it ends, or NO_TIME if it has none. */
static int64_t window_end(const GazeExtraction *extraction, size_t at)
{
    if (extraction->centred)
        return at > 0 ? shift_time(action_time(extraction, at - 1), GAZE_WINDOW_US / 2) : NO_TIME;
    if (at < extraction->actions->count)
        return shift_time(action_time(extraction, at), -GAZE_LEAD_US);
    return extraction->timeline->events[extraction->timeline->count - 1].time_us;
}

/* Fills in one point's row. All windows have the same length, so none betrays how long it is until
 * the next action. */
static void extract_gaze(size_t at, void *data)
{
    const GazeExtraction *extraction = data;
    int64_t end = window_end(extraction, at);
    if (end == NO_TIME)
        return;
    PredictionDataset *dataset = extraction->dataset;
    size_t first = first_after(extraction->timeline, end - GAZE_WINDOW_US);
    size_t count = first_after(extraction->timeline, end) - first;
    const Event *events = extraction->timeline->events + first;
    size_t row = extraction->first_row + at;
    gaze_features(events, count, extraction->px_per_degree, dense_row(dataset->gaze, row));
    basic_gaze_features(events, count, extraction->px_per_degree,
                        dense_row(dataset->basic_gaze, row));
    dataset->label_leaks[row] =
        at < extraction->actions->count && action_time(extraction, at) <= end;
    dataset->gaze_delay_ms[row] =
        at > 0 ? (float)(end - action_time(extraction, at - 1)) / 1000 : INFINITY;
}

static void add_session(const Study *study, const PredictionDatasetConfig *config,
                        const Session *session, PredictionDataset *dataset)
{
    g_autoptr(Timeline) timeline = session_timeline(study->workspace, session);
    if (config->stop && config->stop->id == session->id)
        timeline->count = MIN(timeline->count, config->stop_step);
    g_autoptr(AtomSequence) actions =
        config->modality == MODALITY_KEYBOARD
            ? keystrokes_from_events(timeline)
            : atoms_from_events(timeline, MODALITY_ACTIONS, (ScreenBounds){0});
    ActionSequence sequence = {
        session, string_table_add(dataset->participants, session->participant),
        session->task ? string_table_add(dataset->tasks, session->task) : NO_STRING, false};
    for (size_t i = 0; i < timeline->count && !sequence.has_gaze; i++) {
        const Event *event = &timeline->events[i];
        sequence.has_gaze = event->kind == EVENT_GAZE && event->time_us != NO_TIME &&
                            !gaze_is_lost(event->x, event->y, (ScreenBounds){0});
    }
    g_array_append_val(dataset->sessions, sequence);
    Symbol *symbols = sequences_add(dataset->sequences, actions->count);
    for (size_t i = 0; i < actions->count; i++)
        symbols[i] = string_table_add(dataset->actions, actions->names->items[actions->symbols[i]]);
    if (!dataset->gaze.values || !sequence.has_gaze)
        return;
    GazeExtraction extraction = {
        dataset,
        timeline,
        actions,
        point_row(dataset, (PredictionPoint){dataset->sessions->len - 1, 0}),
        config->px_per_degree[session - study->selection->sessions],
        config->centred};
    job_parallel(study->job, actions->count + 1, extract_gaze, &extraction, NULL);
}

static void renumber_by_name(PredictionDataset *dataset)
{
    g_autofree uint32_t *actions = string_table_sort(dataset->actions);
    g_autofree uint32_t *tasks = string_table_sort(dataset->tasks);
    for (size_t i = 0; i < sequences_total(dataset->sequences); i++)
        dataset->sequences->symbols[i] = actions[dataset->sequences->symbols[i]];
    for (size_t i = 0; i < dataset->sessions->len; i++) {
        ActionSequence *sequence = &g_array_index(dataset->sessions, ActionSequence, i);
        sequence->task = sequence->task == NO_STRING ? NO_STRING : tasks[sequence->task];
    }
}

/* This is part of the key of stored scores, so its form never changes. */
static char *canonical_options(const PredictionDatasetConfig *config, size_t session_count)
{
    GString *options = g_string_new(NULL);
    g_string_printf(options, "--modality %s%s", modality_name(config->modality),
                    config->centred ? " --centred" : "");
    if (config->px_per_degree) {
        g_autofree char *digest = g_compute_checksum_for_data(
            G_CHECKSUM_MD5, (const void *)config->px_per_degree, session_count * sizeof(double));
        g_string_append_printf(options, " geometry %s", digest);
    }
    return g_string_free(options, false);
}

PredictionDataset *prediction_dataset_load(const Study *study,
                                           const PredictionDatasetConfig *config, GError **error)
{
    g_autoptr(PredictionDataset) dataset = dataset_new_empty(config->actions);
    dataset->options = canonical_options(config, study->selection->count);
    g_autoptr(GArray) starts = order_sessions(study, config->modality);
    Channel channel = config->modality == MODALITY_KEYBOARD ? CHANNEL_KEYS : CHANNEL_ACTIONS;
    size_t points = 0; /* an upper bound */
    bool has_gaze = false;
    for (size_t i = 0; i < starts->len; i++) {
        const Session *session = g_array_index(starts, SessionStart, i).session;
        points += 1 + session->counts[channel];
        has_gaze |= config->px_per_degree && session->counts[CHANNEL_GAZE] > 0 &&
                    !isnan(session->duration_ms);
    }
    if (has_gaze) {
        dataset->gaze = dense_new(points, GAZE_FEATURES);
        dataset->basic_gaze = dense_new(points, BASIC_GAZE_FEATURES);
        dataset->label_leaks = g_new0(bool, points + 1);
        dataset->gaze_delay_ms = g_new0(float, points + 1);
    }
    job_begin_stage(study->job, starts->len, "reading actions%s", has_gaze ? " and gaze" : "");
    for (size_t i = 0; i < starts->len && !job_cancelled(study->job);
         i++, job_advance(study->job, 1)) {
        const Session *session = g_array_index(starts, SessionStart, i).session;
        add_session(study, config, session, dataset);
        if (config->stop && config->stop->id == session->id)
            break;
    }
    if (!config->actions)
        renumber_by_name(dataset);
    return job_check(study->job, error) && workspace_check(study->workspace, error)
               ? g_steal_pointer(&dataset)
               : NULL;
}

static size_t count_points_after(size_t history, const PredictionDataset *dataset,
                                 PredictionTarget target, size_t index)
{
    size_t length = sequence_length(dataset->sequences, index);
    bool has_label = target == TARGET_NEXT || action_sequence_at(dataset, index)->task != NO_STRING;
    return has_label && length > history ? length - history : 0;
}

size_t sequence_point_count(const PredictionDataset *dataset, PredictionTarget target, size_t index)
{
    return count_points_after(PREDICTION_HISTORY, dataset, target, index);
}

GArray *prediction_dataset_points_after(uint32_t history, const PredictionDataset *dataset,
                                        PredictionTarget target, const bool *chosen)
{
    GArray *points = g_array_new(false, false, sizeof(PredictionPoint));
    for (uint32_t sequence = 0; sequence < dataset->sessions->len; sequence++) {
        if (chosen && !chosen[sequence])
            continue;
        size_t count = count_points_after(history, dataset, target, sequence);
        for (uint32_t i = 0; i < count; i++)
            g_array_append_vals(points, &(PredictionPoint){sequence, history + i}, 1);
    }
    return points;
}

GArray *prediction_dataset_points(const PredictionDataset *dataset, PredictionTarget target,
                                  const bool *chosen)
{
    return prediction_dataset_points_after(PREDICTION_HISTORY, dataset, target, chosen);
}

GArray *points_subsample(GArray *points, size_t limit)
{
    if (points->len <= limit)
        return points;
    for (size_t i = 0; i < limit; i++)
        g_array_index(points, PredictionPoint, i) =
            g_array_index(points, PredictionPoint, i * points->len / limit);
    return g_array_set_size(points, (unsigned)limit);
}

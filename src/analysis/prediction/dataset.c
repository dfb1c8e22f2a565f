#include "analysis/prediction/dataset.h"

#include "lexicon/chords.h"
#include "signal/gaze_features.h"

enum { LEAD_US = 100000, WINDOW_US = 1000000 };

#define EARLIEST_DATE_US                                                                           \
    100000000000000 /* 1973: a smaller start is counted from something else                        \
                     */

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
    size_t people = 0;
    for (size_t i = 0, last = SIZE_MAX; i < dataset->sessions->len; i++) {
        const ActionSequence *sequence = action_sequence_at(dataset, i);
        if (sequence_has_gaze(dataset, i) &&
            sequence_length(dataset->sequences, i) > PREDICTION_HISTORY &&
            (target == TARGET_NEXT || sequence->task != NO_STRING)) {
            people += sequence->participant != last;
            last = sequence->participant;
        }
    }
    return people;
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
    int64_t start_us; /* 0 unless all its participant's are dates */
} SessionStart;

static int compare_starts(const void *first, const void *second)
{
    const SessionStart *a = first;
    const SessionStart *b = second;
    int order = strcmp(a->session->participant, b->session->participant);
    return order                        ? order
           : a->start_us != b->start_us ? ORDER(a->start_us, b->start_us)
                                        : ORDER(a->session->id, b->session->id);
}

/* A participant's sessions are in order of date, or else as they were imported. */
static GArray *order_sessions(const Study *study, Modality modality)
{
    GArray *starts = g_array_new(false, false, sizeof(SessionStart));
    g_autoptr(StringTable) undated = string_table_new();
    g_auto(Query) query = query_start(study->workspace, "sessions.starts", NO_VALUES);
    while (query_next(&query)) {
        SessionStart start = {selection_find(study->selection, query_int(&query, 0)),
                              query_int(&query, 1)};
        if (!start.session || !session_has_modality(start.session, modality))
            continue;
        g_array_append_val(starts, start);
        if (start.start_us < EARLIEST_DATE_US)
            string_table_add(undated, start.session->participant);
    }
    for (size_t i = 0; i < starts->len; i++)
        if (string_table_find(
                undated, g_array_index(starts, SessionStart, i).session->participant) != NO_STRING)
            g_array_index(starts, SessionStart, i).start_us = 0;
    g_array_sort(starts, compare_starts);
    return starts;
}

/* The index of the first event after a time. Those without one come last. */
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
    const AtomSequence *spelling;
    size_t first_row;
    double px_per_degree;
    bool centred;
} GazeExtraction;

/* Every window is as long as any other, so none tells how long it is until the next action. */
static void read_window(size_t at, void *data)
{
    const GazeExtraction *extraction = data;
    const Event *events = extraction->timeline->events;
    const AtomSequence *spelling = extraction->spelling;
    int64_t next = at < spelling->count ? events[spelling->events[at]].time_us : NO_TIME;
    int64_t anchor = extraction->centred
                         ? (at > 0 ? events[spelling->events[at - 1]].time_us : NO_TIME)
                     : at < spelling->count ? next
                                            : events[extraction->timeline->count - 1].time_us;
    if (anchor == NO_TIME)
        return;
    int64_t end = anchor + (extraction->centred    ? WINDOW_US / 2
                            : at < spelling->count ? -LEAD_US
                                                   : 0);
    size_t first = first_after(extraction->timeline, end - WINDOW_US);
    size_t count = first_after(extraction->timeline, end) - first;
    size_t row = extraction->first_row + at;
    gaze_features(events + first, count, extraction->px_per_degree,
                  dense_row(extraction->dataset->gaze, row));
    basic_gaze_features(events + first, count, extraction->px_per_degree,
                        dense_row(extraction->dataset->basic_gaze, row));
    extraction->dataset->label_leaks[row] = next <= end;
    extraction->dataset->gaze_delay_ms[row] =
        at > 0 ? (float)(end - events[spelling->events[at - 1]].time_us) / 1000 : INFINITY;
}

static void add_session(const Study *study, const PredictionDatasetConfig *dataset_config,
                        const Session *session, PredictionDataset *dataset)
{
    g_autoptr(Timeline) timeline = session_timeline(study->workspace, session);
    if (dataset_config->stop && dataset_config->stop->id == session->id)
        timeline->count = MIN(timeline->count, dataset_config->stop_step);
    g_autoptr(AtomSequence) spelling =
        dataset_config->modality == MODALITY_KEYBOARD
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
    Symbol *symbols = sequences_add(dataset->sequences, spelling->count);
    for (size_t i = 0; i < spelling->count; i++)
        symbols[i] =
            string_table_add(dataset->actions, spelling->names->items[spelling->symbols[i]]);
    if (!dataset->gaze.values || !sequence.has_gaze)
        return;
    GazeExtraction extraction = {
        dataset,
        timeline,
        spelling,
        point_row(dataset, (PredictionPoint){dataset->sessions->len - 1, 0}),
        dataset_config->px_per_degree[session - study->selection->sessions],
        dataset_config->centred};
    job_parallel(study->job, spelling->count + 1, read_window, &extraction, NULL);
}

static void number_in_order(PredictionDataset *dataset)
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

PredictionDataset *prediction_dataset_load(const Study *study,
                                           const PredictionDatasetConfig *dataset_config,
                                           GError **error)
{
    g_autoptr(PredictionDataset) dataset = dataset_new_empty(dataset_config->actions);
    g_autoptr(GArray) starts = order_sessions(study, dataset_config->modality);
    size_t points = 0;
    bool has_gaze = false;
    for (size_t i = 0; i < starts->len; i++) {
        const Session *session = g_array_index(starts, SessionStart, i).session;
        points +=
            1 + session->counts[dataset_config->modality == MODALITY_KEYBOARD ? CHANNEL_KEYS
                                                                              : CHANNEL_ACTIONS];
        has_gaze |= dataset_config->px_per_degree && session->counts[CHANNEL_GAZE] > 0 &&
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
        add_session(study, dataset_config, session, dataset);
        if (dataset_config->stop && dataset_config->stop->id == session->id)
            break;
    }
    if (!dataset_config->actions)
        number_in_order(dataset);
    return job_check(study->job, error) && workspace_check(study->workspace, error)
               ? g_steal_pointer(&dataset)
               : NULL;
}

GArray *prediction_dataset_points(const PredictionDataset *dataset, PredictionTarget target,
                                  size_t history, const bool *chosen)
{
    GArray *points = g_array_new(false, false, sizeof(PredictionPoint));
    for (uint32_t sequence = 0; sequence < dataset->sessions->len; sequence++) {
        if ((chosen && !chosen[sequence]) ||
            (target == TARGET_INTENT && action_sequence_at(dataset, sequence)->task == NO_STRING))
            continue;
        for (PredictionPoint point = {sequence, (uint32_t)history};
             point.at < sequence_length(dataset->sequences, sequence); point.at++)
            g_array_append_val(points, point);
    }
    return points;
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

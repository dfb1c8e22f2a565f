#include "prediction/trails.h"

#include "lexicon/chords.h"
#include "signal/gaze_features.h"

enum { LEAD_US = 100000, WINDOW_US = 1000000 };

#define EARLIEST_DATE_US                                                                           \
    100000000000000 /* 1973: a smaller start is counted from something else                        \
                     */

static Trails *trails_empty(const Names *actions)
{
    Trails *trails = g_new(Trails, 1);
    *trails = (Trails){names_new(), names_new(), names_new(),
                       g_array_new(false, false, sizeof(Trail)), .sequences = sequences_new(0)};
    for (size_t i = 0; actions && i < actions->count; i++)
        names_add(trails->actions, actions->items[i]);
    return trails;
}

Trails *trails_new(const Names *actions)
{
    Trails *trails = trails_empty(actions);
    names_add(trails->people, "");
    return trails;
}

void trails_free(Trails *trails)
{
    names_free(trails->actions);
    names_free(trails->tasks);
    names_free(trails->people);
    g_array_unref(trails->all);
    sequences_free(trails->sequences);
    trails_forget_gaze(trails);
    g_free(trails);
}

void trails_forget_gaze(Trails *trails)
{
    dense_clear(&trails->gaze);
    dense_clear(&trails->basic_gaze);
    g_clear_pointer(&trails->overrun, g_free);
    g_clear_pointer(&trails->waited_ms, g_free);
}

size_t trails_people_seen(const Trails *trails, Aim aim)
{
    size_t people = 0;
    for (size_t i = 0, last = SIZE_MAX; i < trails->all->len; i++) {
        const Trail *trail = trail_at(trails, i);
        if (trail_has_gaze(trails, i) && sequence_length(trails->sequences, i) > HISTORY &&
            (aim == AIM_NEXT || trail->task != NO_NAME)) {
            people += trail->person != last;
            last = trail->person;
        }
    }
    return people;
}

void trails_begin(Trails *trails)
{
    g_array_append_vals(trails->all, &(Trail){NULL, 0, NO_NAME, false}, 1);
    sequences_add(trails->sequences, 0);
}

void trails_append(Trails *trails, const char *action)
{
    sequences_extend(trails->sequences, names_add(trails->actions, action));
}

typedef struct {
    const Session *session;
    int64_t start_us; /* 0 unless all its participant's are dates */
} Start;

static int compare_starts(const void *first, const void *second)
{
    const Start *a = first;
    const Start *b = second;
    int order = strcmp(a->session->participant, b->session->participant);
    return order                        ? order
           : a->start_us != b->start_us ? ORDER(a->start_us, b->start_us)
                                        : ORDER(a->session->id, b->session->id);
}

/* A participant's sessions are in order of date, or else as they were imported. */
static GArray *order_sessions(const Study *study, Modality modality)
{
    GArray *starts = g_array_new(false, false, sizeof(Start));
    g_autoptr(Names) undated = names_new();
    g_auto(Query) query = query_start(study->workspace, "sessions.starts", NO_VALUES);
    while (query_next(&query)) {
        Start start = {selection_find(study->selection, query_int(&query, 0)),
                       query_int(&query, 1)};
        if (!start.session || !session_speaks(start.session, modality))
            continue;
        g_array_append_val(starts, start);
        if (start.start_us < EARLIEST_DATE_US)
            names_add(undated, start.session->participant);
    }
    for (size_t i = 0; i < starts->len; i++)
        if (names_find(undated, g_array_index(starts, Start, i).session->participant) != NO_NAME)
            g_array_index(starts, Start, i).start_us = 0;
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
    Trails *trails;
    const Timeline *timeline;
    const Spelling *spelling;
    size_t first_row;
    double px_per_degree;
    bool centred;
} Looking;

/* Every window is as long as any other, so none tells how long it is until the next action. */
static void read_window(size_t at, void *data)
{
    const Looking *looking = data;
    const Event *events = looking->timeline->events;
    const Spelling *spelling = looking->spelling;
    int64_t next = at < spelling->count ? events[spelling->events[at]].time_us : NO_TIME;
    int64_t anchor = looking->centred
                         ? (at > 0 ? events[spelling->events[at - 1]].time_us : NO_TIME)
                     : at < spelling->count ? next
                                            : events[looking->timeline->count - 1].time_us;
    if (anchor == NO_TIME)
        return;
    int64_t end = anchor + (looking->centred ? WINDOW_US / 2 : at < spelling->count ? -LEAD_US : 0);
    size_t first = first_after(looking->timeline, end - WINDOW_US);
    size_t count = first_after(looking->timeline, end) - first;
    size_t row = looking->first_row + at;
    gaze_features(events + first, count, looking->px_per_degree,
                  dense_row(looking->trails->gaze, row));
    basic_gaze_features(events + first, count, looking->px_per_degree,
                        dense_row(looking->trails->basic_gaze, row));
    looking->trails->overrun[row] = next <= end;
    looking->trails->waited_ms[row] =
        at > 0 ? (float)(end - events[spelling->events[at - 1]].time_us) / 1000 : INFINITY;
}

static void add_trail(const Study *study, const TrailReading *reading, const Session *session,
                      Trails *trails)
{
    g_autoptr(Timeline) timeline = session_timeline(study->workspace, session);
    if (reading->stop && reading->stop->id == session->id)
        timeline->count = MIN(timeline->count, reading->stop_step);
    g_autoptr(Spelling) spelling = reading->modality == MODALITY_KEYBOARD
                                       ? keystrokes_spell(timeline)
                                       : atoms_spell(timeline, MODALITY_ACTIONS, (Frame){0});
    Trail trail = {session, names_add(trails->people, session->participant),
                   session->task ? names_add(trails->tasks, session->task) : NO_NAME, false};
    for (size_t i = 0; i < timeline->count && !trail.has_gaze; i++) {
        const Event *event = &timeline->events[i];
        trail.has_gaze = event->kind == EVENT_GAZE && event->time_us != NO_TIME &&
                         !gaze_is_lost(event->x, event->y, (Frame){0});
    }
    g_array_append_val(trails->all, trail);
    Symbol *symbols = sequences_add(trails->sequences, spelling->count);
    for (size_t i = 0; i < spelling->count; i++)
        symbols[i] = names_add(trails->actions, spelling->names->items[spelling->symbols[i]]);
    if (!trails->gaze.cells || !trail.has_gaze)
        return;
    Looking looking = {trails,
                       timeline,
                       spelling,
                       point_row(trails, (Point){trails->all->len - 1, 0}),
                       reading->px_per_degree[session - study->selection->sessions],
                       reading->centred};
    job_parallel(study->job, spelling->count + 1, read_window, &looking, NULL);
}

static void number_in_order(Trails *trails)
{
    g_autofree uint32_t *actions = names_sort(trails->actions);
    g_autofree uint32_t *tasks = names_sort(trails->tasks);
    for (size_t i = 0; i < sequences_total(trails->sequences); i++)
        trails->sequences->symbols[i] = actions[trails->sequences->symbols[i]];
    for (size_t i = 0; i < trails->all->len; i++) {
        Trail *trail = &g_array_index(trails->all, Trail, i);
        trail->task = trail->task == NO_NAME ? NO_NAME : tasks[trail->task];
    }
}

Trails *trails_read(const Study *study, const TrailReading *reading, GError **error)
{
    g_autoptr(Trails) trails = trails_empty(reading->actions);
    g_autoptr(GArray) starts = order_sessions(study, reading->modality);
    size_t points = 0;
    bool has_gaze = false;
    for (size_t i = 0; i < starts->len; i++) {
        const Session *session = g_array_index(starts, Start, i).session;
        points += 1 + session->counts[reading->modality == MODALITY_KEYBOARD ? CHANNEL_KEYS
                                                                             : CHANNEL_ACTIONS];
        has_gaze |= reading->px_per_degree && session->counts[CHANNEL_GAZE] > 0 &&
                    !isnan(session->duration_ms);
    }
    if (has_gaze) {
        trails->gaze = dense_new(points, GAZE_FEATURES);
        trails->basic_gaze = dense_new(points, BASIC_GAZE_FEATURES);
        trails->overrun = g_new0(bool, points + 1);
        trails->waited_ms = g_new0(float, points + 1);
    }
    job_stage(study->job, starts->len, "reading actions%s", has_gaze ? " and gaze" : "");
    for (size_t i = 0; i < starts->len && !job_cancelled(study->job);
         i++, job_advance(study->job, 1)) {
        const Session *session = g_array_index(starts, Start, i).session;
        add_trail(study, reading, session, trails);
        if (reading->stop && reading->stop->id == session->id)
            break;
    }
    if (!reading->actions)
        number_in_order(trails);
    return job_check(study->job, error) && workspace_check(study->workspace, error)
               ? g_steal_pointer(&trails)
               : NULL;
}

GArray *trails_points(const Trails *trails, Aim aim, size_t history, const bool *chosen)
{
    GArray *points = g_array_new(false, false, sizeof(Point));
    for (uint32_t trail = 0; trail < trails->all->len; trail++) {
        if ((chosen && !chosen[trail]) ||
            (aim == AIM_INTENT && trail_at(trails, trail)->task == NO_NAME))
            continue;
        for (Point point = {trail, (uint32_t)history};
             point.at < sequence_length(trails->sequences, trail); point.at++)
            g_array_append_val(points, point);
    }
    return points;
}

GArray *points_thin(GArray *points, size_t most)
{
    if (points->len <= most)
        return points;
    for (size_t i = 0; i < most; i++)
        g_array_index(points, Point, i) = g_array_index(points, Point, i * points->len / most);
    return g_array_set_size(points, (unsigned)most);
}

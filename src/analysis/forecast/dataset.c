#include "analysis/forecast/dataset.h"

#include "text/summary.h"

/* A trace's actions on elements, without those that only draft the next. */
typedef struct {
    const Timeline *timeline;
    GArray *actions; /* of Event */
    GArray *places;  /* of size_t: where each is in the timeline */
} Walk;

static void walk_free(void *data)
{
    Walk *walk = data;
    g_array_unref(walk->actions);
    g_array_unref(walk->places);
    g_free(walk);
}

typedef struct {
    const Study *study;
    NextElementConfig how;
    NextElementDataset *crossroads;
    GHashTable *walks;   /* by the session's id */
    GHashTable *atlases; /* by interface */
} Survey;

static const Walk *walk_of(const Survey *survey, const Session *session)
{
    Walk *walk = g_hash_table_lookup(survey->walks, &session->id);
    if (walk || session->counts[CHANNEL_ACTIONS] == 0)
        return walk;
    g_autoptr(Timeline) timeline = session_timeline(survey->study->workspace, session);
    if (!timeline_is_trace(timeline))
        return NULL;
    walk = g_new(Walk, 1);
    *walk = (Walk){timeline, g_array_sized_new(false, false, sizeof(Event), 1),
                   g_array_new(false, false, sizeof(size_t))};
    for (size_t i = 0; i < timeline->count; i++) {
        const Event *event = &timeline->events[i];
        size_t seen = i < survey->how.step && selection_find(survey->study->selection, session->id)
                          ? MIN(survey->how.step, timeline->count)
                          : timeline->count;
        if (event_has_element(event) && !key_is_printable(event->name) &&
            !action_is_partial_input(timeline->events, seen, i)) {
            g_array_append_vals(walk->actions, event, 1);
            g_array_append_val(walk->places, i);
        }
    }
    g_ptr_array_add(survey->crossroads->timelines, g_steal_pointer(&timeline));
    g_hash_table_insert(survey->walks, (void *)&session->id, walk);
    return walk;
}

static char *interface_of(const Session *session)
{
    return session->interface ? (char *)session->interface : "";
}

static void count_walk(TransitionModel *model, const Walk *walk, int sign)
{
    transition_model_count(model, &g_array_index(walk->actions, Event, 0), walk->actions->len,
                           sign);
}

/* NULL if the log has none. `chosen` becomes the place of the one that was acted on. */
static GArray *page_of(const Survey *survey, const Session *session, size_t action, size_t *chosen)
{
    g_auto(Query) query = query_start(survey->study->workspace, "page.get",
                                      VALUES(value_int(session->id), value_count(action + 1)));
    if (!query_next(&query))
        return NULL;
    *chosen = (size_t)query_int(&query, 1) - 1;
    GArray *page = g_array_new(false, false, sizeof(CandidateElement));
    g_auto(GStrv) cells = g_strsplit_set(query_text(&query, 0), "\t\n", -1);
    for (char **cell = cells; cell[0] && cell[1]; cell += 2)
        g_array_append_vals(
            page,
            &(CandidateElement){
                .role = g_string_chunk_insert_const(survey->crossroads->strings, cell[0]),
                .label = g_string_chunk_insert_const(survey->crossroads->strings, cell[1]),
                .page_position = page->len},
            1);
    return page;
}

static size_t find_truth(const GArray *ranked, const Event *next, bool on_page, size_t chosen)
{
    for (size_t i = 0; next && i < ranked->len; i++) {
        const CandidateElement *candidate = &g_array_index(ranked, CandidateElement, i);
        if (on_page ? candidate->page_position == chosen : candidate_is(candidate, next))
            return i;
    }
    return NO_CANDIDATE;
}

/* After the walk's first `count` actions. */
static void add_crossing(const Survey *survey, const Session *session, const Walk *walk,
                         size_t count)
{
    const TransitionModel *model = g_hash_table_lookup(survey->atlases, interface_of(session));
    const Event *actions = &g_array_index(walk->actions, Event, 0);
    const Event *events = walk->timeline->events;
    const Event *next =
        count < walk->actions->len ? events + g_array_index(walk->places, size_t, count) : NULL;
    size_t ordinal = 0;
    for (const Event *event = events; next && event < next; event++)
        ordinal += event->kind == EVENT_ACTION;
    size_t chosen = NO_CANDIDATE;
    g_autoptr(GArray) page = next ? page_of(survey, session, ordinal, &chosen) : NULL;
    g_autoptr(GArray) ranked = transition_model_rank(model, actions, count, page);
    g_autoptr(GArray) baseline = transition_model_rank_baseline(model, actions, count, page);
    size_t truth = find_truth(ranked, next, page != NULL, chosen);
    NextElementExample point = {
        .session = session,
        .timeline = walk->timeline,
        .history = {walk->timeline->events, g_array_index(walk->places, size_t, count - 1) + 1,
                    NULL},
        .next = next,
        .candidates = g_array_sized_new(false, false, sizeof(CandidateElement), 1),
        .truth = truth < survey->how.candidates ? truth : NO_CANDIDATE,
        .was_known = truth != NO_CANDIDATE,
        .baseline_is_right = find_truth(baseline, next, page != NULL, chosen) == 0,
        .baseline_operation = baseline->len ? g_array_index(baseline, CandidateElement, 0).operation
                                            : OPERATION_CLICK};
    g_array_append_vals(point.candidates, ranked->data,
                        (unsigned)MIN(ranked->len, survey->how.candidates));
    g_array_append_val(survey->crossroads->examples, point);
}

static void survey_session(const Survey *survey, const Session *session)
{
    const Walk *walk = walk_of(survey, session);
    if (!walk)
        return;
    TransitionModel *model = g_hash_table_lookup(survey->atlases, interface_of(session));
    bool is_known = selection_find(survey->how.known, session->id) != NULL;
    if (is_known)
        count_walk(model, walk, -1);
    size_t reached = 0;
    while (reached < walk->places->len &&
           g_array_index(walk->places, size_t, reached) < survey->how.step)
        reached++;
    if (reached > 0)
        add_crossing(survey, session, walk, reached);
    for (size_t count = MIN_HISTORY;
         !survey->how.step && count < walk->actions->len && !job_cancelled(survey->study->job);
         count++)
        add_crossing(survey, session, walk, count);
    if (is_known)
        count_walk(model, walk, 1);
}

static void crossing_clear(void *point)
{
    g_array_unref(((NextElementExample *)point)->candidates);
    g_free(((NextElementExample *)point)->summary);
}

NextElementDataset *next_elements_read(const Study *study, NextElementConfig how, GError **error)
{
    g_autoptr(NextElementDataset) points = g_new(NextElementDataset, 1);
    *points = (NextElementDataset){g_array_sized_new(false, false, sizeof(NextElementExample), 1),
                                   g_ptr_array_new_with_free_func((GDestroyNotify)timeline_free),
                                   g_string_chunk_new(4096)};
    g_array_set_clear_func(points->examples, crossing_clear);
    g_autoptr(GHashTable) walks =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, walk_free);
    g_autoptr(GHashTable) atlases =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)transition_model_free);
    Survey survey = {study, how, points, walks, atlases};
    const Selection *selection = study->selection;
    job_begin_stage(study->job, how.known->count + selection->count, "ranking candidates");
    for (size_t i = 0; i < selection->count; i++)
        if (!g_hash_table_contains(atlases, interface_of(&selection->sessions[i])))
            g_hash_table_insert(atlases, interface_of(&selection->sessions[i]),
                                transition_model_new());
    for (size_t i = 0; i < how.known->count && !job_cancelled(study->job);
         i++, job_advance(study->job, 1)) {
        TransitionModel *model =
            g_hash_table_lookup(atlases, interface_of(&how.known->sessions[i]));
        const Walk *walk = model ? walk_of(&survey, &how.known->sessions[i]) : NULL;
        if (walk)
            count_walk(model, walk, 1);
    }
    for (size_t i = 0; i < selection->count && !job_cancelled(study->job);
         i++, job_advance(study->job, 1))
        survey_session(&survey, &selection->sessions[i]);
    return job_check(study->job, error) ? g_steal_pointer(&points) : NULL;
}

void next_elements_free(NextElementDataset *points)
{
    g_array_unref(points->examples);
    g_ptr_array_unref(points->timelines);
    g_string_chunk_free(points->strings);
    g_free(points);
}

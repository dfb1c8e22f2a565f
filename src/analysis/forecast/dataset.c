#include "analysis/forecast/dataset.h"

#include "text/summary.h"

/* A session's actions on elements, without single keystrokes and partial input. */
typedef struct {
    const Timeline *timeline;
    GArray *actions;   /* of Event */
    GArray *positions; /* of size_t: the index of each action in the timeline */
} ElementTrace;

static void trace_free(void *data)
{
    ElementTrace *trace = data;
    g_array_unref(trace->actions);
    g_array_unref(trace->positions);
    g_free(trace);
}

typedef struct {
    const Study *study;
    NextElementConfig config;
    NextElementDataset *dataset;
    GHashTable *traces; /* session id -> ElementTrace */
    GHashTable *models; /* interface -> TransitionModel */
} DatasetBuilder;

/* The cached trace of a session, or NULL if the session has none. */
static const ElementTrace *trace_of(const DatasetBuilder *builder, const Session *session)
{
    ElementTrace *trace = g_hash_table_lookup(builder->traces, &session->id);
    if (trace || session->counts[CHANNEL_ACTIONS] == 0)
        return trace;
    g_autoptr(Timeline) timeline = session_timeline(builder->study->workspace, session);
    if (!timeline_is_trace(timeline))
        return NULL;
    trace = g_new(ElementTrace, 1);
    *trace = (ElementTrace){timeline, g_array_sized_new(false, false, sizeof(Event), 1),
                            g_array_new(false, false, sizeof(size_t))};
    for (size_t i = 0; i < timeline->count; i++) {
        const Event *event = &timeline->events[i];
        /* Events after the step being forecast must not decide what counts as partial input. */
        size_t seen =
            i < builder->config.step && selection_find(builder->study->selection, session->id)
                ? MIN(builder->config.step, timeline->count)
                : timeline->count;
        if (event_has_element(event) && !key_is_printable(event->name) &&
            !action_is_partial_input(timeline->events, seen, i)) {
            g_array_append_vals(trace->actions, event, 1);
            g_array_append_val(trace->positions, i);
        }
    }
    g_ptr_array_add(builder->dataset->timelines, g_steal_pointer(&timeline));
    g_hash_table_insert(builder->traces, (void *)&session->id, trace);
    return trace;
}

static char *interface_of(const Session *session)
{
    return session->interface ? (char *)session->interface : "";
}

static void count_trace(TransitionModel *model, const ElementTrace *trace, int sign)
{
    transition_model_count(model, &g_array_index(trace->actions, Event, 0), trace->actions->len,
                           sign);
}

/* The elements of the page on which action number `action` (from 0) was done: an array of
 * CandidateElement, or NULL if the log has no page. Sets `chosen` to the one that was acted on. */
static GArray *load_page(const DatasetBuilder *builder, const Session *session, size_t action,
                         size_t *chosen)
{
    size_t line = 0;
    g_autofree char *text = session_page(builder->study->workspace, session->id, action + 1, &line);
    if (!text)
        return NULL;
    *chosen = line > 0 ? line - 1 : NO_CANDIDATE;
    GStringChunk *strings = builder->dataset->strings;
    GArray *page = g_array_new(false, false, sizeof(CandidateElement));
    g_auto(GStrv) cells = g_strsplit_set(text, "\t\n", -1);
    for (char **cell = cells; cell[0] && cell[1]; cell += 2) {
        CandidateElement element = {.role = g_string_chunk_insert_const(strings, cell[0]),
                                    .label = g_string_chunk_insert_const(strings, cell[1]),
                                    .page_position = page->len};
        g_array_append_val(page, element);
    }
    return page;
}

/* The rank of the true next element among the candidates, or NO_CANDIDATE. */
static size_t find_truth(const GArray *ranked, const Event *next, bool on_page, size_t chosen)
{
    for (size_t i = 0; next && i < ranked->len; i++) {
        const CandidateElement *candidate = &g_array_index(ranked, CandidateElement, i);
        if (on_page ? candidate->page_position == chosen : candidate_is(candidate, next))
            return i;
    }
    return NO_CANDIDATE;
}

/* Adds the example whose history is the trace's first `count` actions. */
static void add_example(const DatasetBuilder *builder, const Session *session,
                        const ElementTrace *trace, size_t count)
{
    const TransitionModel *model = g_hash_table_lookup(builder->models, interface_of(session));
    const Event *actions = &g_array_index(trace->actions, Event, 0);
    const Event *events = trace->timeline->events;
    const Event *next = count < trace->actions->len
                            ? events + g_array_index(trace->positions, size_t, count)
                            : NULL;
    size_t ordinal = 0;
    for (const Event *event = events; next && event < next; event++)
        ordinal += event->kind == EVENT_ACTION;
    size_t chosen = NO_CANDIDATE;
    g_autoptr(GArray) page = next ? load_page(builder, session, ordinal, &chosen) : NULL;
    g_autoptr(GArray) ranked = transition_model_rank(model, actions, count, page);
    g_autoptr(GArray) baseline = transition_model_rank_baseline(model, actions, count, page);
    size_t truth = find_truth(ranked, next, page != NULL, chosen);
    NextElementExample example = {
        .session = session,
        .timeline = trace->timeline,
        .history = {trace->timeline->events, g_array_index(trace->positions, size_t, count - 1) + 1,
                    NULL},
        .next = next,
        .candidates = g_array_sized_new(false, false, sizeof(CandidateElement), 1),
        .truth = truth < builder->config.candidates ? truth : NO_CANDIDATE,
        .was_known = truth != NO_CANDIDATE,
        .baseline_is_right = find_truth(baseline, next, page != NULL, chosen) == 0,
        .baseline_operation = baseline->len ? g_array_index(baseline, CandidateElement, 0).operation
                                            : OPERATION_CLICK};
    g_array_append_vals(example.candidates, ranked->data,
                        (unsigned)MIN(ranked->len, builder->config.candidates));
    g_array_append_val(builder->dataset->examples, example);
}

/* Adds a session's examples, leave-one-out: its own counts are taken out of the model
 * meanwhile. */
static void add_session(const DatasetBuilder *builder, const Session *session)
{
    const ElementTrace *trace = trace_of(builder, session);
    if (!trace)
        return;
    TransitionModel *model = g_hash_table_lookup(builder->models, interface_of(session));
    bool is_known = selection_find(builder->config.known, session->id) != NULL;
    if (is_known)
        count_trace(model, trace, -1);
    size_t reached = 0;
    while (reached < trace->positions->len &&
           g_array_index(trace->positions, size_t, reached) < builder->config.step)
        reached++;
    if (reached > 0)
        add_example(builder, session, trace, reached);
    for (size_t count = MIN_HISTORY; !builder->config.step && count < trace->actions->len &&
                                     !job_cancelled(builder->study->job);
         count++)
        add_example(builder, session, trace, count);
    if (is_known)
        count_trace(model, trace, 1);
}

static void example_clear(void *example)
{
    g_array_unref(((NextElementExample *)example)->candidates);
    g_free(((NextElementExample *)example)->summary);
}

NextElementDataset *next_elements_read(const Study *study, NextElementConfig config, GError **error)
{
    g_autoptr(NextElementDataset) dataset = g_new(NextElementDataset, 1);
    *dataset = (NextElementDataset){g_array_sized_new(false, false, sizeof(NextElementExample), 1),
                                    g_ptr_array_new_with_free_func((GDestroyNotify)timeline_free),
                                    g_string_chunk_new(4096)};
    g_array_set_clear_func(dataset->examples, example_clear);
    g_autoptr(GHashTable) traces =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, trace_free);
    g_autoptr(GHashTable) models =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)transition_model_free);
    DatasetBuilder builder = {study, config, dataset, traces, models};
    const Selection *selection = study->selection;
    job_begin_stage(study->job, config.known->count + selection->count, "ranking candidates");
    for (size_t i = 0; i < selection->count; i++)
        if (!g_hash_table_contains(models, interface_of(&selection->sessions[i])))
            g_hash_table_insert(models, interface_of(&selection->sessions[i]),
                                transition_model_new());
    for (size_t i = 0; i < config.known->count && !job_cancelled(study->job);
         i++, job_advance(study->job, 1)) {
        TransitionModel *model =
            g_hash_table_lookup(models, interface_of(&config.known->sessions[i]));
        const ElementTrace *trace = model ? trace_of(&builder, &config.known->sessions[i]) : NULL;
        if (trace)
            count_trace(model, trace, 1);
    }
    for (size_t i = 0; i < selection->count && !job_cancelled(study->job);
         i++, job_advance(study->job, 1))
        add_session(&builder, &selection->sessions[i]);
    return job_check(study->job, error) ? g_steal_pointer(&dataset) : NULL;
}

void next_elements_free(NextElementDataset *dataset)
{
    g_array_unref(dataset->examples);
    g_ptr_array_unref(dataset->timelines);
    g_string_chunk_free(dataset->strings);
    g_free(dataset);
}

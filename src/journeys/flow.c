#include "journeys/flow.h"

#include "data/value.h"
#include "journeys/durations.h"
#include "util/intern_table.h"

enum { STEP_STARTS = 1, STEP_ENDS = 2 };

typedef struct {
    const ActionLog *log;
    GArray *edges;
    InternTable *numbers; /* of the edges, by their two actions */
    GPtrArray *last_seen; /* by edge: the last variant that had it */
    size_t *exits;        /* by action, with the start last */
    Durations *durations;
} FlowGraph;

static uint32_t action_at(const ActionLog *log, const Variant *variant, uint32_t position)
{
    return position > 0 && position <= variant->length
               ? variant_step(log, variant, position)->action
               : NO_ACTION;
}

static FlowEdge *add_edge(FlowGraph *graph, VariantSessions sessions, uint32_t from, uint32_t to)
{
    uint32_t ends[2] = {action_at(graph->log, sessions.variant, from),
                        action_at(graph->log, sessions.variant, to)};
    uint32_t number = intern_table_add(graph->numbers, ends, sizeof ends);
    if (number == graph->edges->len) {
        g_array_append_vals(graph->edges, &(FlowEdge){.from = ends[0], .to = ends[1]}, 1);
        g_ptr_array_add(graph->last_seen, NULL);
    }
    FlowEdge *edge = &g_array_index(graph->edges, FlowEdge, number);
    edge->count += sessions.count;
    edge->sessions += graph->last_seen->pdata[number] != sessions.variant ? sessions.count : 0;
    graph->last_seen->pdata[number] = (void *)sessions.variant;
    if (ends[0] != NO_ACTION && ends[1] != NO_ACTION)
        durations_add(graph->durations, number, sessions, from, to);
    return edge;
}

/* `steps` has STEP_STARTS and STEP_ENDS by position, or is NULL to take every edge. */
static void add_variant(FlowGraph *graph, VariantSessions sessions, const uint8_t *steps)
{
    uint32_t end = sessions.variant->length + 1;
    bool enters = false;
    bool leaves = false;
    for (uint32_t to = 1, from = 0; to <= end; to++) {
        enters |= steps && steps[to] & STEP_STARTS;
        leaves |= steps && steps[to - 1] & STEP_ENDS;
        if (to < end ? action_at(graph->log, sessions.variant, to) == NO_ACTION : from == 0)
            continue;
        graph
            ->exits[MIN(action_at(graph->log, sessions.variant, from), graph->log->action_count)] +=
            sessions.count;
        if (!steps || enters || leaves) {
            FlowEdge *edge = add_edge(graph, sessions, from, to);
            edge->enters |= enters;
            edge->leaves |= leaves;
        }
        enters = leaves = false;
        from = to;
    }
}

static int compare_edges(const void *a, const void *b)
{
    return ORDER(((const FlowEdge *)b)->count, ((const FlowEdge *)a)->count);
}

GArray *flow_count(const Segment *segment, const BoundTerm *step, Job *job)
{
    const ActionLog *log = segment->log;
    g_autoptr(InternTable) numbers = intern_table_new();
    g_autoptr(GPtrArray) last_seen = g_ptr_array_new();
    g_autofree size_t *exits = g_new0(size_t, log->action_count + 1);
    g_autoptr(Durations) durations = durations_new();
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(StepSpan));
    FlowGraph graph = {
        log, g_array_new(false, false, sizeof(FlowEdge)), numbers, last_seen, exits, durations};
    for (size_t i = 0; i < segment->variant_count && !job_cancelled(job); i++) {
        const Variant *variant = segment->variants[i].variant;
        g_autofree uint8_t *steps = step ? g_new0(uint8_t, variant->length + 2) : NULL;
        if (steps)
            term_find(step, log, variant, spans);
        for (size_t k = 0; steps && k < spans->len; k++) {
            steps[g_array_index(spans, StepSpan, k).first] |= STEP_STARTS;
            steps[g_array_index(spans, StepSpan, k).last] |= STEP_ENDS;
        }
        add_variant(&graph, segment->variants[i], steps);
    }
    g_autofree double *medians = durations_medians(durations, graph.edges->len, job);
    for (size_t i = 0; i < graph.edges->len; i++) {
        FlowEdge *edge = &g_array_index(graph.edges, FlowEdge, i);
        edge->median_ms = medians[i];
        edge->exits = exits[MIN(edge->from, log->action_count)];
    }
    g_array_sort(graph.edges, compare_edges);
    return graph.edges;
}

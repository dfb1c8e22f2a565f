#include "question/precedence.h"

#define NO_NODE SIZE_MAX

typedef struct {
    PrecedenceGraph graph;
    size_t count;  /* of the question's own parts, which are the first nodes */
    size_t head;   /* the last part of a main clause */
    size_t latest; /* the step that "then" goes on from */
} Builder;

static Part *node_at(const Builder *builder, size_t node)
{
    return graph_node(&builder->graph, node);
}

static size_t add_node(Builder *builder, Step step, CueSet cues)
{
    Part part = {.cues = cues, .repeats = AT_LEAST_ONCE, .step = step};
    return g_array_append_val(builder->graph.nodes, part)->len - 1;
}

static size_t add_start(Builder *builder)
{
    return add_node(builder, (Step){.text = "^"}, 0);
}

static size_t add_end(Builder *builder)
{
    return add_node(builder, (Step){.text = "$"}, 0);
}

/* The edge takes the time and the "directly" of `owner`, which then has them no more. */
static void add_edge(Builder *builder, size_t from, size_t to, size_t owner)
{
    Precedence edge = {from, .to = to};
    if (owner != NO_NODE) {
        Part *part = node_at(builder, owner);
        edge.direct = (part->cues & CUE(DIRECTLY)) != 0;
        edge.time = part->time;
        part->cues &= ~CUE(DIRECTLY);
        part->time = (TimeBound){0};
    }
    g_array_append_val(builder->graph.edges, edge);
}

static Precedence *last_edge(const Builder *builder)
{
    return graph_edge(&builder->graph, builder->graph.edges->len - 1);
}

bool graph_node_is_ordered(const PrecedenceGraph *graph, size_t node)
{
    for (size_t i = 0; i < graph->edges->len; i++)
        if (graph_edge(graph, i)->from == node || graph_edge(graph, i)->to == node)
            return true;
    return false;
}

/* "B only after A" and "no B until A": there is a B, and none before that A. */
static void add_only_after(Builder *builder, size_t later, size_t earlier)
{
    node_at(builder, later)->cues &= ~(CUE(NOT) | CUE(NEVER) | CUE(ONLY));
    node_at(builder, earlier)->cues &= ~CUE(ONLY);
    add_edge(builder, add_node(builder, node_at(builder, later)->step, CUE(NOT)), earlier, NO_NODE);
    add_edge(builder, earlier, later, earlier);
}

/* Relates `node`, which follows a connective such as "before", to the step that it is said of. */
static void relate(Builder *builder, size_t subject, size_t node)
{
    CueKind connective = node_at(builder, node)->connective;
    CueSet cues = node_at(builder, node)->cues | node_at(builder, subject)->cues;
    bool is_after = connective == CUE_AFTER || connective == CUE_PRECEDED;
    if ((connective == CUE_AFTER && cues & CUE(ONLY)) ||
        (connective == CUE_UNTIL && part_is_absent(node_at(builder, subject))))
        add_only_after(builder, subject, node);
    else
        add_edge(builder, is_after ? node : subject, is_after ? subject : node, node);
    if (!is_after && (connective == CUE_FOLLOWED || !part_is_absent(node_at(builder, node))))
        builder->latest = node;
}

/* Whether the part and the one before it are "both A and B", or "A and B" with one verb. */
static bool is_paired(const Builder *builder, size_t node)
{
    const Part *part = node_at(builder, node);
    return node > 0 && part->connective == CUE_AND && !part_is_absent(part) &&
           (part[-1].cues & CUE(BOTH) ||
            (part->shares_verb && part[-1].connective <= CUE_COMMA && !part_is_absent(part - 1) &&
             !(part->cues & (CUE(LATER) | CUE(EARLIER)))));
}

/* "A and B before C" says it of A too. */
static void relate_all(Builder *builder, size_t subject, size_t node)
{
    Part relation = *node_at(builder, node);
    if (is_paired(builder, subject)) {
        relate(builder, subject - 1, node);
        *node_at(builder, node) = relation;
    }
    relate(builder, subject, node);
    if (node + 1 < builder->count && relation.cues & CUE(BOTH) && is_paired(builder, node + 1)) {
        Part *second = node_at(builder, node + 1); /* "before both A and B" */
        second->connective = relation.connective;
        second->after_conjunction = true;
        second->time = relation.time;
    }
}

/* Puts the node between the two steps that were last put in order, or between two repeats. */
static void put_in_between(Builder *builder, size_t node)
{
    size_t previous = builder->latest;
    if (builder->graph.edges->len == 0) {
        if (node_at(builder, previous)->repeats.least == 2 ||
            node_at(builder, previous)->cues & CUE(AGAIN)) {
            node_at(builder, previous)->repeats.least = 1;
            node_at(builder, previous)->cues &= ~CUE(AGAIN);
            add_edge(builder, add_node(builder, node_at(builder, previous)->step, 0), previous,
                     previous);
        } else if (previous > 0) {
            add_edge(builder, previous - 1, previous, NO_NODE);
        } else {
            node_at(builder, node)->cues |= CUE(UNSUPPORTED);
            return;
        }
    }
    size_t later = last_edge(builder)->to;
    last_edge(builder)->to = node;
    last_edge(builder)->direct = false;
    add_edge(builder, node, later, NO_NODE);
}

/* "between A and B", where `first` is A. Returns the last part that this uses. */
static size_t add_between(Builder *builder, size_t first)
{
    bool has_second =
        first + 1 < builder->count && (node_at(builder, first + 1)->connective == CUE_AND ||
                                       node_at(builder, first + 1)->connective == CUE_FOLLOWED);
    size_t last = first + has_second;
    size_t second = has_second ? last : add_node(builder, node_at(builder, first)->step, 0);
    node_at(builder, first)->repeats = AT_LEAST_ONCE;
    add_edge(builder, first, second, *node_at(builder, second)->time.text ? second : first);
    builder->latest = second;
    if (builder->head != NO_NODE)
        put_in_between(builder, builder->head);
    else if (last + 1 < builder->count)
        put_in_between(builder, ++last);
    builder->head = builder->head == NO_NODE ? second : builder->head;
    return last;
}

static bool is_repeated(const Part *part)
{
    return part->repeats.least > 1 || part->cues & (CUE(AGAIN) | CUE(IN_A_ROW));
}

/* Whether the part's time is about the connective after it: "took an hour to pay after A". */
static bool time_is_for_next(const Builder *builder, size_t node)
{
    return node + 1 < builder->count && node_at(builder, node + 1)->connective >= CUE_THEN &&
           !node_at(builder, node + 1)->after_conjunction &&
           !*node_at(builder, node + 1)->time.text &&
           (node_at(builder, node + 1)->connective != CUE_THEN) &&
           !is_repeated(node_at(builder, node));
}

/* A part that starts a main clause, after "and", "but", "then" or nothing. */
static void add_clause(Builder *builder, size_t node, bool in_order)
{
    Part *part = node_at(builder, node);
    bool is_said_of_next = node + 1 < builder->count && part[1].connective > CUE_FOLLOWED &&
                           !part[1].after_conjunction;
    if (time_is_for_next(builder, node)) {
        part[1].time = part->time;
        part->time = (TimeBound){0};
    }
    bool starts_route = node + 1 < builder->count && part[1].connective == CUE_FOLLOWED;
    if ((is_said_of_next || starts_route) && part->cues & CUE(DIRECTLY)) {
        part[1].cues |= CUE(DIRECTLY);
        part->cues &= ~CUE(DIRECTLY);
    }
    bool is_absent = part_is_absent(part);
    bool is_then = part->connective == CUE_THEN || in_order ||
                   (node == 1 && part[-1].cues & CUE(FIRST) && !is_absent);
    bool is_later = is_then ||
                    (!is_said_of_next &&
                     part->cues & (CUE(LATER) | CUE(DIRECTLY) | CUE(RETURNS) | CUE(AGAIN)) &&
                     (part->connective != CUE_NONE)) ||
                    (*part->time.text && part->repeats.least < 2);
    size_t latest = builder->latest;
    if (latest != NO_NODE && part->cues & CUE(IN_BETWEEN)) {
        put_in_between(builder, node);
        return;
    }
    bool is_earlier = !is_then && !is_said_of_next && part->cues & (CUE(EARLIER) | CUE(FIRST));
    if (latest != NO_NODE && is_earlier)
        add_edge(builder, node,
                 part_is_absent(node_at(builder, builder->head)) ? latest : builder->head, node);
    else if (latest != NO_NODE && is_later)
        add_edge(builder, latest, node, node);
    builder->head = node;
    if (latest == NO_NODE || (!is_earlier && (!is_absent || is_then)))
        builder->latest = node;
}

/* "after A, B": the subject comes after the relation, unless the relation goes on from an earlier
 * one, as in "B after A but before C". */
static bool is_fronted(const Builder *builder, size_t node)
{
    const Part *part = node_at(builder, node);
    return node + 1 < builder->count &&
           (builder->head == NO_NODE ||
            (part->after_conjunction && part[1].connective == CUE_COMMA));
}

static bool has_twin(const Builder *builder, size_t node)
{
    for (size_t i = 0; i < builder->graph.nodes->len; i++)
        if (i != node &&
            g_strcmp0(node_at(builder, i)->step.text, node_at(builder, node)->step.text) == 0)
            return true;
    return false;
}

/* "A and B consecutively" is each part directly after the one before. */
static void resolve_consecutive(Builder *builder)
{
    Part *last = builder->count > 1 ? node_at(builder, builder->count - 1) : NULL;
    if (!last || !(last->cues & CUE(IN_A_ROW)) || last->cues & CUE(REPEATS) ||
        !(last->shares_verb || last->connective == CUE_THEN))
        return;
    last->cues = (last->cues & ~CUE(IN_A_ROW)) | CUE(IN_ORDER);
    for (size_t i = 1; i < builder->count; i++)
        node_at(builder, i)->cues |= CUE(DIRECTLY);
}

static void add_parts(Builder *builder)
{
    bool in_order = false;
    for (size_t i = 0; i < builder->count; i++)
        in_order |= node_at(builder, i)->cues & CUE(IN_ORDER) ||
                    (node_at(builder, i)->cues & CUE(AGAIN) && has_twin(builder, i));
    for (size_t i = 0; i < builder->count; i++) {
        const Part *part = node_at(builder, i);
        if (part->connective == CUE_BETWEEN) {
            i = add_between(builder, i);
        } else if (part->connective <= CUE_THEN) {
            add_clause(builder, i, in_order);
        } else if (is_fronted(builder, i)) {
            builder->head = builder->latest = i + 1;
            relate(builder, i + 1, i);
            if (!*last_edge(builder)->time.text && !is_repeated(node_at(builder, i + 1))) {
                last_edge(builder)->time = node_at(builder, i + 1)->time;
                node_at(builder, i + 1)->time = (TimeBound){0};
            }
            last_edge(builder)->direct |= (node_at(builder, ++i)->cues & CUE(DIRECTLY)) != 0;
        } else if (builder->head == NO_NODE) { /* "nothing before A", "an hour before A" */
            node_at(builder, i)->cues |=
                *part->time.text && part->connective == CUE_BEFORE ? 0 : CUE(UNSUPPORTED);
        } else {
            bool goes_on = part[-1].connective == part->connective && !part->after_conjunction;
            relate_all(builder,
                       goes_on                            ? i - 1
                       : part->connective == CUE_FOLLOWED ? builder->latest
                                                          : builder->head,
                       i);
        }
    }
}

/* "A, then B again" had a B before the A. Without an order, "again" is twice. */
static void resolve_again(Builder *builder, size_t node)
{
    Part part = *node_at(builder, node);
    if (part.repeats.least > 1 || !(part.cues & (CUE(AGAIN) | CUE(RETURNS) | CUE(IN_A_ROW))))
        return;
    size_t earlier = NO_NODE;
    for (size_t i = 0; i < builder->graph.edges->len; i++)
        if (graph_edge(&builder->graph, i)->to == node)
            earlier = graph_edge(&builder->graph, i)->from;
    if (part.cues & CUE(IN_A_ROW) ||
        (earlier == NO_NODE &&
         (part.cues & CUE(AGAIN) || !graph_node_is_ordered(&builder->graph, node))))
        node_at(builder, node)->repeats.least = 2;
    else if (earlier != NO_NODE && part.cues & CUE(AGAIN) && !part_is_absent(&part) &&
             !has_twin(builder, node))
        add_edge(builder, add_node(builder, part.step, 0), earlier, NO_NODE);
}

/* The session's start and end, and a time that has no other step to run from. */
static void add_anchors(Builder *builder, size_t node)
{
    Part part = *node_at(builder, node);
    if (!part.words && !part.step.text && *part.time.text) { /* "longer than an hour" */
        node_at(builder, node)->step.text = "$";
        add_edge(builder, add_start(builder), node, node);
        return;
    }
    bool is_alone = builder->count == 1;
    if (part.cues & CUE(STARTS) ||
        (is_alone && part.cues & (CUE(FIRST) | CUE(DIRECTLY)) && part.repeats.least < 2)) {
        add_edge(builder, add_start(builder), node, NO_NODE);
        last_edge(builder)->direct = true;
    }
    if (part.cues & (CUE(ENDS) | CUE(LEAVES) | CUE(ABANDONS))) {
        add_edge(builder, node, add_end(builder), NO_NODE);
        last_edge(builder)->direct = true;
    }
    if (*part.time.text && part.repeats.least < 2)
        add_edge(builder, add_start(builder), node, node);
}

PrecedenceGraph precedence_graph(const GArray *parts)
{
    Builder builder = {
        {g_array_copy((GArray *)parts), g_array_new(false, false, sizeof(Precedence))},
        parts->len,
        NO_NODE,
        NO_NODE};
    resolve_consecutive(&builder);
    add_parts(&builder);
    for (size_t i = 0; i < builder.count; i++) {
        resolve_again(&builder, i);
        add_anchors(&builder, i);
    }
    return builder.graph;
}

void precedence_graph_clear(PrecedenceGraph *graph)
{
    g_array_unref(graph->nodes);
    g_array_unref(graph->edges);
}

/* The order that a question's parts give: a directed graph whose nodes are the parts, and whose
 * edges go from the earlier step to the later one. */
#pragma once

#include "question/parts.h"

typedef struct {
    size_t from, to; /* indices of nodes */
    bool direct;
    TimeBound time;
} Precedence;

typedef struct {
    GArray *nodes; /* of Part. The session's start and end are nodes with the steps ^ and $. */
    GArray *edges; /* of Precedence */
} PrecedenceGraph;

/* `parts` have been through parts_resolve_ellipsis(). The caller clears the result. */
PrecedenceGraph precedence_graph(const GArray *parts);
void precedence_graph_clear(PrecedenceGraph *graph);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PrecedenceGraph, precedence_graph_clear)

static inline Part *graph_node(const PrecedenceGraph *graph, size_t node)
{
    return &g_array_index(graph->nodes, Part, node);
}

static inline Precedence *graph_edge(const PrecedenceGraph *graph, size_t edge)
{
    return &g_array_index(graph->edges, Precedence, edge);
}

/* Whether any edge starts or ends at the node. */
bool graph_node_is_ordered(const PrecedenceGraph *graph, size_t node);

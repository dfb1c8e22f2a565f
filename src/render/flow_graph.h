/* A CHART_FLOW or CHART_NEIGHBOURS as a layered graph, laid out by Sugiyama's method: the rarest
 * edge of each cycle is turned round, nodes are ranked by their longest path, and the barycentre
 * heuristic orders each rank. As in Graphviz's dot, the odd ranks hold the edges' labels. Only the
 * commonest edges are kept, so the cost is one pass over the table. */
#pragma once

#include "data/table.h"

#define NO_EDGE SIZE_MAX

/* A node, or a point through which an edge passes. */
typedef struct {
    bool is_node;
    const char *name;  /* a node's; NULL for the start */
    size_t loop, exit; /* the rows of a node's edges to itself and to the end, or NO_EDGE */
    int rank;
    double left, right; /* the room that it needs on either side */
    double x;
    double weight; /* of its edges */
} FlowVertex;

typedef struct {
    size_t row;
    double count;
    bool upward;     /* it runs from its last vertex to its first */
    GArray *through; /* of size_t: its vertices from the top down, the first and last being nodes */
    size_t labelled; /* the vertex that has room for its label */
} FlowLink;

typedef struct {
    GArray *vertices; /* of FlowVertex */
    GArray *links;    /* of FlowLink */
    size_t rows_shown;
    int ranks;
    double width;
} FlowLayout;

/* The room, in any unit, that the drawing needs. */
typedef struct {
    /* Sets the node's `left` and `right`. */
    void (*size_node)(const Table *table, FlowVertex *node);
    double (*label_width)(const Table *table, size_t row);
    double gap;
} FlowSizes;

/* The rows must come commonest first. The layout borrows the table, and the caller clears it. */
FlowLayout flow_layout(const Table *table, FlowSizes sizes);
void flow_layout_clear(FlowLayout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FlowLayout, flow_layout_clear)

static inline FlowVertex *flow_vertex(const FlowLayout *layout, size_t index)
{
    return &g_array_index(layout->vertices, FlowVertex, index);
}

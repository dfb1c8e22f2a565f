/* An approximate nearest-neighbour graph by dot product, from a forest of random projection trees
 * (Dasgupta and Freund 2008). Only the rows in one leaf are compared with each other, so time is
 * O(n log n). The trees are seeded, and the graph does not depend on the number of threads. */
#pragma once

#include "ml/dense.h"
#include "util/job.h"

typedef struct {
    uint32_t a, b; /* rows, with a < b */
    float similarity;
} NeighbourEdge;

/* Joins each of the `count` rows that `rows` lists to some of its nearest among them. Returns an
 * array of distinct NeighbourEdge, sorted by a and b, which the caller frees. */
GArray *neighbour_graph(DenseMatrix vectors, const uint32_t *rows, size_t count, Job *job,
                        GError **error);

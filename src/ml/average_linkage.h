/* Agglomerative clustering by average linkage (UPGMA), where similarity is the dot product.
 *
 * The mean similarity between two clusters is the dot product of their mean vectors, so it is exact
 * and needs no table of pairs. Only the search for the next pair is approximate: it follows the
 * edges of a nearest-neighbour graph, which is built again whenever the clusters have halved. Time
 * is O(n log n). */
#pragma once

#include "ml/dense.h"
#include "util/job.h"

/* A cluster is known by its lowest row. */
typedef struct {
    uint32_t kept, absorbed; /* kept < absorbed */
    float similarity;        /* never above that of the merges which made the two clusters */
} ClusterMerge;

/* Merges clusters until no two have a similarity of `lowest` or more. A row counts `weights[row]`
 * times, and one of weight 0 stays alone. Returns the dendrogram as an array of ClusterMerge in
 * falling order of similarity, which the caller frees. */
GArray *average_linkage(DenseMatrix vectors, const uint32_t *weights, double lowest, Job *job,
                        GError **error);

/* How many of the first merges have a similarity of `threshold` or more. */
size_t dendrogram_merges_above(const GArray *merges, double threshold);
/* Writes each row's cluster after the first `count` merges, and returns the number of clusters.
 * They are numbered from 0, in the order of their lowest rows. */
size_t dendrogram_cut(const GArray *merges, size_t count, size_t rows, uint32_t *clusters);

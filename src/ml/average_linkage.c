#include "ml/average_linkage.h"

#include "ml/neighbours.h"

typedef struct {
    DenseMatrix means; /* the row of a cluster's lowest member has the cluster's mean */
    double *weights;   /* likewise */
    float *heights;    /* likewise: the similarity of the cluster's last merge */
    uint32_t *parents; /* union-find */
    GArray *merges;
} Clusters;

static void clusters_clear(Clusters *clusters)
{
    dense_clear(&clusters->means);
    g_free(clusters->weights);
    g_free(clusters->heights);
    g_free(clusters->parents);
    g_clear_pointer(&clusters->merges, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Clusters, clusters_clear)

static uint32_t cluster_of(uint32_t *parents, uint32_t row)
{
    while (parents[row] != row)
        row = parents[row] = parents[parents[row]];
    return row;
}

static void merge(Clusters *clusters, NeighbourEdge edge)
{
    DenseMatrix means = clusters->means;
    double total = clusters->weights[edge.a] + clusters->weights[edge.b];
    float share = (float)(clusters->weights[edge.b] / total);
    dense_scale(dense_row(means, edge.a), 1 - share, means.columns);
    dense_add_scaled(dense_row(means, edge.a), dense_row(means, edge.b), share, means.columns);
    clusters->weights[edge.a] = total;
    clusters->parents[edge.b] = edge.a;
    float height = fminf(clusters->heights[edge.a], clusters->heights[edge.b]);
    clusters->heights[edge.a] = fminf(height, edge.similarity);
    g_array_append_vals(clusters->merges,
                        &(ClusterMerge){edge.a, edge.b, clusters->heights[edge.a]}, 1);
}

/* Restores a binary max-heap whose entry at `at` may be too low. */
static void sift_down(NeighbourEdge *heap, size_t size, size_t at)
{
    NeighbourEdge edge = heap[at];
    for (size_t child = 2 * at + 1; child < size; at = child, child = 2 * at + 1) {
        child += child + 1 < size && heap[child + 1].similarity > heap[child].similarity;
        if (heap[child].similarity <= edge.similarity)
            break;
        heap[at] = heap[child];
    }
    heap[at] = edge;
}

/* Makes up to `limit` merges along the edges, the most similar first. An edge's similarity is
 * brought up to date only when the edge reaches the top of the heap. */
static void merge_along(Clusters *clusters, GArray *edges, size_t limit, double lowest, Job *job)
{
    NeighbourEdge *heap = &g_array_index(edges, NeighbourEdge, 0);
    size_t size = edges->len;
    for (size_t at = size / 2; at-- > 0;)
        sift_down(heap, size, at);
    while (size > 0 && limit > 0 && heap->similarity >= lowest && !job_cancelled(job)) {
        uint32_t a = cluster_of(clusters->parents, heap->a);
        uint32_t b = cluster_of(clusters->parents, heap->b);
        if (a == b) {
            *heap = heap[--size];
        } else {
            NeighbourEdge now = {MIN(a, b), MAX(a, b), dense_row_dot(clusters->means, a, b)};
            if (now.similarity >= heap->similarity) {
                merge(clusters, now);
                job_advance(job, 1);
                limit--;
            }
            *heap = now;
        }
        sift_down(heap, size, 0);
    }
}

static int compare_similarity(const void *a, const void *b)
{
    return ORDER(((const ClusterMerge *)b)->similarity, ((const ClusterMerge *)a)->similarity);
}

GArray *average_linkage(DenseMatrix vectors, const uint32_t *weights, double lowest, Job *job,
                        GError **error)
{
    size_t count = vectors.rows;
    g_auto(Clusters) clusters = {dense_new(count, vectors.columns), g_new0(double, count + 1),
                                 g_new0(float, count + 1), g_new0(uint32_t, count + 1),
                                 g_array_new(false, false, sizeof(ClusterMerge))};
    memcpy(clusters.means.values, vectors.values, count * vectors.columns * sizeof(float));
    g_autofree uint32_t *roots = g_new0(uint32_t, count + 1);
    count = 0;
    for (uint32_t row = 0; row < vectors.rows; row++) {
        clusters.weights[row] = weights[row];
        clusters.heights[row] = INFINITY;
        clusters.parents[row] = row;
        if (weights[row] > 0)
            roots[count++] = row;
    }
    job_begin_stage(job, count, "grouping routes");
    for (size_t before = SIZE_MAX; count > 1 && count < before;) {
        g_autoptr(GArray) edges = neighbour_graph(clusters.means, roots, count, job, error);
        if (!edges)
            return NULL;
        merge_along(&clusters, edges, count / 2, lowest, job);
        before = count;
        count = 0;
        for (size_t i = 0; i < before; i++)
            if (clusters.parents[roots[i]] == roots[i])
                roots[count++] = roots[i];
        /* Another forest would find a few more pairs each time, at the cost of all the rows. */
        if (before - count <= before / 1000)
            break;
    }
    g_array_sort(clusters.merges, compare_similarity); /* stable, so parts precede their whole */
    return job_check(job, error) ? g_steal_pointer(&clusters.merges) : NULL;
}

size_t dendrogram_merges_above(const GArray *merges, double threshold)
{
    size_t count = 0;
    while (count < merges->len &&
           g_array_index(merges, ClusterMerge, count).similarity >= threshold)
        count++;
    return count;
}

size_t dendrogram_cut(const GArray *merges, size_t count, size_t rows, uint32_t *clusters)
{
    for (uint32_t row = 0; row < rows; row++)
        clusters[row] = row;
    for (size_t i = 0; i < count; i++)
        clusters[g_array_index(merges, ClusterMerge, i).absorbed] =
            g_array_index(merges, ClusterMerge, i).kept;
    uint32_t found = 0;
    for (size_t row = 0; row < rows; row++) /* a lower row has its number already */
        clusters[row] = clusters[row] == row ? found++ : clusters[clusters[row]];
    return found;
}

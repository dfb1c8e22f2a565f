#include "ml/neighbours.h"

#include "util/random.h"

/* Up to SMALL_SET rows need no trees: they are one leaf, and each keeps more neighbours. */
enum { TREES = 8, LEAF_ROWS = 64, PER_TREE = 3, SMALL_SET = 512, MAX_NEIGHBOURS = 24 };

typedef struct {
    DenseMatrix vectors;
    const uint32_t *rows;
    size_t count, leaf_rows, per_leaf;
    const Job *job;
    GArray *edges[TREES]; /* of NeighbourEdge, from each tree */
} Forest;

typedef struct {
    float key; /* a projection, or a similarity */
    uint32_t row;
} KeyedRow;

/* Keeps `best` as the `size` highest so far, in falling order. */
static void keep_if_near(KeyedRow *best, size_t size, KeyedRow candidate)
{
    if (!(candidate.key > best[size - 1].key))
        return;
    size_t at = size - 1;
    for (; at > 0 && candidate.key > best[at - 1].key; at--)
        best[at] = best[at - 1];
    best[at] = candidate;
}

static void join_leaf(const Forest *forest, const KeyedRow *leaf, size_t count, GArray *edges)
{
    size_t kept = forest->per_leaf;
    g_autofree KeyedRow *best = g_new0(KeyedRow, count * kept + 1);
    for (size_t i = 0; i < count * kept; i++)
        best[i].key = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < i; k++) {
            float similarity = dense_row_dot(forest->vectors, leaf[i].row, leaf[k].row);
            keep_if_near(best + i * kept, kept, (KeyedRow){similarity, leaf[k].row});
            keep_if_near(best + k * kept, kept, (KeyedRow){similarity, leaf[i].row});
        }
    }
    for (size_t i = 0; i < count * kept; i++) {
        uint32_t own = leaf[i / kept].row;
        NeighbourEdge edge = {MIN(own, best[i].row), MAX(own, best[i].row), best[i].key};
        if (isfinite(edge.similarity))
            g_array_append_val(edges, edge);
    }
}

static int compare_keys(const void *first, const void *second)
{
    const KeyedRow *a = first;
    const KeyedRow *b = second;
    return a->key != b->key ? ORDER(a->key, b->key) : ORDER(a->row, b->row);
}

/* Sorts the rows along the line between two random ones. */
static void project(DenseMatrix vectors, KeyedRow *node, size_t count, Random *random)
{
    uint32_t first = random_below(random, (uint32_t)count);
    size_t second = (first + 1 + random_below(random, (uint32_t)count - 1)) % count;
    g_autofree float *line =
        g_memdup2(dense_row(vectors, node[first].row), vectors.columns * sizeof(float));
    dense_add_scaled(line, dense_row(vectors, node[second].row), -1, vectors.columns);
    for (size_t i = 0; i < count; i++)
        node[i].key = dense_dot(line, dense_row(vectors, node[i].row), vectors.columns);
    qsort(node, count, sizeof *node, compare_keys);
}

static void split(const Forest *forest, KeyedRow *node, size_t count, Random *random, GArray *edges)
{
    if (job_cancelled(forest->job))
        return;
    if (count <= forest->leaf_rows) {
        join_leaf(forest, node, count, edges);
        return;
    }
    project(forest->vectors, node, count, random);
    split(forest, node, count / 2, random, edges);
    split(forest, node + count / 2, count - count / 2, random, edges);
}

static void grow_tree(size_t tree, void *data)
{
    Forest *forest = data;
    g_autofree KeyedRow *root = g_new0(KeyedRow, forest->count + 1);
    for (size_t i = 0; i < forest->count; i++)
        root[i].row = forest->rows[i];
    forest->edges[tree] = g_array_new(false, false, sizeof(NeighbourEdge));
    split(forest, root, forest->count, &(Random){random_mix(tree + 1)}, forest->edges[tree]);
}

static int compare_ends(const void *first, const void *second)
{
    const NeighbourEdge *x = first;
    const NeighbourEdge *y = second;
    return x->a != y->a ? ORDER(x->a, y->a) : ORDER(x->b, y->b);
}

static void drop_repeats(GArray *edges)
{
    g_array_sort(edges, compare_ends);
    NeighbourEdge *all = &g_array_index(edges, NeighbourEdge, 0);
    unsigned kept = 0;
    for (size_t i = 0; i < edges->len; i++)
        if (kept == 0 || compare_ends(&all[i], &all[kept - 1]) != 0)
            all[kept++] = all[i];
    g_array_set_size(edges, kept);
}

GArray *neighbour_graph(DenseMatrix vectors, const uint32_t *rows, size_t count, Job *job,
                        GError **error)
{
    bool is_small = count <= SMALL_SET;
    Forest forest = {vectors,
                     rows,
                     count,
                     .leaf_rows = is_small ? SMALL_SET : LEAF_ROWS,
                     .per_leaf = is_small ? MAX_NEIGHBOURS : PER_TREE,
                     .job = job};
    bool done = job_parallel(job, is_small ? 1 : TREES, grow_tree, &forest, error);
    g_autoptr(GArray) edges = g_array_sized_new(false, false, sizeof(NeighbourEdge), 1);
    for (size_t tree = 0; tree < TREES; tree++) {
        g_autoptr(GArray) own = forest.edges[tree];
        if (own)
            g_array_append_vals(edges, own->data, own->len);
    }
    if (!done || !job_check(job, error))
        return NULL;
    drop_repeats(edges);
    return g_steal_pointer(&edges);
}

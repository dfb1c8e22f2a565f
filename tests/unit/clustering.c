/* Average linkage over a neighbour graph, against the plain algorithm over all pairs. */
#include "tests/support/test.h"

#include "ml/average_linkage.h"
#include "util/random.h"

enum { WIDTH = 37 };

/* Unit vectors; row i lies around centre i % `centres`. */
static DenseMatrix scattered(size_t count, size_t centres, float noise, uint64_t seed)
{
    Random random = {seed};
    DenseMatrix vectors = dense_new(count, WIDTH);
    for (size_t row = 0; row < count; row++) {
        Random centre = {random_mix(seed + row % centres)};
        for (size_t i = 0; i < WIDTH; i++)
            dense_row(vectors, row)[i] =
                (float)(random_unit(&centre) - 0.5 + noise * (random_unit(&random) - 0.5));
        dense_set_length(dense_row(vectors, row), 1, WIDTH);
    }
    return vectors;
}

/* Sets each row's cluster to its lowest row. */
static void plain_linkage(DenseMatrix vectors, const uint32_t *weights, double threshold,
                          uint32_t *clusters)
{
    size_t count = vectors.rows;
    for (uint32_t row = 0; row < count; row++)
        clusters[row] = row;
    for (;;) {
        g_autofree double *sums = g_new0(double, count *count);
        g_autofree double *pairs = g_new0(double, count *count);
        for (size_t cell = 0; cell < count * count; cell++) {
            size_t a = cell / count;
            size_t b = cell % count;
            double weight = (double)weights[a] * weights[b];
            pairs[clusters[a] * count + clusters[b]] += weight;
            for (size_t i = 0; i < WIDTH; i++)
                sums[clusters[a] * count + clusters[b]] +=
                    weight * dense_row(vectors, a)[i] * dense_row(vectors, b)[i];
        }
        size_t best = 0;
        double highest = threshold;
        for (size_t cell = 0; cell < count * count; cell++) {
            if (cell / count < cell % count && pairs[cell] > 0 &&
                sums[cell] / pairs[cell] >= highest) {
                highest = sums[cell] / pairs[cell];
                best = cell;
            }
        }
        if (best == 0)
            return;
        for (size_t row = 0; row < count; row++)
            if (clusters[row] == best % count)
                clusters[row] = (uint32_t)(best / count);
    }
}

static size_t cut_at(DenseMatrix vectors, const uint32_t *weights, double threshold, size_t threads,
                     uint32_t *clusters)
{
    g_autoptr(Job) job = job_new();
    job_set_threads(job, threads);
    g_autoptr(GArray) merges = average_linkage(vectors, weights, 0, job, NULL);
    return dendrogram_cut(merges, dendrogram_merges_above(merges, threshold), vectors.rows,
                          clusters);
}

TEST(a_small_set_is_clustered_as_by_all_pairs)
{
    enum { COUNT = 60 };
    for (uint64_t seed = 1; seed <= 10; seed++) {
        g_auto(DenseMatrix) vectors = scattered(COUNT, 7, 1.5F, 100 * seed);
        uint32_t weights[COUNT];
        Random random = {seed};
        for (size_t row = 0; row < COUNT; row++)
            weights[row] = random_below(&random, 6);
        uint32_t plain[COUNT];
        uint32_t fast[COUNT];
        plain_linkage(vectors, weights, 0.25, plain);
        cut_at(vectors, weights, 0.25, 1, fast);
        for (size_t a = 0; a < COUNT; a++)
            for (size_t b = 0; b < a; b++)
                g_assert_cmpint(fast[a] == fast[b], ==, plain[a] == plain[b]);
    }
}

TEST(a_large_set_gives_back_few_or_many_clusters)
{
    enum { COUNT = 4000 };
    static const size_t centres[] = {1, 5, 1000};
    for (size_t i = 0; i < G_N_ELEMENTS(centres); i++) {
        g_auto(DenseMatrix) vectors = scattered(COUNT, centres[i], 0.3F, 7);
        g_autofree uint32_t *weights = g_new0(uint32_t, COUNT);
        for (size_t row = 0; row < COUNT; row++)
            weights[row] = 1;
        g_autofree uint32_t *clusters = g_new0(uint32_t, COUNT);
        cut_at(vectors, weights, 0.8, 1 + i, clusters);
        size_t strays = 0; /* the graph is approximate */
        for (size_t row = 0; row < COUNT; row++)
            strays += clusters[row] != row % centres[i];
        g_assert_cmpuint(strays, <=, COUNT / 1000);
    }
}

/* The search for a tree's split, against a plain, slow twin. */
#include "ml/gini_split.h"
#include "tests/support/test.h"
#include "util/random.h"

typedef struct {
    uint32_t rows, classes, bins, heaviest;
} Shape;

static double side_purity(const WeightedRow *rows, Shape shape, const uint16_t *bins, uint32_t bin,
                          bool left)
{
    g_autofree double *weights = g_new0(double, shape.classes);
    for (size_t i = 0; i < shape.rows; i++)
        if ((bins[rows[i].row] <= bin) == left)
            weights[rows[i].label] += rows[i].weight;
    double total = 0;
    double squares = 0;
    for (size_t k = 0; k < shape.classes; k++) {
        total += weights[k];
        squares += weights[k] * weights[k];
    }
    return total > 0 ? squares / total : 0;
}

static GiniSplit plain_split(const WeightedRow *rows, Shape shape, const uint16_t *bins)
{
    GiniSplit best = {0};
    for (size_t i = 0; i < shape.rows; i++) {
        uint32_t bin = bins[rows[i].row];
        double right = side_purity(rows, shape, bins, bin, false);
        double purity = side_purity(rows, shape, bins, bin, true) + right;
        if (right > 0 && (purity > best.purity || (purity == best.purity && bin < best.bin)))
            best = (GiniSplit){purity, bin};
    }
    return best;
}

/* The first column has a single bin, and each later one has more of them. */
static void compare_on(Shape shape, SplitFinder *finder, Random *random)
{
    g_autofree WeightedRow *rows = g_new0(WeightedRow, shape.rows);
    for (uint32_t i = 0; i < shape.rows; i++)
        rows[i] = (WeightedRow){i, (uint8_t)(1 + random_below(random, shape.heaviest)),
                                (i * shape.classes / shape.rows) & MAX_TREE_LABEL};
    g_assert_cmpuint(split_finder_begin(finder, rows, shape.rows).count, ==,
                     MIN(shape.classes, shape.rows));
    g_autofree uint16_t *bins = g_new0(uint16_t, shape.rows);
    const uint32_t ranges[] = {1, 2, shape.bins};
    for (size_t column = 0; column < G_N_ELEMENTS(ranges); column++) {
        for (size_t i = 0; i < shape.rows; i++)
            bins[i] = (uint16_t)(shape.bins - 1 - random_below(random, ranges[column]));
        GiniSplit fast = split_finder_try(finder, bins);
        GiniSplit plain = plain_split(rows, shape, bins);
        g_assert_cmpfloat(fast.purity, ==, plain.purity);
        if (plain.purity > 0)
            g_assert_cmpuint(fast.bin, ==, plain.bin);
    }
}

TEST(every_method_finds_the_split_that_trying_each_does)
{
    static const uint32_t bin_counts[] = {2, 7, 128, 1001, 32768, 65536};
    static const uint32_t row_counts[] = {2, 3, 16, 17, 48, 49, 130, 400};
    static const uint32_t class_counts[] = {2, 5, 90};
    Random random = {1};
    for (size_t b = 0; b < G_N_ELEMENTS(bin_counts); b++) {
        g_autoptr(SplitFinder) finder = split_finder_new(400, 90, bin_counts[b]);
        for (size_t r = 0; r < G_N_ELEMENTS(row_counts); r++)
            for (size_t c = 0; c < G_N_ELEMENTS(class_counts); c++)
                for (uint32_t heaviest = 1; heaviest < 100; heaviest *= 9)
                    compare_on((Shape){row_counts[r], class_counts[c], bin_counts[b], heaviest},
                               finder, &random);
    }
}

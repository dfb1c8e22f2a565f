/* Each method fills in the same sums for a list of thresholds, and best_threshold() compares them.
 * The sums are whole numbers, so all methods give the same split. Their inner loops have no branch
 * that depends on the data, because mispredicted branches would take most of the time. */
#include "ml/gini_split.h"

#include "util/simd.h"

enum {
    LANES = 16,
    MAX_DIRECT_ROWS = 48,
    MAX_DIRECT_WEIGHT = UINT8_MAX, /* so that its square fits in 16 bits */
    MAX_DIRECT_BINS = 1 << 15,     /* so that the difference of two bins does */
    HISTOGRAM_CELLS_PER_ROW = 10,  /* that cost as much as sorting does */
    SCANNED_BINS_PER_ROW = 4,      /* that cost as much as noting which bins are used */
};

typedef uint16_t Lanes
    __attribute__((vector_size(LANES * sizeof(uint16_t)), aligned(2), may_alias));
typedef int16_t SignedLanes __attribute__((vector_size(sizeof(Lanes))));

/* For each threshold: its bin, the weight on its left, and the sum of the classes' squared weights
 * on each side. The arrays are padded to a multiple of LANES. */
typedef struct {
    uint16_t *bins;
    double *weights, *left_squares, *right_squares;
} Thresholds;

typedef struct {
    uint32_t label;
    uint16_t weight, bin;
} SortedRow;

/* A class's weight on the left of a threshold, and in all. */
typedef struct {
    uint32_t left, total;
} Sides;

typedef struct {
    int64_t weight, left_squares, right_squares;
} Sums;

struct SplitFinder {
    size_t bin_count;
    Thresholds thresholds;
    /* The current node: */
    const WeightedRow *rows;
    size_t count;
    NodeClass *classes;
    size_t class_count;
    uint32_t weight;
    /* For each row of a small node: its weight; its class's weight if it is that class's last row,
     * and otherwise 0; and all ones if it is that last row. */
    uint16_t row_weights[MAX_DIRECT_ROWS], class_weights[MAX_DIRECT_ROWS], is_last[MAX_DIRECT_ROWS];
    /* Scratch: */
    uint32_t *histogram; /* for each bin; zero between uses */
    uint64_t *used_bins; /* a bit for each bin; zero between uses */
    Sums *sums;          /* for each bin */
    Sides *sides;        /* for each label */
    uint16_t *row_bins;  /* for each row */
    SortedRow *sorted;   /* for each row */
};

SplitFinder *split_finder_new(size_t rows, size_t classes, size_t bins)
{
    size_t room = MAX(bins, MAX_DIRECT_ROWS) + LANES;
    SplitFinder *finder = g_new(SplitFinder, 1);
    *finder = (SplitFinder){.bin_count = bins,
                            .thresholds = {g_new0(uint16_t, room), g_new0(double, room),
                                           g_new0(double, room), g_new0(double, room)},
                            .classes = g_new(NodeClass, classes),
                            .histogram = g_new0(uint32_t, room),
                            .used_bins = g_new0(uint64_t, bins / 64 + 1),
                            .sums = g_new(Sums, bins),
                            .sides = g_new(Sides, classes),
                            .row_bins = g_new(uint16_t, rows),
                            .sorted = g_new(SortedRow, rows)};
    return finder;
}

void split_finder_free(SplitFinder *finder)
{
    Thresholds thresholds = finder->thresholds;
    void *arrays[] = {thresholds.bins,          thresholds.weights, thresholds.left_squares,
                      thresholds.right_squares, finder->classes,    finder->histogram,
                      finder->used_bins,        finder->sums,       finder->sides,
                      finder->row_bins,         finder->sorted,     finder};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
}

static bool is_small(const SplitFinder *finder)
{
    return finder->count <= MAX_DIRECT_ROWS && finder->weight <= MAX_DIRECT_WEIGHT &&
           finder->bin_count <= MAX_DIRECT_BINS;
}

NodeClasses split_finder_begin(SplitFinder *finder, const WeightedRow *rows, size_t count)
{
    NodeClass *classes = finder->classes;
    size_t last = 0;
    uint32_t total = 0;
    for (uint32_t i = 0, previous = rows->label; i < count; i++) {
        WeightedRow row = rows[i];
        last += row.label != previous;
        total += row.weight;
        classes[last] = (NodeClass){row.label, total, i + 1};
        previous = row.label;
    }
    for (size_t k = last; k > 0; k--)
        classes[k].weight -= classes[k - 1].weight;
    finder->rows = rows;
    finder->count = count;
    finder->class_count = last + 1;
    finder->weight = total;
    if (last > 0 && count > 2 && is_small(finder)) {
        memset(finder->class_weights, 0, sizeof finder->class_weights);
        for (size_t k = 0; k <= last; k++)
            finder->class_weights[classes[k].end - 1] = (uint16_t)classes[k].weight;
        for (size_t i = 0; i < count; i++) {
            finder->row_weights[i] = rows[i].weight;
            finder->is_last[i] = finder->class_weights[i] ? UINT16_MAX : 0;
        }
    }
    return (NodeClasses){classes, last + 1, total};
}

/* A threshold with nothing on one side has a purity of 0 / 0, which fails every comparison. */
SIMD_INLINE GiniSplit best_threshold(const SplitFinder *finder, size_t count)
{
    Thresholds thresholds = finder->thresholds;
    double *purities = thresholds.weights;
    Doubles total = finder->weight - (Doubles){0};
    for (size_t i = 0; i < count; i += DOUBLES) {
        Doubles left = *(Doubles *)&thresholds.weights[i];
        *(Doubles *)&purities[i] = *(Doubles *)&thresholds.left_squares[i] / left +
                                   *(Doubles *)&thresholds.right_squares[i] / (total - left);
    }
    double best = 0;
    for (size_t i = 0; i < count; i++)
        best = purities[i] > best ? purities[i] : best;
    uint32_t bin = UINT32_MAX;
    for (size_t i = 0; i < count; i++) {
        uint32_t own = thresholds.bins[i] | ((uint32_t)(purities[i] >= best) - 1);
        bin = MIN(bin, own);
    }
    return (GiniSplit){best, bin};
}

SIMD_INLINE void widen(double *restrict to, const Lanes *from)
{
    for (size_t i = 0; i < LANES; i++)
        to[i] = ((const uint16_t *)from)[i];
}

/* For a small node. Each row's bin is a threshold, and has a vector lane that sums all the rows. */
SIMD_INLINE size_t sum_directly(const SplitFinder *finder, const uint16_t *bins)
{
    Thresholds thresholds = finder->thresholds;
    size_t count = finder->count;
    for (size_t i = 0; i < count; i++)
        thresholds.bins[i] = bins[finder->rows[i].row];
    for (size_t first = 0; first < count; first += LANES) {
        Lanes limits = *(Lanes *)&thresholds.bins[first] + 1;
        Lanes own = {0}; /* the weight on the left of the current class so far */
        Lanes weights = {0};
        Lanes left_squares = {0};
        Lanes right_squares = {0};
        for (size_t i = 0; i < count; i++) {
            Lanes goes_left = (Lanes)((SignedLanes)(thresholds.bins[i] - limits) >> 15);
            own += goes_left & finder->row_weights[i];
            Lanes left = own & finder->is_last[i];
            Lanes right = finder->class_weights[i] - left;
            own -= left;
            weights += left;
            left_squares += left * left;
            right_squares += right * right;
        }
        widen(thresholds.weights + first, &weights);
        widen(thresholds.left_squares + first, &left_squares);
        widen(thresholds.right_squares + first, &right_squares);
    }
    return count;
}

/* For a node with many rows to a class. Each class has a histogram, and each bin is a threshold. */
SIMD_INLINE size_t sum_histograms(const SplitFinder *finder, const uint16_t *bins)
{
    Thresholds thresholds = finder->thresholds;
    size_t bin_count = finder->bin_count;
    uint32_t *histogram = finder->histogram;
    memset(thresholds.weights, 0, bin_count * sizeof(double));
    memset(thresholds.left_squares, 0, bin_count * sizeof(double));
    memset(thresholds.right_squares, 0, bin_count * sizeof(double));
    const WeightedRow *row = finder->rows;
    for (size_t k = 0; k < finder->class_count; k++) {
        for (const WeightedRow *end = finder->rows + finder->classes[k].end; row < end; row++)
            histogram[bins[row->row]] += row->weight;
        for (uint32_t bin = 0, sum = 0; bin < bin_count; bin++)
            histogram[bin] = sum += histogram[bin];
        Doubles total = finder->classes[k].weight - (Doubles){0};
        for (size_t bin = 0; bin < bin_count; bin += DOUBLES) {
            const int32_t *sums = (const int32_t *)&histogram[bin];
            Doubles left = {sums[0], sums[1], sums[2], sums[3]};
            *(Doubles *)&thresholds.weights[bin] += left;
            *(Doubles *)&thresholds.left_squares[bin] += left * left;
            *(Doubles *)&thresholds.right_squares[bin] += (total - left) * (total - left);
            memset(&histogram[bin], 0, DOUBLES * sizeof *histogram);
        }
    }
    for (size_t bin = 0; bin < bin_count; bin++)
        thresholds.bins[bin] = (uint16_t)bin;
    return bin_count;
}

/* Lists the bins that the histogram has rows in as the thresholds, and returns their number. */
SIMD_INLINE size_t list_used_bins(const SplitFinder *finder)
{
    uint16_t *listed = finder->thresholds.bins;
    size_t count = 0;
    if (finder->bin_count <= SCANNED_BINS_PER_ROW * finder->count) {
        for (size_t bin = 0; bin < finder->bin_count; bin++) {
            listed[count] = (uint16_t)bin;
            count += finder->histogram[bin] > 0;
        }
        return count;
    }
    /* A node has few of the thousands of bins that a categorical column can have. */
    uint64_t *used = finder->used_bins;
    for (size_t i = 0; i < finder->count; i++)
        used[finder->row_bins[i] / 64] |= UINT64_C(1) << finder->row_bins[i] % 64;
    for (size_t word = 0; word <= finder->bin_count / 64; word++)
        for (; used[word]; used[word] &= used[word] - 1)
            listed[count++] = (uint16_t)(64 * word + (size_t)__builtin_ctzll(used[word]));
    return count;
}

/* Moves the sorted rows to the left one by one. A bin's last row leaves the sums at that bin. */
SIMD_INLINE void sweep(const SplitFinder *finder)
{
    Sides *sides = finder->sides;
    Sums *by_bin = finder->sums;
    Sums sums = {0};
    for (size_t k = 0; k < finder->class_count; k++) {
        NodeClass own = finder->classes[k];
        sides[own.label] = (Sides){0, own.weight};
        sums.right_squares += (int64_t)own.weight * own.weight;
    }
    for (const SortedRow *row = finder->sorted, *end = row + finder->count; row < end; row++) {
        Sides *own = &sides[row->label];
        int64_t weight = row->weight;
        int64_t left = own->left;
        sums.weight += weight;
        sums.left_squares += (2 * left + weight) * weight;
        sums.right_squares -= (2 * (own->total - left) - weight) * weight;
        own->left = (uint32_t)(left + weight);
        by_bin[row->bin] = sums;
    }
}

/* For any node. The rows get a counting sort, and each bin that has some is a threshold. */
SIMD_INLINE size_t sum_sorted(const SplitFinder *finder, const uint16_t *bins)
{
    Thresholds thresholds = finder->thresholds;
    const WeightedRow *rows = finder->rows;
    size_t count = finder->count;
    uint16_t *row_bins = finder->row_bins;
    uint32_t *starts = finder->histogram;
    for (size_t i = 0; i < count; i++)
        starts[row_bins[i] = bins[rows[i].row]]++;
    if (starts[*row_bins] == count) {
        starts[*row_bins] = 0;
        return 0;
    }
    size_t used = list_used_bins(finder);
    for (uint32_t i = 0, start = 0; i < used; i++) {
        uint32_t size = starts[thresholds.bins[i]];
        starts[thresholds.bins[i]] = start;
        start += size;
    }
    SortedRow *sorted = finder->sorted;
    for (size_t i = 0; i < count; i++)
        sorted[starts[row_bins[i]]++] = (SortedRow){rows[i].label, rows[i].weight, row_bins[i]};
    sweep(finder);
    for (size_t i = 0; i < used; i++) {
        Sums sums = finder->sums[thresholds.bins[i]];
        starts[thresholds.bins[i]] = 0;
        thresholds.weights[i] = (double)sums.weight;
        thresholds.left_squares[i] = (double)sums.left_squares;
        thresholds.right_squares[i] = (double)sums.right_squares;
    }
    return used;
}

/* Two rows of different classes, as many nodes of a deep tree have. */
static GiniSplit split_pair(const SplitFinder *finder, const uint16_t *bins)
{
    uint16_t first = bins[finder->rows[0].row];
    uint16_t second = bins[finder->rows[1].row];
    return (GiniSplit){first == second ? 0 : finder->weight, MIN(first, second)};
}

SIMD_CLONES GiniSplit split_finder_try(SplitFinder *finder, const uint16_t *bins)
{
    if (finder->count == 2)
        return split_pair(finder, bins);
    if (is_small(finder))
        return best_threshold(finder, sum_directly(finder, bins));
    if ((finder->class_count + 2) * finder->bin_count <= HISTOGRAM_CELLS_PER_ROW * finder->count)
        return best_threshold(finder, sum_histograms(finder, bins));
    return best_threshold(finder, sum_sorted(finder, bins));
}

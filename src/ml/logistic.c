#include "ml/logistic.h"

#include "util/random.h"
#include "util/simd.h"

#include <math.h>

#define TOLERANCE 1e-7 /* of the duality gap, for each row */
/* A class's score counts as at most this far below the best, which keeps every probability a
 * normal float. */
#define LOWEST_SCORE (-60.0)

enum {
    MAX_EPOCHS = 500,
    PREFETCH_AHEAD = 8, /* visits */
};

LogisticRegression *logistic_new(size_t feature_count, size_t class_count)
{
    LogisticRegression *model = g_new(LogisticRegression, 1);
    *model = (LogisticRegression){feature_count, class_count,
                                  g_new0(double, (feature_count + 1) * class_count)};
    return model;
}

void logistic_free(LogisticRegression *model)
{
    g_free(model->weights);
    g_free(model);
}

/* The entries of one row of a sparse matrix. */
typedef struct {
    const SparseEntry *first, *end;
} Entries;

static Entries entries_of(const SparseMatrix *features, size_t row)
{
    return (Entries){sparse_row(features, row), sparse_row(features, row + 1)};
}

SIMD_INLINE void add_scaled(double *restrict to, double scale, const double *restrict from,
                            size_t count)
{
    size_t k = 0;
    for (; k + DOUBLES <= count; k += DOUBLES)
        *(Doubles *)(to + k) += scale * *(const Doubles *)(from + k);
    for (; k < count; k++)
        to[k] += scale * from[k];
}

static double *intercepts_of(const LogisticRegression *model)
{
    return model->weights + model->feature_count * model->class_count;
}

SIMD_CLONES static uint32_t softmax_row(const LogisticRegression *model, Entries entries,
                                        double *restrict probabilities)
{
    size_t classes = model->class_count;
    memcpy(probabilities, intercepts_of(model), classes * sizeof(double));
    for (const SparseEntry *entry = entries.first; entry < entries.end; entry++)
        add_scaled(probabilities, entry->value, model->weights + entry->column * classes, classes);
    uint32_t best = 0;
    for (uint32_t k = 1; k < classes; k++)
        best = probabilities[k] > probabilities[best] ? k : best;
    double top = probabilities[best];
    double sum = 0;
    for (size_t k = 0; k < classes; k++)
        sum += probabilities[k] = k == best ? 1 : exp(MAX(probabilities[k] - top, LOWEST_SCORE));
    for (size_t k = 0; k < classes; k++)
        probabilities[k] /= sum;
    return best;
}

/* Adds to each class's weights, and its intercept, the row times the class's step. */
SIMD_CLONES static void add_row(LogisticRegression *model, Entries entries,
                                const double *restrict steps)
{
    size_t classes = model->class_count;
    for (const SparseEntry *entry = entries.first; entry < entries.end; entry++)
        add_scaled(model->weights + entry->column * classes, entry->value, steps, classes);
    add_scaled(intercepts_of(model), 1, steps, classes);
}

uint32_t logistic_predict(const LogisticRegression *model, const SparseMatrix *features, size_t row,
                          double *probabilities)
{
    return softmax_row(model, entries_of(features, row), probabilities);
}

/* The state of stochastic dual coordinate ascent (SDCA; Shalev-Shwartz and Zhang 2013). A row's
 * dual variable is a distribution over the classes, and the weights are always
 *
 *     the sum over rows of: class weight × features × (one-hot label - dual).
 *
 * At the optimum, each dual equals the model's probabilities for its row. */
typedef struct {
    const SparseMatrix *features;
    const uint32_t *labels;
    LogisticRegression *model;
    const double *class_weights; /* their mean over the rows is 1 */
    float *duals;                /* a row of class_count for each row of features */
    double *scratch;             /* one such row */
} DualAscent;

/* Moves the row's dual towards the model's probabilities. Returns the row's duality gap before the
 * move: the Kullback-Leibler divergence between the two, to second order. */
static double visit_row(const DualAscent *ascent, size_t row)
{
    size_t classes = ascent->model->class_count;
    Entries entries = entries_of(ascent->features, row);
    float *dual = ascent->duals + row * classes;
    double *direction = ascent->scratch;
    softmax_row(ascent->model, entries, direction);
    double entropy_curvature = 0; /* a lower bound, along the whole move */
    double squared_length = 0;
    for (size_t k = 0; k < classes; k++) {
        double larger = MAX(direction[k], dual[k]);
        direction[k] -= dual[k];
        squared_length += direction[k] * direction[k];
        entropy_curvature += direction[k] * direction[k] / larger;
    }
    double gap = entropy_curvature / 2;
    if (gap < TOLERANCE / 10)
        return gap;
    double squared_norm = 1; /* the intercept's feature */
    for (const SparseEntry *entry = entries.first; entry < entries.end; entry++)
        squared_norm += entry->value * entry->value;
    double weight = ascent->class_weights[ascent->labels[row]];
    /* The dual objective is sure to rise for this share of the way. */
    double share = entropy_curvature / (entropy_curvature + weight * squared_norm * squared_length);
    double *steps = direction;
    for (size_t k = 0; k < classes; k++) {
        double before = dual[k];
        dual[k] = (float)(before + share * direction[k]);
        steps[k] = weight * (before - dual[k]);
    }
    add_row(ascent->model, entries, steps);
    return gap;
}

/* Rows come in random order, so most of a visit would otherwise be spent waiting for memory. */
SIMD_INLINE void prefetch_rows(const DualAscent *ascent, size_t soon, size_t later)
{
    enum { ENTRIES_PER_LINE = 64 / sizeof(SparseEntry) };
    __builtin_prefetch(&g_array_index(ascent->features->starts, size_t, later));
    __builtin_prefetch(&ascent->labels[soon]);
    __builtin_prefetch(&ascent->duals[soon * ascent->model->class_count]);
    Entries entries = entries_of(ascent->features, soon);
    for (ptrdiff_t i = 0; i < entries.end - entries.first + ENTRIES_PER_LINE; i += ENTRIES_PER_LINE)
        __builtin_prefetch(entries.first + MIN(i, entries.end - entries.first));
}

/* Returns the mean duality gap of the visits. It stops early if the job is cancelled. */
static double run_epoch(const DualAscent *ascent, const GArray *visits, const Job *job)
{
    const uint32_t *rows = &g_array_index(visits, uint32_t, 0);
    double gap = 0;
    for (size_t i = 0; i < visits->len && !job_cancelled(job); i++) {
        size_t later = i + (size_t)2 * PREFETCH_AHEAD;
        if (later < visits->len)
            prefetch_rows(ascent, rows[i + PREFETCH_AHEAD], rows[later]);
        gap += visit_row(ascent, rows[i]);
    }
    return gap / MAX(visits->len, 1);
}

/* 0 for a class without rows. The caller frees the array. */
static double *balanced_class_weights(const uint32_t *labels, size_t rows, size_t class_count)
{
    double *weights = g_new0(double, class_count);
    size_t present = 0;
    for (size_t row = 0; row < rows; row++)
        present += weights[labels[row]]++ == 0;
    for (size_t k = 0; k < class_count; k++)
        weights[k] = weights[k] > 0 ? (double)rows / (weights[k] * (double)present) : 0;
    return weights;
}

/* The rows that one epoch visits. A heavy row takes short steps, so it comes as often as it weighs
 * (importance sampling), which at most doubles the epoch. The caller frees the array. */
static GArray *list_visits(const DualAscent *ascent)
{
    size_t rows = sparse_rows(ascent->features);
    GArray *visits = g_array_sized_new(false, false, sizeof(uint32_t), (unsigned)rows + 1);
    for (uint32_t row = 0; row < rows; row++)
        for (size_t i = 0; i < MAX((size_t)ascent->class_weights[ascent->labels[row]], 1); i++)
            g_array_append_val(visits, row);
    return visits;
}

/* SDCA penalises an intercept like any weight, but here only for its distance from its centre.
 * Moving each centre to its intercept after every epoch leaves no penalty in the end (the method of
 * multipliers). The duals' share of the intercept stays, so the intercept moves along. */
static void move_centres(LogisticRegression *model, double *centres)
{
    double *intercepts = intercepts_of(model);
    for (size_t k = 0; k < model->class_count; k++) {
        double from_duals = intercepts[k] - centres[k];
        centres[k] = intercepts[k];
        intercepts[k] += from_duals;
    }
}

LogisticRegression *logistic_fit(const SparseMatrix *features, const uint32_t *labels,
                                 size_t class_count, Progress progress, const Job *job,
                                 GError **error)
{
    size_t rows = sparse_rows(features);
    g_autoptr(LogisticRegression) model = logistic_new(features->column_count, class_count);
    g_autofree double *class_weights = balanced_class_weights(labels, rows, class_count);
    g_autofree double *scratch = g_new(double, class_count);
    g_autofree float *duals = g_new0(float, (rows + 1) * class_count);
    for (size_t row = 0; row < rows; row++)
        duals[row * class_count + labels[row]] = 1;
    g_autofree double *centres = g_new0(double, class_count);
    for (size_t k = 0; k < class_count; k++)
        intercepts_of(model)[k] = centres[k] = class_weights[k] > 0 ? 0 : LOWEST_SCORE;
    DualAscent ascent = {features, labels, model, class_weights, duals, scratch};
    g_autoptr(GArray) visits = list_visits(&ascent);
    Random random = {0};
    for (size_t epoch = 1; epoch <= MAX_EPOCHS; epoch++) {
        move_centres(model, centres);
        random_shuffle(&random, &g_array_index(visits, uint32_t, 0), visits->len);
        double gap = run_epoch(&ascent, visits, job);
        if (!job_check(job, error))
            return NULL;
        if (gap < TOLERANCE)
            break;
        /* The gap starts below 1 and converges linearly, so its logarithm falls about evenly. */
        progress_report(progress, fmax(log(gap) / log(TOLERANCE), (double)epoch / MAX_EPOCHS));
    }
    return g_steal_pointer(&model);
}

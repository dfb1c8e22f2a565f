#include "ml/logistic.h"

#include "ml/lbfgs.h"

#include <math.h>

#define TOLERANCE 1e-5
#define MAX_STEPS 500
/* Over the number of classes, this is a guess at p(1 - p), by which the log loss curves. Only the
 * speed of fitting depends on it. */
#define USUAL_CURVATURE 0.25

enum { MAX_WIDTH = 8 }; /* of the classes that one pass over a row takes */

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

/* The next two functions take `width` neighbouring classes, from the one at which `weights` or
 * `gradient` starts. They are inlined with a constant width, so that the classes share vector
 * registers. */
__attribute__((always_inline)) static inline void
add_scores(Entries entries, const double *weights, size_t classes, double *scores, size_t width)
{
    double sums[MAX_WIDTH];
    memcpy(sums, scores, width * sizeof *sums);
    for (const SparseEntry *entry = entries.first; entry < entries.end; entry++) {
#pragma GCC unroll 8
        for (size_t k = 0; k < width; k++)
            sums[k] += entry->value * weights[entry->column * classes + k];
    }
    memcpy(scores, sums, width * sizeof *sums);
}

__attribute__((always_inline)) static inline void
add_gradient(Entries entries, const double *errors, size_t classes, double *gradient, size_t width)
{
    double own[MAX_WIDTH];
    memcpy(own, errors, width * sizeof *own);
    for (const SparseEntry *entry = entries.first; entry < entries.end; entry++) {
        double value = entry->value;
        double *slopes = gradient + entry->column * classes;
#pragma GCC unroll 8
        for (size_t k = 0; k < width; k++)
            slopes[k] += own[k] * value;
    }
}

static uint32_t softmax_row(const double *weights, size_t classes, const SparseMatrix *features,
                            size_t row, double *restrict probabilities)
{
    Entries entries = entries_of(features, row);
    memcpy(probabilities, weights + features->column_count * classes, classes * sizeof(double));
    size_t done = 0;
    for (; done + MAX_WIDTH <= classes; done += MAX_WIDTH)
        add_scores(entries, weights + done, classes, probabilities + done, MAX_WIDTH);
    for (; done + 2 <= classes; done += 2)
        add_scores(entries, weights + done, classes, probabilities + done, 2);
    if (done < classes)
        add_scores(entries, weights + done, classes, probabilities + done, 1);
    uint32_t best = 0;
    for (uint32_t k = 1; k < classes; k++)
        best = probabilities[k] > probabilities[best] ? k : best;
    double top = probabilities[best];
    double sum = 0;
    for (size_t k = 0; k < classes; k++)
        sum += probabilities[k] = k == best ? 1 : exp(probabilities[k] - top);
    for (size_t k = 0; k < classes; k++)
        probabilities[k] /= sum;
    return best;
}

uint32_t logistic_predict(const LogisticRegression *model, const SparseMatrix *features, size_t row,
                          double *probabilities)
{
    return softmax_row(model->weights, model->class_count, features, row, probabilities);
}

typedef struct {
    const SparseMatrix *features;
    const uint32_t *labels;
    size_t classes;
    double *row_weights; /* the weight of a row, by its class; over all rows they sum to one */
    double *errors;      /* room for one row's probabilities */
    double *means;       /* of each feature, over the weighted rows */
    /* The inverse of the loss's curvature along each centred feature, and last along the intercept.
     */
    double *scales;
} Problem;

static void add_row_gradient(Entries entries, const double *errors, size_t classes,
                             double *gradient)
{
    size_t done = 0;
    for (; done + MAX_WIDTH <= classes; done += MAX_WIDTH)
        add_gradient(entries, errors + done, classes, gradient + done, MAX_WIDTH);
    for (; done + 2 <= classes; done += 2)
        add_gradient(entries, errors + done, classes, gradient + done, 2);
    if (done < classes)
        add_gradient(entries, errors + done, classes, gradient + done, 1);
}

/* An LbfgsObjective. */
static double mean_loss(const double *weights, double *gradient, void *data)
{
    const Problem *problem = data;
    const SparseMatrix *features = problem->features;
    size_t classes = problem->classes;
    size_t penalised = features->column_count * classes;
    double penalty = 1 / (double)sparse_rows(features);
    double loss = 0;
    for (size_t i = 0; i < penalised + classes; i++) {
        gradient[i] = i < penalised ? penalty * weights[i] : 0;
        loss += gradient[i] * weights[i] / 2;
    }
    double *restrict errors = problem->errors;
    for (size_t row = 0; row < sparse_rows(features); row++) {
        uint32_t label = problem->labels[row];
        softmax_row(weights, classes, features, row, errors);
        loss -= problem->row_weights[label] * log(MAX(errors[label], DBL_MIN));
        errors[label] -= 1;
        for (size_t k = 0; k < classes; k++) {
            errors[k] *= problem->row_weights[label];
            gradient[penalised + k] += errors[k];
        }
        add_row_gradient(entries_of(features, row), errors, classes, gradient);
    }
    return loss;
}

static void measure_features(const Problem *problem)
{
    const SparseMatrix *features = problem->features;
    double *squares = problem->scales;
    for (size_t row = 0; row < sparse_rows(features); row++) {
        double weight = problem->row_weights[problem->labels[row]];
        Entries entries = entries_of(features, row);
        for (const SparseEntry *entry = entries.first; entry < entries.end; entry++) {
            problem->means[entry->column] += weight * entry->value;
            squares[entry->column] += weight * entry->value * entry->value;
        }
    }
    double curvature = USUAL_CURVATURE / (double)problem->classes;
    double penalty = 1 / (double)sparse_rows(features);
    for (size_t i = 0; i < features->column_count; i++)
        problem->scales[i] =
            1 / (penalty + curvature * fmax(squares[i] - pow(problem->means[i], 2), 0));
    problem->scales[features->column_count] = 1 / curvature;
}

/* An LbfgsPreconditioner: a step is taken as if the features were centred and standardised. The
 * minimum stays where it is, and far fewer steps reach it. */
static void precondition(double *vector, void *data)
{
    const Problem *problem = data;
    size_t classes = problem->classes;
    size_t count = problem->features->column_count;
    double *restrict intercepts = vector + count * classes;
    double *restrict slopes = memcpy(problem->errors, intercepts, classes * sizeof(double));
    for (size_t k = 0; k < classes; k++)
        intercepts[k] *= problem->scales[count];
    for (size_t i = 0; i < count; i++) {
        double mean = problem->means[i];
        for (size_t k = 0; k < classes; k++) {
            double step = (vector[i * classes + k] - mean * slopes[k]) * problem->scales[i];
            vector[i * classes + k] = step;
            intercepts[k] -= mean * step;
        }
    }
}

LogisticRegression *logistic_fit(const SparseMatrix *features, const uint32_t *labels,
                                 size_t class_count, Progress progress, const Job *job,
                                 GError **error)
{
    g_autofree double *row_weights = g_new0(double, class_count);
    g_autofree double *errors = g_new(double, class_count);
    size_t present = 0;
    for (size_t row = 0; row < sparse_rows(features); row++)
        present += row_weights[labels[row]]++ == 0;
    for (size_t k = 0; k < class_count; k++)
        row_weights[k] = row_weights[k] > 0 ? 1 / (row_weights[k] * (double)present) : 0;
    g_autoptr(LogisticRegression) model = logistic_new(features->column_count, class_count);
    g_autofree double *means = g_new0(double, features->column_count + 1);
    g_autofree double *scales = g_new0(double, features->column_count + 1);
    Problem problem = {features, labels, class_count, row_weights, errors, means, scales};
    measure_features(&problem);
    if (!lbfgs_minimise((LbfgsProblem){mean_loss, precondition, &problem, progress}, model->weights,
                        logistic_size(model), TOLERANCE, MAX_STEPS, job, error))
        return NULL;
    return g_steal_pointer(&model);
}

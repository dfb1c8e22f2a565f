#include "ml/logistic.h"

#include "ml/lbfgs.h"

#include <math.h>

#define TOLERANCE 1e-5
#define MAX_STEPS 500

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

static uint32_t softmax_row(const double *weights, size_t classes, const SparseMatrix *features,
                            size_t row, double *restrict probabilities)
{
    const SparseEntry *end = sparse_row(features, row + 1);
    uint32_t best = 0;
    for (uint32_t k = 0; k < classes; k++) {
        double score = weights[features->column_count * classes + k];
        for (const SparseEntry *feature = sparse_row(features, row); feature < end; feature++)
            score += feature->value * weights[feature->column * classes + k];
        probabilities[k] = score;
        best = score > probabilities[best] ? k : best;
    }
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
} Problem;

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
        const SparseEntry *end = sparse_row(features, row + 1);
        for (size_t k = 0; k < classes; k++) {
            double error = errors[k] * problem->row_weights[label];
            gradient[penalised + k] += error;
            for (const SparseEntry *feature = sparse_row(features, row); feature < end; feature++)
                gradient[feature->column * classes + k] += error * feature->value;
        }
    }
    return loss;
}

LogisticRegression *logistic_fit(const SparseMatrix *features, const uint32_t *labels,
                                 size_t class_count, const Job *job, GError **error)
{
    g_autofree double *row_weights = g_new0(double, class_count);
    g_autofree double *errors = g_new(double, class_count);
    size_t present = 0;
    for (size_t row = 0; row < sparse_rows(features); row++)
        present += row_weights[labels[row]]++ == 0;
    for (size_t k = 0; k < class_count; k++)
        row_weights[k] = row_weights[k] > 0 ? 1 / (row_weights[k] * (double)present) : 0;
    g_autoptr(LogisticRegression) model = logistic_new(features->column_count, class_count);
    Problem problem = {features, labels, class_count, row_weights, errors};
    if (!lbfgs_minimise(mean_loss, &problem, model->weights, logistic_size(model), TOLERANCE,
                        MAX_STEPS, job, error))
        return NULL;
    return g_steal_pointer(&model);
}

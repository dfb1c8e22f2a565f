#include "ml/naive_bayes.h"

#include "ml/probabilities.h"
#include "ml/sparse.h"

#include <math.h>

#define VARIANCE_SMOOTHING 1e-9 /* a fraction of the column's overall variance */

struct NaiveBayes {
    size_t classes;
    double *log_priors; /* of each class, plus the terms that are the same for every row */
    /* Multinomial: a row for each code, with log(1 + count) in each class that has the code. */
    SparseMatrix *counts;
    double *means, *precisions; /* Gaussian: a row for each class */
};

void naive_bayes_free(NaiveBayes *bayes)
{
    g_free(bayes->log_priors);
    g_clear_pointer(&bayes->counts, sparse_free);
    g_free(bayes->means);
    g_free(bayes->precisions);
    g_free(bayes);
}

/* `log_priors` starts as the classes' counts. */
static NaiveBayes *bayes_new(const uint32_t *labels, size_t rows, size_t classes)
{
    NaiveBayes *bayes = g_new(NaiveBayes, 1);
    *bayes = (NaiveBayes){.classes = classes, .log_priors = g_new0(double, classes)};
    for (size_t row = 0; row < rows; row++)
        bayes->log_priors[labels[row]]++;
    return bayes;
}

NaiveBayes *naive_bayes_fit_multinomial(DenseMatrix codes, const uint32_t *labels, size_t classes)
{
    NaiveBayes *bayes = bayes_new(labels, codes.rows, classes);
    size_t cells = codes.rows * codes.columns;
    size_t code_count = 0;
    for (size_t i = 0; i < cells; i++)
        code_count = MAX(code_count, (size_t)codes.values[i] + 1);
    /* A counting sort of the labels by code. */
    g_autofree size_t *starts = g_new0(size_t, code_count + 2);
    g_autofree uint32_t *gathered = g_new0(uint32_t, cells + 1);
    for (size_t i = 0; i < cells; i++)
        starts[(size_t)codes.values[i] + 2]++;
    for (size_t code = 0; code < code_count; code++)
        starts[code + 2] += starts[code + 1];
    for (size_t i = 0; i < cells; i++)
        gathered[starts[(size_t)codes.values[i] + 1]++] = labels[i / codes.columns];
    bayes->counts = sparse_new(classes);
    g_autofree uint32_t *counts = g_new0(uint32_t, classes);
    double distinct_codes = 0;
    for (size_t code = 0; code < code_count; code++) {
        for (size_t i = starts[code]; i < starts[code + 1]; i++)
            counts[gathered[i]]++;
        for (size_t i = starts[code]; i < starts[code + 1]; counts[gathered[i++]] = 0)
            if (counts[gathered[i]] > 0)
                sparse_add(bayes->counts, gathered[i], log1p(counts[gathered[i]]));
        sparse_end_row(bayes->counts);
        distinct_codes += starts[code + 1] > starts[code];
    }
    double length = (double)codes.columns;
    for (size_t k = 0; k < classes; k++)
        bayes->log_priors[k] = log(bayes->log_priors[k]) -
                               length * log(length * bayes->log_priors[k] + distinct_codes);
    return bayes;
}

/* Both add the share of one row among `count`. */
static void add_to_means(double *means, const float *row, size_t width, double count)
{
    for (size_t c = 0; c < width; c++)
        means[c] += row[c] / count;
}

static void add_to_variances(double *variances, const double *means, const float *row, size_t width,
                             double count)
{
    for (size_t c = 0; c < width; c++)
        variances[c] += (row[c] - means[c]) * (row[c] - means[c]) / count;
}

NaiveBayes *naive_bayes_fit_gaussian(DenseMatrix features, const uint32_t *labels, size_t classes)
{
    NaiveBayes *bayes = bayes_new(labels, features.rows, classes);
    size_t width = features.columns;
    /* There is a row for each class, and a last row for all classes together. */
    double *means = bayes->means = g_new0(double, (classes + 1) * width);
    double *variances = bayes->precisions = g_new0(double, (classes + 1) * width);
    for (size_t row = 0; row < features.rows; row++) {
        const float *values = dense_row(features, row);
        add_to_means(means + labels[row] * width, values, width, bayes->log_priors[labels[row]]);
        add_to_means(means + classes * width, values, width, (double)features.rows);
    }
    for (size_t row = 0; row < features.rows; row++) {
        const float *values = dense_row(features, row);
        size_t own = labels[row] * width;
        size_t all = classes * width;
        add_to_variances(variances + own, means + own, values, width,
                         bayes->log_priors[labels[row]]);
        add_to_variances(variances + all, means + all, values, width, (double)features.rows);
    }
    /* Turn the counts into log priors, and the variances into precisions. */
    for (size_t k = 0; k < classes; k++) {
        bayes->log_priors[k] = log(bayes->log_priors[k]);
        for (size_t c = 0; c < width; c++) {
            double whole = variances[classes * width + c];
            bool varies = whole > 1e-12 * pow(means[classes * width + c], 2);
            double *cell = &variances[k * width + c];
            *cell = varies ? 1 / (*cell + VARIANCE_SMOOTHING * whole) : 0;
            bayes->log_priors[k] += varies ? log(*cell) / 2 : 0;
        }
    }
    return bayes;
}

void naive_bayes_predict_proba(const NaiveBayes *bayes, DenseMatrix features,
                               DenseMatrix probabilities)
{
    g_autofree double *logs = g_new(double, bayes->classes);
    for (size_t row = 0; row < features.rows; row++) {
        const float *values = dense_row(features, row);
        memcpy(logs, bayes->log_priors, bayes->classes * sizeof(double));
        for (size_t c = 0; bayes->counts && c < features.columns; c++) {
            size_t code = (size_t)values[c];
            if (code < sparse_rows(bayes->counts))
                for (const SparseEntry *one = sparse_row(bayes->counts, code);
                     one < sparse_row(bayes->counts, code + 1); one++)
                    logs[one->column] += one->value;
        }
        for (size_t k = 0, at = 0; bayes->means && k < bayes->classes; k++)
            for (size_t c = 0; c < features.columns; c++, at++)
                logs[k] -= (values[c] - bayes->means[at]) * (values[c] - bayes->means[at]) *
                           bayes->precisions[at] / 2;
        probabilities_softmax(logs, bayes->classes, 1, dense_row(probabilities, row));
    }
}

#include "ml/naive_bayes.h"

#include "ml/probabilities.h"
#include "ml/sparse.h"

#include <math.h>

#define VARIANCE_SMOOTHING 1e-9 /* of a column's own */

struct NaiveBayes {
    size_t classes;
    double *log_priors; /* each class's logarithm, before any feature */
    SparseMatrix
        *counts; /* multinomial: for each code, the classes that have it and log(1 + how often) */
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

/* Its bases are the classes' counts. */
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
    /* The labels are gathered by code. */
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
    double seen = 0;
    for (size_t code = 0; code < code_count; code++) {
        for (size_t i = starts[code]; i < starts[code + 1]; i++)
            counts[gathered[i]]++;
        for (size_t i = starts[code]; i < starts[code + 1]; counts[gathered[i++]] = 0)
            if (counts[gathered[i]] > 0)
                sparse_add(bayes->counts, gathered[i], log1p(counts[gathered[i]]));
        sparse_end_row(bayes->counts);
        seen += starts[code + 1] > starts[code];
    }
    double length = (double)codes.columns;
    for (size_t k = 0; k < classes; k++)
        bayes->log_priors[k] =
            log(bayes->log_priors[k]) - length * log(length * bayes->log_priors[k] + seen);
    return bayes;
}

NaiveBayes *naive_bayes_fit_gaussian(DenseMatrix features, const uint32_t *labels, size_t classes)
{
    NaiveBayes *bayes = bayes_new(labels, features.rows, classes);
    size_t width = features.columns;
    /* A last row is of all the classes together. */
    double *means = bayes->means = g_new0(double, (classes + 1) * width);
    double *variances = bayes->precisions = g_new0(double, (classes + 1) * width);
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t row = 0; row < features.rows; row++) {
            const size_t groups[] = {labels[row], classes};
            const double sizes[] = {bayes->log_priors[labels[row]], (double)features.rows};
            for (size_t g = 0; g < 2; g++) {
                for (size_t c = 0, at = groups[g] * width; c < width; c++, at++) {
                    double value = dense_row(features, row)[c];
                    *(pass ? &variances[at] : &means[at]) +=
                        (pass ? (value - means[at]) * (value - means[at]) : value) / sizes[g];
                }
            }
        }
    }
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

#include "ml/probabilities.h"

#include <math.h>

void probabilities_softmax(const double *logs, size_t count, double temperature, float *row)
{
    double top = -DBL_MAX;
    for (size_t k = 0; k < count; k++)
        top = MAX(top, logs[k]);
    float sum = 0;
    for (size_t k = 0; k < count; k++)
        sum += row[k] = (float)exp((logs[k] - top) / temperature);
    for (size_t k = 0; sum > 0 && k < count; k++)
        row[k] /= sum;
}

uint32_t probabilities_argmax(const float *row, size_t count)
{
    uint32_t best = 0;
    for (uint32_t k = 1; k < count; k++)
        if (row[k] > row[best])
            best = k;
    return best;
}

size_t probabilities_rank(const float *row, size_t count, uint32_t label)
{
    size_t rank = 0;
    for (size_t k = 0; k < count; k++)
        rank += k < label ? row[k] >= row[label] : row[k] > row[label];
    return rank;
}

double brier_score(const float *row, size_t count, uint32_t label)
{
    double error = 1 - 2.0 * row[label];
    for (size_t k = 0; k < count; k++)
        error += (double)row[k] * row[k];
    return error;
}

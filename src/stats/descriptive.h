/* Descriptive statistics of a sample. The mean and the median of an empty sample are NaN. */
#pragma once

#include "util/error.h"

/* Borrows its values. */
typedef struct {
    const double *values;
    size_t count;
} DataSample;

/* A view of an array of double. */
static inline DataSample sample_of_array(const GArray *values)
{
    return (DataSample){(const double *)(const void *)values->data, values->len};
}

double sample_mean(DataSample sample);
double sample_median(DataSample sample);
/* The sample standard deviation, whose variance is divided by n - 1; NaN for fewer than two values.
 */
double sample_sd(DataSample sample);
/* Half the width of the 95% t interval of the mean; NaN likewise. */
double sample_margin(DataSample sample);
/* The values in ascending order. The caller frees them. */
double *sample_sorted(DataSample sample);

typedef struct {
    double mean;
    double sd; /* the population standard deviation: its variance is divided by n, not n - 1 */
} MeanSd;

MeanSd sample_mean_sd(DataSample sample);

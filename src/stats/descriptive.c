#include "stats/descriptive.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

double sample_mean(DataSample sample)
{
    double sum = 0;
    for (size_t i = 0; i < sample.count; i++)
        sum += sample.values[i];
    return sample.count ? sum / (double)sample.count : NAN;
}

double *sample_sorted(DataSample sample)
{
    double *sorted = g_memdup2(sample.values, sample.count * sizeof(double));
    gsl_sort(sorted, 1, sample.count);
    return sorted;
}

double sample_median(DataSample sample)
{
    g_autofree double *sorted = sample_sorted(sample);
    return sample.count ? gsl_stats_median_from_sorted_data(sorted, 1, sample.count) : NAN;
}

MeanSd sample_mean_sd(DataSample sample)
{
    MeanSd result = {0};
    for (size_t i = 0; i < sample.count; i++)
        result.mean += sample.values[i] / (double)sample.count;
    for (size_t i = 0; i < sample.count; i++)
        result.sd += pow(sample.values[i] - result.mean, 2) / (double)sample.count;
    result.sd = sqrt(result.sd);
    return result;
}

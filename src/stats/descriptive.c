#include "stats/descriptive.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

double sample_mean(DataSample sample)
{
    return sample.count ? gsl_stats_mean(sample.values, 1, sample.count) : NAN;
}

double sample_sd(DataSample sample)
{
    return sample.count > 1 ? gsl_stats_sd(sample.values, 1, sample.count) : NAN;
}

double sample_margin(DataSample sample)
{
    double n = (double)sample.count;
    return n > 1 ? gsl_cdf_tdist_Qinv(0.025, n - 1) * sample_sd(sample) / sqrt(n) : NAN;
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
    double mean = sample_mean(sample);
    return (MeanSd){mean, gsl_stats_sd_with_fixed_mean(sample.values, 1, sample.count, mean)};
}

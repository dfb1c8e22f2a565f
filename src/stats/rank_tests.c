#include "stats/rank_tests.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>

enum { MAX_EXACT_PAIRS = 50, MAX_EXACT_PAIRS_WITH_TIES = 13 };

/* Replaces the values by their ranks, from 1; equal values share their mean rank. Returns the sum
 * of t³ - t over the runs of t equal values. */
static double replace_by_ranks(double *values, size_t count)
{
    g_autofree size_t *order = g_new(size_t, count + 1);
    gsl_sort_index(order, values, 1, count);
    double ties = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && values[order[end]] == values[order[first]])
            end++;
        double tied = (double)(end - first);
        ties += tied * tied * tied - tied;
        for (size_t i = first; i < end; i++)
            values[order[i]] = (double)(first + end + 1) / 2;
    }
    return ties;
}

/* The chance that the ranks which a fair coin picks sum to at most `limit`. Doubled, a rank is a
 * whole number. */
static double signed_rank_tail(const double *ranks, size_t count, double limit)
{
    size_t top = (size_t)(2 * limit);
    g_autofree double *ways = g_new0(double, top + 1);
    ways[0] = 1;
    for (size_t i = 0; i < count; i++) {
        size_t rank = (size_t)(2 * ranks[i]);
        for (size_t sum = top + 1; sum-- > rank;)
            ways[sum] += ways[sum - rank];
    }
    double total = 0;
    for (size_t sum = 0; sum <= top; sum++)
        total += ways[sum];
    return ldexp(total, -(int)count);
}

RankTest wilcoxon_signed_rank(DataSample differences)
{
    if (differences.count == 0)
        return (RankTest){NAN, NAN};
    g_autofree double *ranks = g_new0(double, differences.count);
    size_t count = 0;
    for (size_t i = 0; i < differences.count; i++)
        if (differences.values[i] != 0)
            ranks[count++] = fabs(differences.values[i]);
    if (count == 0)
        return (RankTest){0, 1};
    double ties = replace_by_ranks(ranks, count);
    double positive = 0;
    for (size_t i = 0, rank = 0; i < differences.count; i++) {
        positive += differences.values[i] > 0 ? ranks[rank] : 0;
        rank += differences.values[i] != 0;
    }
    double n = (double)count;
    double smaller = fmin(positive, n * (n + 1) / 2 - positive);
    bool is_untied = ties == 0 && count == differences.count;
    if (differences.count <= (is_untied ? MAX_EXACT_PAIRS : MAX_EXACT_PAIRS_WITH_TIES))
        return (RankTest){smaller, fmin(2 * signed_rank_tail(ranks, count, smaller), 1)};
    double sd = sqrt((n * (n + 1) * (2 * n + 1) - ties / 2) / 24);
    return (RankTest){smaller, 2 * gsl_cdf_ugaussian_Q((n * (n + 1) / 4 - smaller) / sd)};
}

/* `untied` is the share of the ranks' variance that ties leave. */
static RankTest chi_square_test(double statistic, double untied, size_t groups)
{
    if (!(untied > 0))
        return (RankTest){NAN, NAN};
    return (RankTest){statistic / untied,
                      gsl_cdf_chisq_Q(statistic / untied, (double)(groups - 1))};
}

RankTest kruskal_wallis(const DataSample *groups, size_t count)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(double));
    for (size_t g = 0; g < count; g++)
        g_array_append_vals(all, groups[g].values, (unsigned)groups[g].count);
    double *ranks = (double *)(void *)all->data;
    double ties = replace_by_ranks(ranks, all->len);
    double n = all->len;
    double squares = 0;
    for (size_t g = 0, first = 0; g < count; first += groups[g++].count)
        squares += (double)groups[g].count *
                   pow(sample_mean((DataSample){ranks + first, groups[g].count}) - (n + 1) / 2, 2);
    return chi_square_test(12 * squares / (n * (n + 1)), 1 - ties / (n * n * n - n), count);
}

RankTest friedman(const DataSample *groups, size_t count)
{
    g_autofree double *ranks = g_new(double, count);
    g_autofree double *sums = g_new0(double, count);
    double ties = 0;
    for (size_t i = 0; i < groups->count; i++) {
        for (size_t g = 0; g < count; g++)
            ranks[g] = groups[g].values[i];
        ties += replace_by_ranks(ranks, count);
        for (size_t g = 0; g < count; g++)
            sums[g] += ranks[g];
    }
    double n = (double)groups->count;
    double k = (double)count;
    double squares = 0;
    for (size_t g = 0; g < count; g++)
        squares += pow(sums[g] - n * (k + 1) / 2, 2);
    return chi_square_test(12 * squares / (n * k * (k + 1)), 1 - ties / (n * (k * k * k - k)),
                           count);
}

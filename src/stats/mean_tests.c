#include "stats/mean_tests.h"

#include "stats/significance.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_gamma.h>
#include <math.h>

enum { BISECTIONS = 50 };

#define TAIL 0.025 /* on each side of a 95% interval */

Design design_of(size_t groups, bool same_people)
{
    if (groups == 2)
        return same_people ? DESIGN_PAIRED : DESIGN_INDEPENDENT;
    return same_people ? DESIGN_REPEATED_MEASURES : DESIGN_ONE_WAY;
}

/* Whether a standard deviation is more than the rounding error of the groups' values. */
static bool varies(double sd, const DataSample *groups, size_t count)
{
    double scale = 0;
    for (size_t g = 0; g < count; g++)
        scale = fmax(scale, fabs(sample_mean(groups[g])));
    return sd > 1e-12 * scale;
}

static void fill_t(MeanTest *test, double difference, double standard_error, double df)
{
    double margin = gsl_cdf_tdist_Qinv(TAIL, df) * standard_error;
    test->statistic = difference / standard_error;
    test->df = df;
    test->p = 2 * gsl_cdf_tdist_Q(fabs(test->statistic), df);
    test->ci_low = difference - margin;
    test->ci_high = difference + margin;
}

static void test_paired(MeanTest *test, const DataSample *groups)
{
    g_autofree double *values = g_new(double, groups->count);
    for (size_t i = 0; i < groups->count; i++)
        values[i] = groups[0].values[i] - groups[1].values[i];
    DataSample differences = {values, groups->count};
    test->ranks = wilcoxon_signed_rank(differences);
    double sd = sample_sd(differences);
    if (!varies(sd, groups, 2))
        return;
    double n = (double)differences.count;
    fill_t(test, sample_mean(differences), sd / sqrt(n), n - 1);
    test->effect = sample_mean(differences) / sd;
}

static void test_independent(MeanTest *test, const DataSample *groups)
{
    MannWhitney ranks = mann_whitney(groups[0], groups[1]);
    test->ranks = (RankTest){ranks.u, ranks.p};
    double n_a = (double)groups[0].count;
    double n_b = (double)groups[1].count;
    double variance_a = pow(sample_sd(groups[0]), 2);
    double variance_b = pow(sample_sd(groups[1]), 2);
    double pooled_sd = sqrt(((n_a - 1) * variance_a + (n_b - 1) * variance_b) / (n_a + n_b - 2));
    if (!varies(pooled_sd, groups, 2))
        return;
    double a = variance_a / n_a;
    double b = variance_b / n_b;
    double difference = sample_mean(groups[0]) - sample_mean(groups[1]);
    /* The degrees of freedom are Welch and Satterthwaite's. */
    fill_t(test, difference, sqrt(a + b), pow(a + b, 2) / (a * a / (n_a - 1) + b * b / (n_b - 1)));
    test->effect = difference / pooled_sd;
}

/* The chance that a noncentral F lies below the test's: a Poisson mixture of beta distributions.
 * Its terms change slowly where there are many, so only some of those are summed. */
static double noncentral_f_cdf(const MeanTest *test, double noncentrality)
{
    double x = test->df * test->statistic / (test->df * test->statistic + test->df_error);
    double mean = noncentrality / 2;
    if (mean == 0)
        return gsl_cdf_beta_P(x, test->df / 2, test->df_error / 2);
    double reach = 8 * sqrt(mean) + 8;
    double first = floor(fmax(mean - reach, 0));
    double step = fmax(floor(sqrt(mean) / 4), 1);
    double sum = 0;
    double weights = 0;
    for (size_t i = 0; (double)i * step < 2 * reach; i++) {
        double j = first + (double)i * step;
        double weight = exp(j * log(mean) - mean - gsl_sf_lngamma(j + 1));
        sum += weight * gsl_cdf_beta_P(x, test->df / 2 + j, test->df_error / 2);
        weights += weight;
    }
    return sum / weights;
}

/* The η² under which F would fall below the test's with this chance; 0 if there is none. */
static double eta_squared_bound(const MeanTest *test, double chance)
{
    const double highest = 1 - 1e-7;
    double size = test->df + test->df_error + 1;
    if (noncentral_f_cdf(test, 0) <= chance)
        return 0;
    double low = 0;
    double high = highest;
    for (size_t i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        double found = noncentral_f_cdf(test, size * middle / (1 - middle));
        if (isnan(found))
            return NAN;
        *(found > chance ? &low : &high) = middle;
    }
    return low;
}

static void fill_f(MeanTest *test, double f, double df, double df_error)
{
    test->statistic = f;
    test->df = df;
    test->df_error = df_error;
    test->p = gsl_cdf_fdist_Q(f, df, df_error);
    test->effect = f * df / (f * df + df_error);
    test->ci_low = eta_squared_bound(test, 1 - TAIL);
    test->ci_high = eta_squared_bound(test, TAIL);
}

static void test_one_way(MeanTest *test, const DataSample *groups, size_t count)
{
    test->ranks = kruskal_wallis(groups, count);
    Anova anova = anova_one_way(groups, count);
    if (varies(sqrt(anova.variance), groups, count))
        fill_f(test, anova.f, (double)anova.between, (double)anova.within);
}

static void test_repeated_measures(MeanTest *test, const DataSample *groups, size_t count)
{
    test->ranks = friedman(groups, count);
    double n = (double)groups->count;
    g_autofree double *means = g_new(double, count);
    for (size_t g = 0; g < count; g++)
        means[g] = sample_mean(groups[g]);
    /* The sums of products of the residuals, which are what the group and the participant leave
     * unexplained. */
    g_autofree double *products = g_new0(double, count *count);
    g_autofree double *centred = g_new(double, count);
    for (size_t i = 0; i < groups->count; i++) {
        for (size_t g = 0; g < count; g++)
            centred[g] = groups[g].values[i] - means[g];
        double own = sample_mean((DataSample){centred, count});
        for (size_t cell = 0; cell < count * count; cell++)
            products[cell] += (centred[cell / count] - own) * (centred[cell % count] - own);
    }
    double error = 0;
    double squares = 0;
    for (size_t cell = 0; cell < count * count; cell++) {
        error += cell / count == cell % count ? products[cell] : 0;
        squares += products[cell] * products[cell];
    }
    double df = (double)count - 1;
    double variance = error / (df * (n - 1));
    if (!varies(sqrt(variance), groups, count))
        return;
    fill_f(test, n * pow(sample_sd((DataSample){means, count}), 2) / variance, df, df * (n - 1));
    test->epsilon = error * error / (df * squares);
    test->p_corrected =
        gsl_cdf_fdist_Q(test->statistic, test->epsilon * df, test->epsilon * test->df_error);
}

MeanTest mean_test(const DataSample *groups, size_t count, bool same_people)
{
    MeanTest test = {
        design_of(count, same_people), NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, {NAN, NAN}};
    if (test.design == DESIGN_PAIRED)
        test_paired(&test, groups);
    else if (test.design == DESIGN_INDEPENDENT)
        test_independent(&test, groups);
    else if (test.design == DESIGN_REPEATED_MEASURES)
        test_repeated_measures(&test, groups, count);
    else
        test_one_way(&test, groups, count);
    return test;
}

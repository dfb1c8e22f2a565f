#include "stats/significance.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>

enum { MAX_EXACT_SAMPLE = 8, INTEGRATION_STEPS = 400 };

/* The F test of an effect with this sum of squares. */
static Anova f_test(double squares, size_t between, size_t within, double variance)
{
    Anova anova = {squares / (double)between / variance, NAN, between, within, variance};
    if (isfinite(anova.f))
        anova.p = gsl_cdf_fdist_Q(anova.f, (double)between, (double)within);
    else if (isinf(anova.f))
        anova.p = 0;
    return anova;
}

Anova anova_one_way(const DataSample *groups, size_t count)
{
    size_t total = 0;
    double sum = 0;
    for (size_t g = 0; g < count; g++) {
        total += groups[g].count;
        sum += sample_mean(groups[g]) * (double)groups[g].count;
    }
    if (count < 2 || total <= count)
        return (Anova){.f = NAN, .p = NAN, .variance = NAN};
    double between = 0;
    double within = 0;
    for (size_t g = 0; g < count; g++) {
        double mean = sample_mean(groups[g]);
        between += (double)groups[g].count * pow(mean - sum / (double)total, 2);
        for (size_t i = 0; i < groups[g].count; i++)
            within += pow(groups[g].values[i] - mean, 2);
    }
    return f_test(between, count - 1, total - count, within / (double)(total - count));
}

void anova_two_way(const DataSample *cells, size_t rows, size_t columns,
                   Anova effects[TWO_WAY_EFFECTS])
{
    Anova whole = anova_one_way(cells, rows * columns);
    /* The means of the rows, and then of the columns. */
    g_autofree double *margins = g_new0(double, rows + columns);
    double mean = 0;
    for (size_t i = 0; i < rows * columns; i++) {
        margins[i / columns] += sample_mean(cells[i]) / (double)columns;
        margins[rows + i % columns] += sample_mean(cells[i]) / (double)rows;
        mean += sample_mean(cells[i]) / (double)(rows * columns);
    }
    double squares[TWO_WAY_EFFECTS] = {0};
    for (size_t i = 0; i < rows * columns; i++) {
        double row_effect = margins[i / columns] - mean;
        double column_effect = margins[rows + i % columns] - mean;
        const double parts[] = {row_effect, column_effect,
                                sample_mean(cells[i]) - mean - row_effect - column_effect};
        for (size_t effect = 0; effect < TWO_WAY_EFFECTS; effect++)
            squares[effect] += (double)cells[i].count * parts[effect] * parts[effect];
    }
    const size_t freedom[] = {rows - 1, columns - 1, (rows - 1) * (columns - 1)};
    for (size_t effect = 0; effect < TWO_WAY_EFFECTS; effect++)
        effects[effect] = f_test(squares[effect], freedom[effect], whole.within,
                                 freedom[effect] ? whole.variance : NAN);
}

/* The probability that `count` standard normal values span more than `range`. The integrand is
 * smooth and vanishes at both ends, so the rectangle rule is as good as any. */
static double range_exceeds(double range, size_t count)
{
    const double reach = 9;
    const double step = 2 * reach / INTEGRATION_STEPS;
    double sum = 0;
    for (size_t i = 0; i < INTEGRATION_STEPS; i++) {
        double largest = (double)i * step - reach;
        double below = gsl_cdf_ugaussian_P(largest);
        sum += gsl_ran_ugaussian_pdf(largest) *
               (pow(below, (double)count - 1) -
                pow(below - gsl_cdf_ugaussian_P(largest - range), (double)count - 1));
    }
    return (double)count * sum * step;
}

double tukey_p(Anova anova, DataSample a, DataSample b)
{
    double q = fabs(sample_mean(a) - sample_mean(b)) /
               sqrt(anova.variance / 2 * (1 / (double)a.count + 1 / (double)b.count));
    if (!isfinite(q))
        return isinf(q) ? 0 : NAN;
    /* The tail of the studentised range distribution. The integral runs over the logarithm of the
     * ratio of the estimated standard deviation to the true one. */
    double freedom = (double)anova.within;
    double low = -MAX(36 / freedom, 7 / sqrt(freedom));
    double step = (6 / sqrt(freedom) - low) / INTEGRATION_STEPS;
    double sum = 0;
    for (size_t i = 0; i < INTEGRATION_STEPS; i++) {
        double ratio = exp(low + (double)i * step);
        double chi_square = freedom * ratio * ratio;
        sum += 2 * chi_square * gsl_ran_chisq_pdf(chi_square, freedom) *
               range_exceeds(q * ratio, anova.between + 1);
    }
    return MIN(sum * step, 1);
}

TukeyPair tukey_compare(Anova anova, const DataSample *groups, size_t a, size_t b)
{
    double difference = sample_mean(groups[a]) - sample_mean(groups[b]);
    return (TukeyPair){.higher = difference < 0 ? b : a,
                       .lower = difference < 0 ? a : b,
                       .difference = fabs(difference),
                       .p = tukey_p(anova, groups[a], groups[b])};
}

/* The probability that U is at most `limit` for samples of these sizes, from the coefficients of
 * the Gaussian binomial. */
static double exact_tail(size_t small, size_t large, size_t limit)
{
    g_autofree double *ways = g_new0(double, limit + 1);
    ways[0] = 1;
    for (size_t i = 1; i <= small; i++) {
        for (size_t u = limit; u >= large + i; u--)
            ways[u] -= ways[u - large - i];
        for (size_t u = i; u <= limit; u++)
            ways[u] += ways[u - i];
    }
    double sum = 0;
    for (size_t u = 0; u <= limit; u++)
        sum += ways[u];
    for (size_t i = 1; i <= small; i++)
        sum *= (double)i / (double)(large + i);
    return sum;
}

double mann_whitney_p(double u, size_t a, size_t b, double ties)
{
    double pairs = (double)a * (double)b;
    double all = (double)(a + b);
    if (MIN(a, b) <= MAX_EXACT_SAMPLE && ties == 0)
        return fmin(2 * exact_tail(MIN(a, b), MAX(a, b), (size_t)fmin(u, pairs - u)), 1);
    double sd = sqrt(pairs / 12 * (all + 1 - ties / (all * (all - 1))));
    if (!(sd > 0))
        return 1;
    return fmin(2 * gsl_cdf_ugaussian_Q((fabs(u - pairs / 2) - 0.5) / sd), 1);
}

MannWhitney mann_whitney(DataSample a, DataSample b)
{
    if (a.count == 0 || b.count == 0)
        return (MannWhitney){NAN, NAN};
    g_autofree double *first = sample_sorted(a);
    g_autofree double *second = sample_sorted(b);
    double u = 0;
    double ties = 0; /* the sum of t^3 - t over the groups of t equal values */
                     /* Merge the sorted samples, one distinct value at a time. */
    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        double value = j == b.count || (i < a.count && first[i] < second[j]) ? first[i] : second[j];
        double below = (double)j;
        double tied_in_a = 0;
        for (; i < a.count && first[i] == value; i++)
            tied_in_a++;
        while (j < b.count && second[j] == value)
            j++;
        double tied = tied_in_a + (double)j - below;
        u += tied_in_a * (below + (double)j) / 2;
        ties += tied * tied * tied - tied;
    }
    return (MannWhitney){u, mann_whitney_p(u, a.count, b.count, ties)};
}

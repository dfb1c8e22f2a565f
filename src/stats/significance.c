#include "stats/significance.h"

#include "data/value.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>

enum { LARGEST_EXACT_GROUP = 8, STEPS = 400 };

double sample_mean(DataSample group)
{
    double sum = 0;
    for (size_t i = 0; i < group.count; i++)
        sum += group.values[i];
    return group.count ? sum / (double)group.count : NAN;
}

static int compare_doubles(const void *a, const void *b)
{
    return ORDER(*(const double *)a, *(const double *)b);
}

static double *sorted_copy(DataSample group)
{
    double *copy = g_memdup2(group.values, group.count * sizeof(double));
    qsort(copy, group.count, sizeof(double), compare_doubles);
    return copy;
}

double sample_median(DataSample group)
{
    if (group.count == 0)
        return NAN;
    g_autofree double *sorted = sorted_copy(group);
    size_t upper = group.count / 2;
    return (sorted[group.count - 1 - upper] + sorted[upper]) / 2;
}

static Anova anova_of(double squares, size_t between, size_t within, double variance)
{
    double f = squares / (double)between / variance;
    double p = isfinite(f) ? gsl_cdf_fdist_Q(f, (double)between, (double)within)
               : isinf(f)  ? 0
                           : NAN;
    return (Anova){f, p, between, within, variance};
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
    return anova_of(between, count - 1, total - count, within / (double)(total - count));
}

void anova_two_way(const DataSample *cells, size_t rows, size_t columns, Anova effects[3])
{
    Anova whole = anova_one_way(cells, rows * columns);
    g_autofree double *margins =
        g_new0(double, rows + columns); /* the rows' means, then the columns' */
    double mean = 0;
    for (size_t i = 0; i < rows * columns; i++) {
        margins[i / columns] += sample_mean(cells[i]) / (double)columns;
        margins[rows + i % columns] += sample_mean(cells[i]) / (double)rows;
        mean += sample_mean(cells[i]) / (double)(rows * columns);
    }
    double squares[3] = {0};
    for (size_t i = 0; i < rows * columns; i++) {
        double of_row = margins[i / columns] - mean;
        double of_column = margins[rows + i % columns] - mean;
        const double parts[] = {of_row, of_column,
                                sample_mean(cells[i]) - mean - of_row - of_column};
        for (size_t effect = 0; effect < 3; effect++)
            squares[effect] += (double)cells[i].count * parts[effect] * parts[effect];
    }
    const size_t freedom[] = {rows - 1, columns - 1, (rows - 1) * (columns - 1)};
    for (size_t effect = 0; effect < 3; effect++)
        effects[effect] = anova_of(squares[effect], freedom[effect], whole.within,
                                   freedom[effect] ? whole.variance : NAN);
}

/* The chance that `count` standard normal values span more than `range`. The integrand is smooth
 * and dies away at both ends, where a plain sum of even steps is as good as any rule. */
static double range_exceeds(double range, size_t count)
{
    const double reach = 9;
    const double step = 2 * reach / STEPS;
    double sum = 0;
    for (size_t i = 0; i < STEPS; i++) {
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
    /* The studentised range: over the logarithm of the estimated deviation's ratio to the true. */
    double freedom = (double)anova.within;
    double low = -MAX(36 / freedom, 7 / sqrt(freedom));
    double step = (6 / sqrt(freedom) - low) / STEPS;
    double sum = 0;
    for (size_t i = 0; i < STEPS; i++) {
        double ratio = exp(low + (double)i * step);
        double chi_square = freedom * ratio * ratio;
        sum += 2 * chi_square * gsl_ran_chisq_pdf(chi_square, freedom) *
               range_exceeds(q * ratio, anova.between + 1);
    }
    return MIN(sum * step, 1);
}

/* The chance of a U of at most `most`, from the coefficients of the Gaussian binomial. */
static double exact_tail(size_t small, size_t large, size_t most)
{
    g_autofree double *ways = g_new0(double, most + 1);
    ways[0] = 1;
    for (size_t i = 1; i <= small; i++) {
        for (size_t u = most; u >= large + i; u--)
            ways[u] -= ways[u - large - i];
        for (size_t u = i; u <= most; u++)
            ways[u] += ways[u - i];
    }
    double sum = 0;
    for (size_t u = 0; u <= most; u++)
        sum += ways[u];
    for (size_t i = 1; i <= small; i++)
        sum *= (double)i / (double)(large + i);
    return sum;
}

MannWhitney mann_whitney(DataSample a, DataSample b)
{
    if (a.count == 0 || b.count == 0)
        return (MannWhitney){NAN, NAN};
    g_autofree double *first = sorted_copy(a);
    g_autofree double *second = sorted_copy(b);
    double u = 0;
    double ties = 0;
    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        double value = j == b.count || (i < a.count && first[i] < second[j]) ? first[i] : second[j];
        double below = (double)j;
        double of_a = 0;
        for (; i < a.count && first[i] == value; i++)
            of_a++;
        while (j < b.count && second[j] == value)
            j++;
        double tied = of_a + (double)j - below;
        u += of_a * (below + (double)j) / 2;
        ties += tied * tied * tied - tied;
    }
    double pairs = (double)a.count * (double)b.count;
    double all = (double)(a.count + b.count);
    size_t small = MIN(a.count, b.count);
    if (small <= LARGEST_EXACT_GROUP && ties == 0)
        return (MannWhitney){
            u,
            fmin(2 * exact_tail(small, a.count + b.count - small, (size_t)fmin(u, pairs - u)), 1)};
    double deviation = sqrt(pairs / 12 * (all + 1 - ties / (all * (all - 1))));
    return (MannWhitney){
        u, deviation > 0 ? fmin(2 * gsl_cdf_ugaussian_Q((fabs(u - pairs / 2) - 0.5) / deviation), 1)
                         : 1};
}

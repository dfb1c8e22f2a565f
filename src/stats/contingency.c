#include "stats/contingency.h"

#include "data/value.h"

#include <gsl/gsl_sf_gamma.h>

#define LOG_TIE 1e-7 /* tables whose log probabilities differ by less are equally likely */
#define NEGLIGIBLE 1e-17

double smoothed_odds_ratio(Proportion a, Proportion b)
{
    return ((double)a.hits + 1) / ((double)(a.total - a.hits) + 1) *
           ((double)(b.total - b.hits) + 1) / ((double)b.hits + 1);
}

/* The distribution of the first proportion's hits, given both totals and all the hits. */
typedef struct {
    int64_t first, second, hits;
} Hypergeometric;

static double log_probability(Hypergeometric law, int64_t hits)
{
    return gsl_sf_lnchoose((unsigned)law.first, (unsigned)hits) +
           gsl_sf_lnchoose((unsigned)law.second, (unsigned)(law.hits - hits)) -
           gsl_sf_lnchoose((unsigned)(law.first + law.second), (unsigned)law.hits);
}

/* The probability of the counts from `near` to `far` that are no likelier than `log_limit`. Their
 * probabilities fall in that direction, `step`. */
static double tail(Hypergeometric law, int64_t near, int64_t far, int64_t step, double log_limit)
{
    int64_t count = (far - near) * step + 1;
    int64_t skipped = 0;
    for (int64_t end = count; skipped < end;) {
        int64_t middle = (skipped + end) / 2;
        if (log_probability(law, near + step * middle) > log_limit)
            skipped = middle + 1;
        else
            end = middle;
    }
    double sum = 0;
    for (int64_t i = skipped; i < count; i++) {
        double term = exp(log_probability(law, near + step * i));
        if (term <= NEGLIGIBLE * sum)
            break;
        sum += term;
    }
    return sum;
}

double fisher_exact_p(Proportion a, Proportion b)
{
    Hypergeometric law = {(int64_t)a.total, (int64_t)b.total, (int64_t)(a.hits + b.hits)};
    int64_t mode = (law.first + 1) * (law.hits + 1) / (law.first + law.second + 2);
    double log_limit = log_probability(law, (int64_t)a.hits) + LOG_TIE;
    return fmin(1, tail(law, mode, MAX(law.hits - law.second, 0), -1, log_limit) +
                       tail(law, mode + 1, MIN(law.hits, law.first), 1, log_limit));
}

static int compare_pointed(const void *a, const void *b)
{
    return ORDER(**(const double *const *)a, **(const double *const *)b);
}

void holm_adjust_each(GPtrArray *places)
{
    size_t count = places->len;
    g_ptr_array_sort(places, compare_pointed);
    double highest = 0;
    for (size_t i = 0; i < count; i++) {
        double *value = places->pdata[i];
        *value = highest = fmax(highest, fmin(1, *value * (double)(count - i)));
    }
}

void holm_adjust(double *p, size_t count)
{
    g_autoptr(GPtrArray) places = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(places, &p[i]);
    holm_adjust_each(places);
}

/* Compares two proportions, which make a contingency table of two by two, and corrects for many
 * such tests. */
#pragma once

#include "util/error.h"

typedef struct {
    size_t hits, total;
} Proportion;

/* The odds of a hit in `a` over those in `b`, with 1 added to each cell so that it is finite. */
double smoothed_odds_ratio(Proportion a, Proportion b);
/* Fisher's exact test, two-sided, as SciPy computes it. Costs about the square root of the totals.
 */
double fisher_exact_p(Proportion a, Proportion b);
/* Replaces p-values by Holm's, which bound the chance of any false finding among them. */
void holm_adjust(double *p, size_t count);
/* The same for values that lie apart. `places` points to each (double *), and is reordered. */
void holm_adjust_each(GPtrArray *places);

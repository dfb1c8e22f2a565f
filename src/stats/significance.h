/* Tests of significance, as SciPy computes them. A figure that the data cannot give is NaN. */
#pragma once

#include "util/error.h"

typedef struct {
    const double *values;
    size_t count;
} DataSample;

typedef struct {
    double f, p;
    size_t between, within; /* degrees of freedom */
    double variance;        /* within the groups, pooled */
} Anova;

Anova anova_one_way(const DataSample *groups, size_t count);
/* Of a balanced design, whose `cells` run along each row in turn and are of one size. Fills in the
 * effects of rows, of columns and of the two together. */
void anova_two_way(const DataSample *cells, size_t rows, size_t columns, Anova effects[3]);
/* Tukey's honestly significant difference between two of the groups that `anova` is of. */
double tukey_p(Anova anova, DataSample a, DataSample b);

typedef struct {
    double u; /* of the first group */
    double p; /* two-sided */
} MannWhitney;

/* Exact if a group has at most eight values and nothing is tied; otherwise by the normal
 * approximation, corrected for ties and for continuity. */
MannWhitney mann_whitney(DataSample a, DataSample b);

double sample_mean(DataSample group);
double sample_median(DataSample group);

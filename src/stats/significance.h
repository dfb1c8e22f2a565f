/* Significance tests: ANOVA, Tukey's HSD and Mann-Whitney U, as SciPy computes them. A figure that
 * the data cannot give is NaN. */
#pragma once

#include "stats/descriptive.h"

typedef struct {
    double f, p;
    size_t between, within; /* the degrees of freedom of the effect and of the error */
    double variance;        /* the pooled variance within the groups (the mean square error) */
} Anova;

Anova anova_one_way(const DataSample *groups, size_t count);

enum { EFFECT_ROWS, EFFECT_COLUMNS, EFFECT_INTERACTION, TWO_WAY_EFFECTS };

/* For a balanced design: `cells` is in row-major order, and all its samples have one size. */
void anova_two_way(const DataSample *cells, size_t rows, size_t columns,
                   Anova effects[TWO_WAY_EFFECTS]);

/* Tukey's honestly significant difference between two of the groups that `anova` was computed from.
 * Each call evaluates a double integral at 160,000 points. */
double tukey_p(Anova anova, DataSample a, DataSample b);

typedef struct {
    size_t higher, lower; /* the indices of the two groups, by their means */
    double difference;    /* of the means; never negative */
    double p;
} TukeyPair;

/* The same test of `groups[a]` and `groups[b]`, with its direction and size. */
TukeyPair tukey_compare(Anova anova, const DataSample *groups, size_t a, size_t b);

typedef struct {
    double u; /* of the first sample */
    double p; /* two-sided */
} MannWhitney;

/* Exact if a sample has at most eight values and nothing is tied; otherwise by the normal
 * approximation, corrected for ties and for continuity. */
MannWhitney mann_whitney(DataSample a, DataSample b);
/* Its p from U and the samples' sizes. `ties` is the sum of t^3 - t over the groups of t equal
 * values. */
double mann_whitney_p(double u, size_t a, size_t b, double ties);

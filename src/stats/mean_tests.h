/* Whether the means of two or more groups differ: the parametric test that suits the design, with
 * its effect size and confidence interval, and the test on ranks beside it. The figures are those
 * of SciPy and statsmodels. One that the data cannot give, as when nothing varies, is NaN. */
#pragma once

#include "stats/rank_tests.h"

typedef enum {
    DESIGN_PAIRED,            /* paired t, Cohen's dz, Wilcoxon's signed ranks */
    DESIGN_INDEPENDENT,       /* Welch's t, Cohen's d, Mann-Whitney's U */
    DESIGN_REPEATED_MEASURES, /* repeated-measures ANOVA, partial η², Friedman's test */
    DESIGN_ONE_WAY,           /* one-way ANOVA, η², Kruskal and Wallis's H */
    DESIGNS,
} Design;

Design design_of(size_t groups, bool same_people);

typedef struct {
    Design design;
    double statistic;    /* t, which is positive if the first mean is higher, or F */
    double df, df_error; /* the second is only F's */
    double p;
    double effect;
    /* At 95%: of the first mean less the second or, with more groups, of the effect size. */
    double ci_low, ci_high;
    double epsilon, p_corrected; /* Greenhouse and Geisser's, for repeated measures */
    RankTest ranks;
} MeanTest;

/* No group is empty. With `same_people`, value i of every group is of one participant. */
MeanTest mean_test(const DataSample *groups, size_t count, bool same_people);

/* Tests on ranks for two or more groups, with the choices that SciPy makes by default. All are
 * two-sided. A figure that the data cannot give is NaN. Mann-Whitney's U is in significance.h. */
#pragma once

#include "stats/descriptive.h"

typedef struct {
    double statistic, p;
} RankTest;

/* Wilcoxon's signed-rank test; the statistic is the smaller sum of ranks. Differences of 0 are
 * left out. p is exact for up to 50 pairs, or up to 13 if there are ties or zeros; otherwise it is
 * from the normal approximation, corrected for ties but not for continuity. */
RankTest wilcoxon_signed_rank(DataSample differences);
/* The statistic is H, corrected for ties. */
RankTest kruskal_wallis(const DataSample *groups, size_t count);
/* Value i of every group is of one participant. The statistic is χ², corrected for ties. */
RankTest friedman(const DataSample *groups, size_t count);

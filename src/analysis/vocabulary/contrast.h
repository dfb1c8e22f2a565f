/* Which activities tell two groups of sessions apart. Each session has a rate for each activity:
 * its occurrences per 1,000 atoms. The groups' rates are compared by the probability of
 * superiority, which is the Mann-Whitney U over the number of pairs, or the area under the ROC
 * curve. */
#pragma once

#include "analysis/vocabulary/occurrences.h"
#include "analysis/vocabulary/ranking.h"

typedef struct {
    double rates[2]; /* the mean over each group's sessions */
    double
        separation; /* the chance that a session of group 0 has the higher rate; ties count half */
} ActivityContrast;

/* One ActivityContrast for each symbol of the lexicon. Neither group is empty. The figures are
 * incomplete if the job is cancelled. The caller frees the array. */
ActivityContrast *contrast_groups(const Lexicon *lexicon, OccurrenceFinder *finder,
                                  const GArray *first, const GArray *second, const Job *job);
/* The `top` activities that are most typical of group `side` (0 or 1), as a ranking. */
GArray *rank_by_contrast(const Vocabulary *vocabulary, const ActivityContrast *contrasts,
                         size_t side, size_t top);

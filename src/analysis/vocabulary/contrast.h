/* Which actions and activities tell two groups of sessions apart. Sessions are compared by their
 * rates of keys and mouse movements, per 1,000 atoms, but by their counts of actions: by its rate,
 * a login would be typical of short sessions. The size of a difference is the probability of
 * superiority, which is the Mann-Whitney U over the number of pairs, or the area under the ROC
 * curve. docs/methods/vocabulary.md says how its evidence is weighed. */
#pragma once

#include "analysis/vocabulary/occurrences.h"
#include "analysis/vocabulary/ranking.h"

typedef struct {
    size_t sessions[2]; /* of each group that have it */
    size_t example;     /* one of those */
    double rates[2];    /* the mean over each group's sessions */
    double separation;  /* the chance that a session of group 0 has it more; ties count half */
    double p, p_holm;   /* the second is corrected for all the tests; both are NaN without a test */
} ActivityContrast;

typedef struct {
    const Lexicon *lexicon;
    ActivityContrast *items; /* by symbol */
    size_t sessions[2];
    size_t tests;
    /* Nothing is beyond chance, but a group is too small for that to say much. */
    bool inconclusive;
} Contrasts;

/* Neither group is empty. The figures are incomplete if the job is cancelled. The caller clears the
 * result. */
Contrasts contrast_groups(const Lexicon *lexicon, OccurrenceFinder *finder, const GArray *first,
                          const GArray *second, Job *job);
void contrasts_clear(Contrasts *contrasts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Contrasts, contrasts_clear)

/* At most `top` symbols (Symbol) that are typical of group `side` (0 or 1): those beyond chance,
 * the strongest evidence first, or if the comparison is inconclusive, those that separate best. The
 * caller frees the array. */
GArray *rank_by_contrast(const Contrasts *contrasts, size_t side, size_t top);

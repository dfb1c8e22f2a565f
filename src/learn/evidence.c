#include "learn/evidence.h"

#include <math.h>

#define UNSEEN 1e-4 /* the probability of a symbol before any is counted */

struct Evidence {
    size_t goals;
    Contexts **contexts; /* of each goal, and then of all */
    double *sequences;   /* how many each goal has */
};

Evidence *evidence_new(size_t goals)
{
    Evidence *evidence = g_new(Evidence, 1);
    *evidence = (Evidence){goals, g_new(Contexts *, goals + 1), g_new0(double, goals + 1)};
    for (size_t goal = 0; goal <= goals; goal++)
        evidence->contexts[goal] = contexts_new(EVIDENCE_ORDERS - 1);
    return evidence;
}

void evidence_free(Evidence *evidence)
{
    for (size_t goal = 0; goal <= evidence->goals; goal++)
        contexts_free(evidence->contexts[goal]);
    g_free(evidence->contexts);
    g_free(evidence->sequences);
    g_free(evidence);
}

void evidence_learn(Evidence *evidence, const Symbol *sequence, size_t length, uint32_t goal)
{
    evidence->sequences[goal]++;
    for (size_t at = 0; at < length; at++) {
        contexts_learn(evidence->contexts[goal], sequence, at);
        contexts_learn(evidence->contexts[evidence->goals], sequence, at);
    }
}

void evidence_open(const Evidence *evidence, double *ledger)
{
    for (size_t i = 0; i < EVIDENCE_ORDERS * evidence->goals; i++)
        ledger[i] = log(evidence->sequences[i % evidence->goals]);
}

/* The symbol's probability at each order, starting from `base`. */
static void smooth(const Contexts *contexts, const Symbol *sequence, size_t at, double base,
                   double probabilities[EVIDENCE_ORDERS])
{
    const Context *found[LONGEST_CONTEXT + 1];
    size_t count = contexts_find(contexts, sequence, at, found);
    for (size_t order = 0; order < EVIDENCE_ORDERS; order++) {
        if (order < count) {
            const Follower *follower = contexts_follower_of(contexts, found[order], sequence[at]);
            base = ((follower ? follower->count : 0) + found[order]->distinct * base) /
                   ((double)found[order]->count + found[order]->distinct);
        }
        probabilities[order] = base;
    }
}

void evidence_enter(const Evidence *evidence, const Symbol *sequence, size_t at, double *ledger)
{
    double usual[EVIDENCE_ORDERS];
    smooth(evidence->contexts[evidence->goals], sequence, at, UNSEEN, usual);
    for (size_t goal = 0; goal < evidence->goals; goal++) {
        double own[EVIDENCE_ORDERS];
        smooth(evidence->contexts[goal], sequence, at, usual[0], own);
        for (size_t order = 0; order < EVIDENCE_ORDERS; order++)
            ledger[order * evidence->goals + goal] += log(own[order] / usual[order]);
    }
}

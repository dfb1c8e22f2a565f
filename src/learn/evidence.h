/* The goal of a sequence, by evidence that adds up along it. Each goal has its own counts of what
 * follows what, smoothed by Witten and Bell's rule towards those of all goals together. */
#pragma once

#include "learn/contexts.h"

enum { EVIDENCE_ORDERS = 4 }; /* contexts of 0 to 3 symbols */

typedef struct Evidence Evidence;

Evidence *evidence_new(size_t goals);
void evidence_free(Evidence *evidence);
void evidence_learn(Evidence *evidence, const Symbol *sequence, size_t length, uint32_t goal);

/* A ledger has, for each order, a row of each goal's log odds. The first function starts one at the
 * goals' frequencies, and the second enters `sequence[at]`. */
void evidence_open(const Evidence *evidence, double *ledger);
void evidence_enter(const Evidence *evidence, const Symbol *sequence, size_t at, double *ledger);

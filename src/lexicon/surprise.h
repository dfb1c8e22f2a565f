/* How surprising an activity is: how much more often it occurs than it would if people chose each
 * next key, action or movement independently of the last. What needs no choice is no surprise: that
 * a pressed key comes up, that a held key repeats, or that a moving mouse goes on moving.
 * docs/methods/vocabulary.md has the formulas.
 *
 * Make a ChanceModel, add every sequence to it, and then ask what it expects. */
#pragma once

#include "lexicon/atoms.h"

typedef struct ChanceModel ChanceModel;

/* The names must outlive the model. */
ChanceModel *chance_model_new(const StringTable *atoms, Modality modality);
void chance_model_free(ChanceModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ChanceModel, chance_model_free)

void chance_model_add(ChanceModel *model, const Symbol *atoms, size_t length);
/* The natural logarithm of how often the atoms would occur by chance, without overlapping
 * themselves; a long activity's expected count is too small for a double. */
double chance_model_log_expected(const ChanceModel *model, const Symbol *atoms, size_t length);

/* The Poisson log-likelihood ratio of a count against its expectation, in bits. It is negative if
 * the count is the smaller. */
double surprise_bits(uint64_t observed, double log_expected);

/* Sequences being merged in place, with an index of where each pair of neighbours stands.
 * Merging a pair touches only its own places. Learning and encoding both run on this. */
#pragma once

#include "lexicon/vocabulary.h"

typedef struct {
    Symbol left, right;
    uint32_t adjacent; /* how often the two are neighbours now, overlaps included */
    uint32_t listed;   /* entries in `places` */
    uint32_t *places;  /* rising; some may no longer hold the pair */
} Pair;

typedef struct Merger Merger;

/* `vocabulary` gives the lengths of symbols. The merger works in the memory of `atoms`, which
 * cannot be read until it is freed, and then hold what it merged. Both must outlive it. New pairs
 * that are neighbours fewer than `fewest` times are not indexed. Fails past 4 billion atoms. */
Merger *merger_new(Sequences *atoms, const Vocabulary *vocabulary, uint32_t fewest, GError **error);
void merger_free(Merger *merger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Merger, merger_free)

/* Pairs are numbered in order of appearance. The pointers last until the next merge. */
size_t merger_pair_count(const Merger *merger);
Pair *merger_pair(const Merger *merger, size_t number);
Pair *merger_find(const Merger *merger, Symbol left, Symbol right);

/* How many replacements a left-to-right pass would make: `a a a` counts once. It never rises. */
uint32_t merger_replacements(const Merger *merger, Pair *pair);
/* Makes them. `symbol` must be in the vocabulary, and later than all that stand in the merger. */
void merger_apply(Merger *merger, Pair *pair, Symbol symbol);

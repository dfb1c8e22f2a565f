/* The working state of byte pair encoding: sequences that are merged in place, with an index of
 * where each pair of neighbouring symbols occurs. Merging a pair touches only its own positions.
 * Learning and encoding (bpe.h) both run on this. */
#pragma once

#include "lexicon/vocabulary.h"

typedef struct {
    Symbol left, right;
    uint32_t adjacent;       /* how often the two are neighbours now, overlaps included */
    uint32_t position_count; /* entries in `positions` */
    uint32_t *positions;     /* rising; some may no longer hold the pair */
} SymbolPair;

typedef struct PairIndex PairIndex;

/* `vocabulary` gives the lengths of symbols. The index works in the memory of `atoms`, which
 * cannot be read until the index is freed, and then holds the merged sequences. Both must
 * outlive the index. New pairs that occur fewer than `min_count` times are not indexed. The number
 * of `threads` changes no result. Fails past 4 billion atoms. */
PairIndex *pair_index_new(Sequences *atoms, const Vocabulary *vocabulary, uint32_t min_count,
                          size_t threads, GError **error);
void pair_index_free(PairIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PairIndex, pair_index_free)

/* Indexes all pairs afresh, with new numbers, and sets the `min_count` of later ones. It takes time
 * linear in the sequences. */
void pair_index_rebuild(PairIndex *index, uint32_t min_count);

/* A merge's new pairs are numbered after the older ones. The pointers last until the next merge. */
size_t pair_index_count(const PairIndex *index);
SymbolPair *pair_index_at(const PairIndex *index, size_t number);
SymbolPair *pair_index_find(const PairIndex *index, Symbol left, Symbol right);

/* How many replacements a left-to-right pass would make: `a a a` has one. The number never
 * rises. */
uint32_t pair_index_replacements(const PairIndex *index, SymbolPair *pair);
/* Replaces the pair by `symbol`, which must be in the vocabulary and later than every symbol in
 * the sequences. */
void pair_index_merge(PairIndex *index, SymbolPair *pair, Symbol symbol);

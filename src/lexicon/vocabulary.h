/* A vocabulary: atoms, numbered from 0, and then one symbol for each merge. */
#pragma once

#include "data/sequences.h"

typedef struct {
    Symbol left, right;
    uint64_t count; /* replacements made when this pair was merged */
} Merge;

typedef struct {
    size_t atom_count, merge_count;
    Merge *merges;
    uint32_t *lengths;     /* of every symbol, in atoms */
    size_t merge_capacity; /* for merges */
} Vocabulary;

Vocabulary *vocabulary_new(size_t atom_count, size_t max_merges);
void vocabulary_free(Vocabulary *vocabulary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Vocabulary, vocabulary_free)

/* Returns the new symbol; NO_SYMBOL if there is no room or the pair is not of known symbols. */
Symbol vocabulary_add(Vocabulary *vocabulary, Merge merge);

static inline size_t vocabulary_size(const Vocabulary *vocabulary)
{
    return vocabulary->atom_count + vocabulary->merge_count;
}

/* NULL for an atom. */
static inline const Merge *vocabulary_merge(const Vocabulary *vocabulary, Symbol symbol)
{
    return symbol < vocabulary->atom_count ? NULL
                                           : &vocabulary->merges[symbol - vocabulary->atom_count];
}

/* The atoms of `count` symbols; `length` gets how many. The caller frees the array. */
Symbol *vocabulary_decode(const Vocabulary *vocabulary, const Symbol *symbols, size_t count,
                          size_t *length);
/* The symbol's atoms: lengths[symbol] of them. The caller frees the array. */
Symbol *vocabulary_expand(const Vocabulary *vocabulary, Symbol symbol);

/* Given how often each symbol stands in an encoding, adds how often it stands inside others. */
void vocabulary_count_parts(const Vocabulary *vocabulary, uint64_t *counts);

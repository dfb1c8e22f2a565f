/* A byte pair encoding vocabulary. Its symbols are the atoms, numbered from 0, and then one for
 * each merge, in order. bpe.h learns one; the names of the atoms are kept elsewhere. */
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
    size_t merge_capacity; /* merges allocated */
} Vocabulary;

Vocabulary *vocabulary_new(size_t atom_count, size_t max_merges);
void vocabulary_free(Vocabulary *vocabulary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Vocabulary, vocabulary_free)

/* Returns the new symbol; NO_SYMBOL if the vocabulary is full or the pair has an unknown symbol. */
Symbol vocabulary_add(Vocabulary *vocabulary, Merge merge);

static inline size_t vocabulary_size(const Vocabulary *vocabulary)
{
    return vocabulary->atom_count + vocabulary->merge_count;
}

/* The merge that made the symbol; NULL for an atom. */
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

/* `counts` has how often each symbol occurs in an encoding. Adds how often each occurs inside
 * others. */
void vocabulary_count_parts(const Vocabulary *vocabulary, uint64_t *counts);

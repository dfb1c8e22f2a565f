/* Finds every symbol of a vocabulary in sequences of atoms, by the Aho-Corasick algorithm. What it
 * finds does not depend on the order of the merges, as an encoding does: "t h e" is found even
 * where the "t" was merged with the atom before it.
 *
 * A matcher costs O(atoms of all the activities) to make. A search costs O(atoms + matches), and at
 * most one match of each symbol ends at an atom. One thread at a time uses a matcher. */
#pragma once

#include "lexicon/vocabulary.h"

typedef struct ActivityMatcher ActivityMatcher;

/* The vocabulary must outlive the matcher. */
ActivityMatcher *matcher_new(const Vocabulary *vocabulary);
void matcher_free(ActivityMatcher *matcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ActivityMatcher, matcher_free)

typedef struct {
    Symbol symbol;
    size_t count;
} SymbolCount;

/* How often each symbol occurs in the atoms, counting from left to right those occurrences that do
 * not overlap the one before: "a a" is twice in "a a a a a". An array of SymbolCount, for the
 * symbols that occur, which the caller frees. */
GArray *matcher_count(ActivityMatcher *matcher, const Symbol *atoms, size_t length);

/* Calls `visit` for each of the occurrences that matcher_count() counts, with the index of its
 * first atom. */
typedef void OccurrenceVisitor(Symbol symbol, size_t atom, void *data);
void matcher_visit(ActivityMatcher *matcher, const Symbol *atoms, size_t length,
                   OccurrenceVisitor *visit, void *data);

typedef struct {
    size_t atom; /* the index of the occurrence's first atom */
    Symbol symbol;
    Symbol before, after; /* the longest symbols just before and after it, or NO_SYMBOL */
} Occurrence;

/* The occurrences that matcher_count() counts, of the symbols from `first` to before `end`, in the
 * order in which they end. An array of Occurrence that the caller frees. */
GArray *matcher_find(ActivityMatcher *matcher, const Symbol *atoms, size_t length, Symbol first,
                     Symbol end);

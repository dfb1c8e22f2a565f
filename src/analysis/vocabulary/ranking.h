/* Ranked lists of a vocabulary's symbols, and the distribution of their lengths. A ranking is a
 * GArray of ScoredSymbol, the best first, that the caller frees. */
#pragma once

#include "analysis/vocabulary/lexicon.h"

typedef struct {
    Symbol symbol;
    double score;
} ScoredSymbol;

/* Sorts by falling score, ties by rising symbol, and keeps the first `top`. */
void scored_symbols_keep_top(GArray *scored, size_t top);

/* The `top` symbols of at least `min_length` atoms with the highest of `counts`, which has one for
 * each symbol. Symbols whose count is 0 are left out. */
GArray *rank_by_count(const Vocabulary *vocabulary, const uint64_t *counts, size_t min_length,
                      size_t top);

typedef enum { BY_TIMES_MERGED, BY_LENGTH } MergeOrder;

/* All the activities of the first `merges` merges, but for any that the lexicon withholds. */
GArray *rank_merges(const Lexicon *lexicon, size_t merges, MergeOrder order);
/* The same, scored by surprise_bits() (see lexicon/surprise.h), but for any that never occur. Both
 * arrays have a number for each symbol. */
GArray *rank_by_surprise(const Lexicon *lexicon, size_t merges, const uint64_t *counts,
                         const double *log_expected);

/* The lengths in atoms of some activities. */
typedef struct {
    double *sorted;
    size_t count;
    double median;
} ActivityLengths;

/* Of those that rank_merges() lists. */
ActivityLengths activity_lengths(const Lexicon *lexicon, size_t merges);
void activity_lengths_clear(ActivityLengths *lengths);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ActivityLengths, activity_lengths_clear)

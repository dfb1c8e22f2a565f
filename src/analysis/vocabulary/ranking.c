#include "analysis/vocabulary/ranking.h"

#include "data/value.h"
#include "lexicon/surprise.h"

#include <gsl/gsl_statistics_double.h>

static int compare_scores(const void *first, const void *second)
{
    const ScoredSymbol *a = first;
    const ScoredSymbol *b = second;
    return a->score != b->score ? ORDER(b->score, a->score) : ORDER(a->symbol, b->symbol);
}

void scored_symbols_keep_top(GArray *scored, size_t top)
{
    g_array_sort(scored, compare_scores);
    g_array_set_size(scored, (unsigned)MIN(scored->len, top));
}

GArray *rank_by_count(const Vocabulary *vocabulary, const uint64_t *counts, size_t min_length,
                      size_t top)
{
    GArray *ranking = g_array_new(false, false, sizeof(ScoredSymbol));
    for (Symbol symbol = 0; symbol < vocabulary_size(vocabulary); symbol++)
        if (counts[symbol] > 0 && vocabulary->lengths[symbol] >= min_length)
            g_array_append_vals(ranking, &(ScoredSymbol){symbol, (double)counts[symbol]}, 1);
    scored_symbols_keep_top(ranking, top);
    return ranking;
}

GArray *rank_merges(const Lexicon *lexicon, size_t merges, MergeOrder order)
{
    const Vocabulary *vocabulary = lexicon->vocabulary;
    GArray *ranking = g_array_new(false, false, sizeof(ScoredSymbol));
    for (size_t i = 0; i < MIN(merges, vocabulary->merge_count); i++) {
        Symbol symbol = (Symbol)(vocabulary->atom_count + i);
        uint64_t score =
            order == BY_LENGTH ? vocabulary->lengths[symbol] : vocabulary->merges[i].count;
        if (!lexicon_withholds(lexicon, symbol))
            g_array_append_vals(ranking, &(ScoredSymbol){symbol, (double)score}, 1);
    }
    scored_symbols_keep_top(ranking, merges);
    return ranking;
}

GArray *rank_by_surprise(const Lexicon *lexicon, size_t merges, const uint64_t *counts,
                         const double *log_expected)
{
    const Vocabulary *vocabulary = lexicon->vocabulary;
    GArray *ranking = g_array_new(false, false, sizeof(ScoredSymbol));
    for (size_t i = 0; i < MIN(merges, vocabulary->merge_count); i++) {
        Symbol symbol = (Symbol)(vocabulary->atom_count + i);
        ScoredSymbol scored = {symbol, surprise_bits(counts[symbol], log_expected[symbol])};
        if (counts[symbol] > 0)
            g_array_append_val(ranking, scored);
    }
    scored_symbols_keep_top(ranking, merges);
    return ranking;
}

ActivityLengths activity_lengths(const Lexicon *lexicon, size_t merges)
{
    g_autoptr(GArray) longest_first = rank_merges(lexicon, merges, BY_LENGTH);
    size_t count = longest_first->len;
    double *lengths = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        lengths[count - 1 - i] = g_array_index(longest_first, ScoredSymbol, i).score;
    return (ActivityLengths){lengths, count, gsl_stats_median_from_sorted_data(lengths, 1, count)};
}

void activity_lengths_clear(ActivityLengths *lengths)
{
    g_free(lengths->sorted);
}

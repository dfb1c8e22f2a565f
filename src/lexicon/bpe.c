#include "lexicon/bpe.h"

#include "lexicon/pair_index.h"

#include <math.h>

enum {
    MIN_MERGED = 2, /* occurrences of a pair */
    /* Most pairs are far too rare ever to be merged. At first a pair is left out if it is this many
     * times rarer than the atoms divided by the merges. */
    RARITY = 64,
};

/* An entry of a max-heap of pairs with lazy updates. Counts only fall, so an entry's count may
 * be too high; it is corrected when the entry reaches the top. */
typedef struct {
    uint32_t count;
    Symbol left, right;
    uint32_t pair;
} Candidate;

static bool goes_first(Candidate a, Candidate b)
{
    if (a.count != b.count)
        return a.count > b.count;
    return a.left != b.left ? a.left < b.left : a.right < b.right;
}

static void heap_push(GArray *heap, Candidate candidate)
{
    g_array_append_val(heap, candidate);
    Candidate *items = &g_array_index(heap, Candidate, 0);
    size_t at = heap->len - 1;
    for (; at > 0 && goes_first(candidate, items[(at - 1) / 2]); at = (at - 1) / 2)
        items[at] = items[(at - 1) / 2];
    items[at] = candidate;
}

static Candidate heap_pop(GArray *heap)
{
    Candidate *items = &g_array_index(heap, Candidate, 0);
    Candidate top = items[0];
    size_t count = heap->len - 1;
    Candidate last = items[count];
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && goes_first(items[child + 1], items[child]);
        if (!goes_first(items[child], last))
            break;
        items[at] = items[child];
    }
    items[at] = last;
    g_array_set_size(heap, (unsigned)count);
    return top;
}

/* By Zipf's law, a merge's work is about inversely proportional to its rank. */
static double fraction_learnt(const Vocabulary *vocabulary)
{
    return log1p((double)vocabulary->merge_count) / log1p((double)vocabulary->merge_capacity);
}

/* Merges until the vocabulary is full, or no pair occurs `least` times. */
static bool merge_down_to(uint32_t least, PairIndex *index, Vocabulary *vocabulary,
                          Progress progress, const Job *job, GError **error)
{
    g_autoptr(GArray) heap = g_array_new(false, false, sizeof(Candidate));
    for (uint32_t queued = 0; vocabulary->merge_count < vocabulary->merge_capacity;) {
        if (!job_check(job, error))
            return false;
        for (; queued < pair_index_count(index); queued++) {
            const SymbolPair *pair = pair_index_at(index, queued);
            if (pair->adjacent >= least)
                heap_push(heap, (Candidate){pair->adjacent, pair->left, pair->right, queued});
        }
        if (heap->len == 0)
            break;
        Candidate top = heap_pop(heap);
        SymbolPair *pair = pair_index_at(index, top.pair);
        /* The exact count can be slow to find, so a bound that is low enough will do. */
        uint32_t count =
            pair->adjacent < top.count ? pair->adjacent : pair_index_replacements(index, pair);
        if (count == top.count) {
            pair_index_merge(index, pair,
                             vocabulary_add(vocabulary, (Merge){top.left, top.right, count}));
            progress_report(progress, fraction_learnt(vocabulary));
        } else if (count >= least) {
            heap_push(heap, (Candidate){count, top.left, top.right, top.pair});
        }
    }
    return true;
}

Vocabulary *bpe_learn(Sequences *corpus, size_t atom_count, size_t limit, size_t threads,
                      Progress progress, const Job *job, GError **error)
{
    g_autoptr(Vocabulary) vocabulary = vocabulary_new(atom_count, limit);
    uint32_t least = (uint32_t)MAX(sequences_total(corpus) / MAX(limit, 1) / RARITY, MIN_MERGED);
    g_autoptr(PairIndex) index = pair_index_new(corpus, vocabulary, least, threads, error);
    if (!index || !merge_down_to(least, index, vocabulary, progress, job, error))
        return NULL;
    if (vocabulary->merge_count < limit && least > MIN_MERGED) {
        pair_index_rebuild(index, MIN_MERGED);
        if (!merge_down_to(MIN_MERGED, index, vocabulary, progress, job, error))
            return NULL;
    }
    return g_steal_pointer(&vocabulary);
}

Sequences *bpe_encode(const Vocabulary *vocabulary, const Sequences *atoms, const Job *job,
                      GError **error)
{
    g_autoptr(Sequences) encoded = sequences_copy(atoms);
    g_autoptr(PairIndex) index = pair_index_new(encoded, vocabulary, 1, 1, error);
    if (!index)
        return NULL;
    for (size_t i = 0; i < vocabulary->merge_count; i++) {
        if (!job_check(job, error))
            return NULL;
        SymbolPair *pair =
            pair_index_find(index, vocabulary->merges[i].left, vocabulary->merges[i].right);
        if (pair)
            pair_index_merge(index, pair, (Symbol)(vocabulary->atom_count + i));
    }
    g_clear_pointer(&index, pair_index_free);
    return g_steal_pointer(&encoded);
}

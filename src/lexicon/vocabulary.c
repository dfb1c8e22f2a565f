#include "lexicon/vocabulary.h"

Vocabulary *vocabulary_new(size_t atom_count, size_t most_merges)
{
    Vocabulary *vocabulary = g_new(Vocabulary, 1);
    *vocabulary = (Vocabulary){.atom_count = atom_count,
                               .merges = g_new(Merge, most_merges),
                               .lengths = g_new(uint32_t, atom_count + most_merges),
                               .room = most_merges};
    for (size_t i = 0; i < atom_count; i++)
        vocabulary->lengths[i] = 1;
    return vocabulary;
}

void vocabulary_free(Vocabulary *vocabulary)
{
    g_free(vocabulary->merges);
    g_free(vocabulary->lengths);
    g_free(vocabulary);
}

Symbol vocabulary_add(Vocabulary *vocabulary, Merge merge)
{
    Symbol symbol = (Symbol)vocabulary_size(vocabulary);
    if (vocabulary->merge_count == vocabulary->room || merge.left >= symbol ||
        merge.right >= symbol)
        return NO_SYMBOL;
    vocabulary->merges[vocabulary->merge_count++] = merge;
    vocabulary->lengths[symbol] =
        vocabulary->lengths[merge.left] + vocabulary->lengths[merge.right];
    return symbol;
}

Symbol *vocabulary_expand(const Vocabulary *vocabulary, Symbol symbol)
{
    /* Each place holds the symbol that starts there, until that is an atom. */
    Symbol *atoms = g_new0(Symbol, vocabulary->lengths[symbol]);
    atoms[0] = symbol;
    for (size_t i = 0; i < vocabulary->lengths[symbol]; i++) {
        for (const Merge *merge = NULL; (merge = vocabulary_merge(vocabulary, atoms[i]));) {
            atoms[i] = merge->left;
            atoms[i + vocabulary->lengths[merge->left]] = merge->right;
        }
    }
    return atoms;
}

void vocabulary_count_parts(const Vocabulary *vocabulary, uint64_t *counts)
{
    for (size_t i = vocabulary->merge_count; i-- > 0;) {
        counts[vocabulary->merges[i].left] += counts[vocabulary->atom_count + i];
        counts[vocabulary->merges[i].right] += counts[vocabulary->atom_count + i];
    }
}

typedef struct {
    const Vocabulary *vocabulary;
    Symbol wanted;
    bool *holds; /* for each symbol, whether the wanted one is in it */
    void (*visit)(const Occurrence *occurrence, void *data);
    void *data;
} Search;

/* `place` is that of `symbol`, which holds the wanted one. */
static void descend(const Search *search, Symbol symbol, Occurrence place)
{
    if (symbol == search->wanted) {
        search->visit(&place, search->data);
        return;
    }
    const Merge *merge = vocabulary_merge(search->vocabulary, symbol);
    if (search->holds[merge->left])
        descend(search, merge->left,
                (Occurrence){place.sequence, place.atom, place.before, merge->right});
    if (search->holds[merge->right])
        descend(search, merge->right,
                (Occurrence){place.sequence, place.atom + search->vocabulary->lengths[merge->left],
                             merge->left, place.after});
}

void vocabulary_find(const Vocabulary *vocabulary, const Sequences *encoded, Symbol symbol,
                     void (*visit)(const Occurrence *occurrence, void *data), void *data)
{
    g_autofree bool *holds = g_new0(bool, vocabulary_size(vocabulary));
    holds[symbol] = true;
    for (size_t i = 0; i < vocabulary->merge_count; i++)
        holds[vocabulary->atom_count + i] |=
            holds[vocabulary->merges[i].left] || holds[vocabulary->merges[i].right];
    Search search = {vocabulary, symbol, holds, visit, data};
    for (size_t s = 0; s < encoded->count; s++) {
        const Symbol *symbols = sequence_at(encoded, s);
        size_t length = sequence_length(encoded, s);
        for (size_t i = 0, atom = 0; i < length; atom += vocabulary->lengths[symbols[i++]])
            if (holds[symbols[i]])
                descend(&search, symbols[i],
                        (Occurrence){s, atom, i > 0 ? symbols[i - 1] : NO_SYMBOL,
                                     i + 1 < length ? symbols[i + 1] : NO_SYMBOL});
    }
}

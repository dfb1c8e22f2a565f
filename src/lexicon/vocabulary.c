#include "lexicon/vocabulary.h"

Vocabulary *vocabulary_new(size_t atom_count, size_t max_merges)
{
    Vocabulary *vocabulary = g_new(Vocabulary, 1);
    *vocabulary = (Vocabulary){.atom_count = atom_count,
                               .merges = g_new(Merge, max_merges),
                               .lengths = g_new(uint32_t, atom_count + max_merges),
                               .merge_capacity = max_merges};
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
    if (vocabulary->merge_count == vocabulary->merge_capacity || merge.left >= symbol ||
        merge.right >= symbol)
        return NO_SYMBOL;
    vocabulary->merges[vocabulary->merge_count++] = merge;
    vocabulary->lengths[symbol] =
        vocabulary->lengths[merge.left] + vocabulary->lengths[merge.right];
    return symbol;
}

Symbol *vocabulary_decode(const Vocabulary *vocabulary, const Symbol *symbols, size_t count,
                          size_t *length)
{
    *length = 0;
    for (size_t i = 0; i < count; i++)
        *length += vocabulary->lengths[symbols[i]];
    /* Each position holds the symbol that starts there, which is split until it is an atom. */
    Symbol *atoms = g_new0(Symbol, *length + 1);
    for (size_t i = 0, start = 0; i < count; start += vocabulary->lengths[symbols[i++]])
        atoms[start] = symbols[i];
    for (size_t i = 0; i < *length; i++) {
        for (const Merge *merge = NULL; (merge = vocabulary_merge(vocabulary, atoms[i]));) {
            atoms[i] = merge->left;
            atoms[i + vocabulary->lengths[merge->left]] = merge->right;
        }
    }
    return atoms;
}

Symbol *vocabulary_expand(const Vocabulary *vocabulary, Symbol symbol)
{
    return vocabulary_decode(vocabulary, &symbol, 1, &(size_t){0});
}

void vocabulary_count_parts(const Vocabulary *vocabulary, uint64_t *counts)
{
    for (size_t i = vocabulary->merge_count; i-- > 0;) {
        counts[vocabulary->merges[i].left] += counts[vocabulary->atom_count + i];
        counts[vocabulary->merges[i].right] += counts[vocabulary->atom_count + i];
    }
}

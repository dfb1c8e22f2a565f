/* A symbol stays in the cells of its atoms. Its first and last cells hold its number, so its
 * neighbours are found by length, with no links. A cell that stops being the first of a symbol
 * is overwritten, by NO_SYMBOL or a later symbol, which is how stale positions are recognised.
 *
 * Every pair that a merge creates contains the new symbol. So a pair's list of positions is made
 * once, in order and at its exact size, and never grows. The merged pair's own list is no longer
 * needed, and its memory is reused for the lists of the new pairs on its left. */
#include "lexicon/pair_index.h"

enum { LOOK_AHEAD = 16 };

typedef struct {
    uint32_t position;
    Symbol before, after; /* the new symbol's neighbours, or NO_SYMBOL */
} Replacement;

/* The symbols on one side of a merge's replacements. */
typedef struct {
    uint32_t *counts;   /* by symbol; zero between merges */
    uint32_t **cursors; /* by symbol: where its pair's next position goes, or NULL */
    Symbol *seen;       /* the symbols whose count is not zero */
    size_t seen_count;
} Neighbours;

struct PairIndex {
    const Vocabulary *vocabulary;
    Sequences *sequences;
    Symbol *cells; /* the sequences, with NO_SYMBOL before and after each */
    uint32_t min_count;
    GArray *pairs;     /* of SymbolPair */
    uint32_t *slots;   /* an open-addressing hash table of pair numbers plus one */
    size_t slot_count; /* a power of two */
    GPtrArray *blocks; /* the memory of the lists of positions */
    Replacement *replacements;
    size_t replacement_capacity;
    Neighbours before, after;
};

size_t pair_index_count(const PairIndex *index)
{
    return index->pairs->len;
}

SymbolPair *pair_index_at(const PairIndex *index, size_t number)
{
    return &g_array_index(index->pairs, SymbolPair, number);
}

static uint32_t *slot_for(const PairIndex *index, Symbol left, Symbol right)
{
    size_t mask = index->slot_count - 1;
    for (size_t at = (((uint64_t)left << 32 | right) * 0x9e3779b97f4a7c15U) >> 32;; at++) {
        uint32_t *slot = &index->slots[at & mask];
        if (*slot == 0 || (pair_index_at(index, *slot - 1)->left == left &&
                           pair_index_at(index, *slot - 1)->right == right))
            return slot;
    }
}

SymbolPair *pair_index_find(const PairIndex *index, Symbol left, Symbol right)
{
    uint32_t slot = *slot_for(index, left, right);
    return slot ? pair_index_at(index, slot - 1) : NULL;
}

static SymbolPair *add_pair(PairIndex *index, SymbolPair pair)
{
    g_array_append_val(index->pairs, pair);
    uint32_t count = index->pairs->len;
    uint32_t first_unslotted = count - 1;
    if (4 * (size_t)count > index->slot_count) {
        g_free(index->slots);
        index->slot_count *= 4;
        index->slots = g_new0(uint32_t, index->slot_count);
        first_unslotted = 0;
    }
    for (uint32_t i = first_unslotted; i < count; i++)
        *slot_for(index, pair_index_at(index, i)->left, pair_index_at(index, i)->right) = i + 1;
    return pair_index_at(index, count - 1);
}

static uint32_t *new_block(PairIndex *index, size_t positions)
{
    uint32_t *block = g_new(uint32_t, positions + 1);
    g_ptr_array_add(index->blocks, block);
    return block;
}

static void index_atoms(PairIndex *index, size_t cell_count)
{
    const Symbol *cells = index->cells;
    for (size_t i = 1; i + 1 < cell_count; i++) {
        if (cells[i] == NO_SYMBOL || cells[i + 1] == NO_SYMBOL)
            continue;
        SymbolPair *pair = pair_index_find(index, cells[i], cells[i + 1]);
        (pair ? pair : add_pair(index, (SymbolPair){.left = cells[i], .right = cells[i + 1]}))
            ->adjacent++;
    }
    uint32_t *block = new_block(index, cell_count);
    for (size_t i = 0; i < index->pairs->len; i++) {
        pair_index_at(index, i)->positions = block;
        block += pair_index_at(index, i)->adjacent;
    }
    for (size_t i = 1; i + 1 < cell_count; i++) {
        if (cells[i] == NO_SYMBOL || cells[i + 1] == NO_SYMBOL)
            continue;
        SymbolPair *pair = pair_index_find(index, cells[i], cells[i + 1]);
        pair->positions[pair->position_count++] = (uint32_t)i;
    }
}

static Neighbours neighbours_new(size_t symbols)
{
    return (Neighbours){g_new0(uint32_t, symbols), g_new0(uint32_t *, symbols),
                        g_new(Symbol, symbols), 0};
}

static void neighbours_clear(Neighbours *neighbours)
{
    g_free(neighbours->counts);
    g_free(neighbours->cursors);
    g_free(neighbours->seen);
}

/* Moves the sequences apart within their own memory, to put NO_SYMBOL around each. */
static Symbol *insert_separators(Sequences *sequences, size_t cell_count)
{
    Symbol *cells = sequences->symbols = g_renew(Symbol, sequences->symbols, cell_count);
    sequences->symbol_capacity = cell_count;
    for (size_t i = sequences->count; i-- > 0;) {
        cells[sequences->starts[i + 1] + i + 1] = NO_SYMBOL;
        memmove(sequence_at(sequences, i) + i + 1, sequence_at(sequences, i),
                sequence_length(sequences, i) * sizeof(Symbol));
    }
    cells[0] = NO_SYMBOL;
    return cells;
}

/* Undoes insert_separators(), and leaves one cell for each symbol. */
static void compact(Sequences *sequences, const uint32_t *lengths)
{
    Symbol *cells = sequences->symbols;
    size_t total = 0;
    for (size_t i = 0, at = 1; i < sequences->count; i++, at++) {
        for (; cells[at] != NO_SYMBOL; at += lengths[cells[at]])
            cells[total++] = cells[at];
        sequences->starts[i + 1] = total;
    }
    sequences->symbol_capacity = total + 1;
    sequences->symbols = g_renew(Symbol, cells, sequences->symbol_capacity);
}

PairIndex *pair_index_new(Sequences *atoms, const Vocabulary *vocabulary, uint32_t min_count,
                          GError **error)
{
    size_t cell_count = sequences_total(atoms) + atoms->count + 1;
    if (cell_count >= UINT32_MAX) {
        fail(error, "there are over 4 billion atoms; choose fewer sessions with --where");
        return NULL;
    }
    size_t symbols = vocabulary->atom_count + vocabulary->merge_capacity;
    PairIndex *index = g_new(PairIndex, 1);
    *index = (PairIndex){
        .vocabulary = vocabulary,
        .sequences = atoms,
        .cells = insert_separators(atoms, cell_count),
        .min_count = min_count,
        .pairs = g_array_new(false, false, sizeof(SymbolPair)),
        .slots = g_new0(uint32_t, 1024),
        .slot_count = 1024,
        .blocks = g_ptr_array_new_with_free_func(g_free),
        .before = neighbours_new(symbols),
        .after = neighbours_new(symbols),
    };
    index_atoms(index, cell_count);
    return index;
}

void pair_index_free(PairIndex *index)
{
    compact(index->sequences, index->vocabulary->lengths);
    g_array_unref(index->pairs);
    g_free(index->slots);
    g_ptr_array_unref(index->blocks);
    g_free(index->replacements);
    neighbours_clear(&index->before);
    neighbours_clear(&index->after);
    g_free(index);
}

uint32_t pair_index_replacements(const PairIndex *index, SymbolPair *pair)
{
    if (pair->left != pair->right)
        return pair->adjacent;
    uint32_t length = index->vocabulary->lengths[pair->left];
    uint32_t count = 0;
    uint32_t kept = 0;
    uint32_t free_from = 0;
    for (uint32_t i = 0; i < pair->position_count; i++) {
        uint32_t position = pair->positions[i];
        if (index->cells[position] != pair->left || index->cells[position + length] != pair->left)
            continue;
        pair->positions[kept++] = position;
        if (position >= free_from) {
            count++;
            free_from = position + 2 * length;
        }
    }
    pair->position_count = kept;
    return count;
}

/* Writes `symbol` over each occurrence of the pair, and records them in `replacements`. Returns
 * their number. */
static size_t replace(PairIndex *index, SymbolPair pair, Symbol symbol)
{
    if (pair.adjacent > index->replacement_capacity) {
        g_free(index->replacements);
        index->replacements = g_new(Replacement, pair.adjacent);
        index->replacement_capacity = pair.adjacent;
    }
    Symbol *cells = index->cells;
    Replacement *made = index->replacements;
    uint32_t left_length = index->vocabulary->lengths[pair.left];
    uint32_t length = index->vocabulary->lengths[symbol];
    size_t count = 0;
    for (size_t i = 0; i < pair.position_count; i++) {
        if (i + LOOK_AHEAD < pair.position_count)
            __builtin_prefetch(&cells[pair.positions[i + LOOK_AHEAD]], 1);
        uint32_t position = pair.positions[i];
        if (cells[position] != pair.left || cells[position + left_length] != pair.right)
            continue;
        Symbol before = cells[position - 1];
        if (before == symbol) { /* two in a row make one new pair, counted as the first's */
            made[count - 1].after = symbol;
            before = NO_SYMBOL;
        }
        made[count++] = (Replacement){position, before, cells[position + length]};
        cells[position + left_length] = NO_SYMBOL;
        cells[position] = cells[position + length - 1] = symbol;
    }
    return count;
}

static void neighbours_count(Neighbours *neighbours, Symbol neighbour)
{
    if (neighbour != NO_SYMBOL && neighbours->counts[neighbour]++ == 0)
        neighbours->seen[neighbours->seen_count++] = neighbour;
}

/* Moves `count` adjacencies from an old pair to a new one, whose list of positions is taken from
 * `*block`. Returns that list, or NULL if the new pair is too rare to index. */
static uint32_t *transfer(PairIndex *index, SymbolPair from, SymbolPair to, uint32_t count,
                          uint32_t **block)
{
    SymbolPair *old = pair_index_find(index, from.left, from.right);
    if (old)
        old->adjacent -= count;
    if (count < index->min_count)
        return NULL;
    uint32_t *positions = *block;
    *block += count;
    add_pair(index, (SymbolPair){to.left, to.right, count, count, positions});
    return positions;
}

void pair_index_merge(PairIndex *index, SymbolPair *pair, Symbol symbol)
{
    SymbolPair merged = *pair;
    size_t count = replace(index, merged, symbol);
    const Replacement *made = index->replacements;
    Neighbours *before = &index->before;
    Neighbours *after = &index->after;
    for (size_t i = 0; i < count; i++) {
        neighbours_count(before, made[i].before);
        neighbours_count(after, made[i].after);
    }
    uint32_t *block = merged.positions;
    for (; before->seen_count > 0; before->seen_count--) {
        Symbol other = before->seen[before->seen_count - 1];
        before->cursors[other] =
            transfer(index, (SymbolPair){.left = other, .right = merged.left},
                     (SymbolPair){.left = other, .right = symbol}, before->counts[other], &block);
        before->counts[other] = 0;
    }
    block = new_block(index, count);
    for (; after->seen_count > 0; after->seen_count--) {
        Symbol other = after->seen[after->seen_count - 1];
        after->cursors[other] = transfer(
            index,
            (SymbolPair){.left = merged.right, .right = other == symbol ? merged.left : other},
            (SymbolPair){.left = symbol, .right = other}, after->counts[other], &block);
        after->counts[other] = 0;
    }
    for (size_t i = 0; i < count; i++) {
        if (made[i].before != NO_SYMBOL && before->cursors[made[i].before])
            *before->cursors[made[i].before]++ =
                made[i].position - index->vocabulary->lengths[made[i].before];
        if (made[i].after != NO_SYMBOL && after->cursors[made[i].after])
            *after->cursors[made[i].after]++ = made[i].position;
    }
    SymbolPair *spent = pair_index_find(index, merged.left, merged.right);
    spent->adjacent = spent->position_count = 0;
}

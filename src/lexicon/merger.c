/* A symbol stays in the cells of its atoms. Its first and last cells hold its number, so its
 * neighbours are found by length, with no links. A cell that stops being the first of a symbol
 * is overwritten, by NO_SYMBOL or a later symbol, which is how stale places are recognised.
 *
 * Every pair that a merge creates contains the new symbol. So a pair's list of places is made
 * once, in order and at its exact size, and never grows. The merged pair's own list is then spent,
 * and has room for those of the pairs to its left. */
#include "lexicon/merger.h"

enum { LOOK_AHEAD = 16 };

typedef struct {
    uint32_t place;
    Symbol before, after; /* its neighbours, or NO_SYMBOL */
} Replacement;

/* The symbols on one side of a merge's replacements. */
typedef struct {
    uint32_t *counts;   /* by symbol; zero between merges */
    uint32_t **cursors; /* by symbol: where its pair's next place goes, or NULL */
    Symbol *seen;       /* those whose count is not zero */
    size_t seen_count;
} Side;

struct Merger {
    const Vocabulary *vocabulary;
    Sequences *sequences;
    Symbol *cells; /* their symbols, with NO_SYMBOL before and after each sequence */
    uint32_t fewest;
    GArray *pairs;     /* of Pair */
    uint32_t *slots;   /* a hash table of pair numbers plus one */
    size_t slot_count; /* a power of two */
    GPtrArray *blocks; /* the memory of the lists of places */
    Replacement *replacements;
    size_t replacement_room;
    Side before, after;
};

size_t merger_pair_count(const Merger *merger)
{
    return merger->pairs->len;
}

Pair *merger_pair(const Merger *merger, size_t number)
{
    return &g_array_index(merger->pairs, Pair, number);
}

static uint32_t *slot_for(const Merger *merger, Symbol left, Symbol right)
{
    size_t mask = merger->slot_count - 1;
    for (size_t at = (((uint64_t)left << 32 | right) * 0x9e3779b97f4a7c15U) >> 32;; at++) {
        uint32_t *slot = &merger->slots[at & mask];
        if (*slot == 0 || (merger_pair(merger, *slot - 1)->left == left &&
                           merger_pair(merger, *slot - 1)->right == right))
            return slot;
    }
}

Pair *merger_find(const Merger *merger, Symbol left, Symbol right)
{
    uint32_t slot = *slot_for(merger, left, right);
    return slot ? merger_pair(merger, slot - 1) : NULL;
}

static Pair *add_pair(Merger *merger, Pair pair)
{
    g_array_append_val(merger->pairs, pair);
    uint32_t count = merger->pairs->len;
    uint32_t first_unslotted = count - 1;
    if (4 * (size_t)count > merger->slot_count) {
        g_free(merger->slots);
        merger->slot_count *= 4;
        merger->slots = g_new0(uint32_t, merger->slot_count);
        first_unslotted = 0;
    }
    for (uint32_t i = first_unslotted; i < count; i++)
        *slot_for(merger, merger_pair(merger, i)->left, merger_pair(merger, i)->right) = i + 1;
    return merger_pair(merger, count - 1);
}

static uint32_t *new_block(Merger *merger, size_t places)
{
    uint32_t *block = g_new(uint32_t, places + 1);
    g_ptr_array_add(merger->blocks, block);
    return block;
}

static void index_atoms(Merger *merger, size_t cell_count)
{
    const Symbol *cells = merger->cells;
    for (size_t i = 1; i + 1 < cell_count; i++) {
        if (cells[i] == NO_SYMBOL || cells[i + 1] == NO_SYMBOL)
            continue;
        Pair *pair = merger_find(merger, cells[i], cells[i + 1]);
        (pair ? pair : add_pair(merger, (Pair){.left = cells[i], .right = cells[i + 1]}))
            ->adjacent++;
    }
    uint32_t *block = new_block(merger, cell_count);
    for (size_t i = 0; i < merger->pairs->len; i++) {
        merger_pair(merger, i)->places = block;
        block += merger_pair(merger, i)->adjacent;
    }
    for (size_t i = 1; i + 1 < cell_count; i++) {
        if (cells[i] == NO_SYMBOL || cells[i + 1] == NO_SYMBOL)
            continue;
        Pair *pair = merger_find(merger, cells[i], cells[i + 1]);
        pair->places[pair->listed++] = (uint32_t)i;
    }
}

static Side side_new(size_t symbols)
{
    return (Side){g_new0(uint32_t, symbols), g_new0(uint32_t *, symbols), g_new(Symbol, symbols),
                  0};
}

static void side_clear(Side *side)
{
    g_free(side->counts);
    g_free(side->cursors);
    g_free(side->seen);
}

/* Moves the sequences apart within their own memory. */
static Symbol *spread(Sequences *sequences, size_t cell_count)
{
    Symbol *cells = sequences->symbols = g_renew(Symbol, sequences->symbols, cell_count);
    sequences->symbol_room = cell_count;
    for (size_t i = sequences->count; i-- > 0;) {
        cells[sequences->starts[i + 1] + i + 1] = NO_SYMBOL;
        memmove(sequence_at(sequences, i) + i + 1, sequence_at(sequences, i),
                sequence_length(sequences, i) * sizeof(Symbol));
    }
    cells[0] = NO_SYMBOL;
    return cells;
}

/* Closes them up again, with a cell for each symbol. */
static void gather(Sequences *sequences, const uint32_t *lengths)
{
    Symbol *cells = sequences->symbols;
    size_t total = 0;
    for (size_t i = 0, at = 1; i < sequences->count; i++, at++) {
        for (; cells[at] != NO_SYMBOL; at += lengths[cells[at]])
            cells[total++] = cells[at];
        sequences->starts[i + 1] = total;
    }
    sequences->symbol_room = total + 1;
    sequences->symbols = g_renew(Symbol, cells, sequences->symbol_room);
}

Merger *merger_new(Sequences *atoms, const Vocabulary *vocabulary, uint32_t fewest, GError **error)
{
    size_t cell_count = sequences_total(atoms) + atoms->count + 1;
    if (cell_count >= UINT32_MAX) {
        fail(error, "there are over 4 billion atoms; choose fewer sessions with --where");
        return NULL;
    }
    size_t symbols = vocabulary->atom_count + vocabulary->room;
    Merger *merger = g_new(Merger, 1);
    *merger = (Merger){
        .vocabulary = vocabulary,
        .sequences = atoms,
        .cells = spread(atoms, cell_count),
        .fewest = fewest,
        .pairs = g_array_new(false, false, sizeof(Pair)),
        .slots = g_new0(uint32_t, 1024),
        .slot_count = 1024,
        .blocks = g_ptr_array_new_with_free_func(g_free),
        .before = side_new(symbols),
        .after = side_new(symbols),
    };
    index_atoms(merger, cell_count);
    return merger;
}

void merger_free(Merger *merger)
{
    gather(merger->sequences, merger->vocabulary->lengths);
    g_array_unref(merger->pairs);
    g_free(merger->slots);
    g_ptr_array_unref(merger->blocks);
    g_free(merger->replacements);
    side_clear(&merger->before);
    side_clear(&merger->after);
    g_free(merger);
}

uint32_t merger_replacements(const Merger *merger, Pair *pair)
{
    if (pair->left != pair->right)
        return pair->adjacent;
    uint32_t length = merger->vocabulary->lengths[pair->left];
    uint32_t count = 0;
    uint32_t kept = 0;
    uint32_t free_from = 0;
    for (uint32_t i = 0; i < pair->listed; i++) {
        uint32_t place = pair->places[i];
        if (merger->cells[place] != pair->left || merger->cells[place + length] != pair->left)
            continue;
        pair->places[kept++] = place;
        if (place >= free_from) {
            count++;
            free_from = place + 2 * length;
        }
    }
    pair->listed = kept;
    return count;
}

static size_t replace(Merger *merger, Pair pair, Symbol symbol)
{
    if (pair.adjacent > merger->replacement_room) {
        g_free(merger->replacements);
        merger->replacements = g_new(Replacement, pair.adjacent);
        merger->replacement_room = pair.adjacent;
    }
    Symbol *cells = merger->cells;
    Replacement *made = merger->replacements;
    uint32_t left_length = merger->vocabulary->lengths[pair.left];
    uint32_t length = merger->vocabulary->lengths[symbol];
    size_t count = 0;
    for (size_t i = 0; i < pair.listed; i++) {
        if (i + LOOK_AHEAD < pair.listed)
            __builtin_prefetch(&cells[pair.places[i + LOOK_AHEAD]], 1);
        uint32_t place = pair.places[i];
        if (cells[place] != pair.left || cells[place + left_length] != pair.right)
            continue;
        Symbol before = cells[place - 1];
        if (before == symbol) { /* two in a row make one new pair, counted as the first's */
            made[count - 1].after = symbol;
            before = NO_SYMBOL;
        }
        made[count++] = (Replacement){place, before, cells[place + length]};
        cells[place + left_length] = NO_SYMBOL;
        cells[place] = cells[place + length - 1] = symbol;
    }
    return count;
}

static void side_count(Side *side, Symbol neighbour)
{
    if (neighbour != NO_SYMBOL && side->counts[neighbour]++ == 0)
        side->seen[side->seen_count++] = neighbour;
}

/* Moves `count` adjacencies from an old pair to a new one, whose list starts at `*block`. */
static uint32_t *transfer(Merger *merger, Pair from, Pair to, uint32_t count, uint32_t **block)
{
    Pair *old = merger_find(merger, from.left, from.right);
    if (old)
        old->adjacent -= count;
    if (count < merger->fewest)
        return NULL;
    uint32_t *places = *block;
    *block += count;
    add_pair(merger, (Pair){to.left, to.right, count, count, places});
    return places;
}

void merger_apply(Merger *merger, Pair *pair, Symbol symbol)
{
    Pair merged = *pair;
    size_t count = replace(merger, merged, symbol);
    const Replacement *made = merger->replacements;
    Side *before = &merger->before;
    Side *after = &merger->after;
    for (size_t i = 0; i < count; i++) {
        side_count(before, made[i].before);
        side_count(after, made[i].after);
    }
    uint32_t *block = merged.places;
    for (; before->seen_count > 0; before->seen_count--) {
        Symbol other = before->seen[before->seen_count - 1];
        before->cursors[other] =
            transfer(merger, (Pair){.left = other, .right = merged.left},
                     (Pair){.left = other, .right = symbol}, before->counts[other], &block);
        before->counts[other] = 0;
    }
    block = new_block(merger, count);
    for (; after->seen_count > 0; after->seen_count--) {
        Symbol other = after->seen[after->seen_count - 1];
        after->cursors[other] = transfer(
            merger, (Pair){.left = merged.right, .right = other == symbol ? merged.left : other},
            (Pair){.left = symbol, .right = other}, after->counts[other], &block);
        after->counts[other] = 0;
    }
    for (size_t i = 0; i < count; i++) {
        if (made[i].before != NO_SYMBOL && before->cursors[made[i].before])
            *before->cursors[made[i].before]++ =
                made[i].place - merger->vocabulary->lengths[made[i].before];
        if (made[i].after != NO_SYMBOL && after->cursors[made[i].after])
            *after->cursors[made[i].after]++ = made[i].place;
    }
    Pair *spent = merger_find(merger, merged.left, merged.right);
    spent->adjacent = spent->listed = 0;
}

/* A symbol stays in the cells of its atoms. Its first and last cells hold its number, so its
 * neighbours are found by length, with no links. A cell that stops being the first of a symbol
 * is overwritten, by NO_SYMBOL or a later symbol, which is how stale positions are recognised.
 *
 * Every pair that a merge creates contains the new symbol. So a pair's list of positions is made
 * once, in order and at its exact size, and never grows. The merged pair's own list is no longer
 * needed, and its memory is reused for the lists of the new pairs on its left.
 *
 * The sequences are divided into parts, one for each thread. Each part's positions are a stretch
 * of every list, so the index is the same however many parts there are. */
#include "lexicon/pair_index.h"

#include "util/thread_pool.h"

enum {
    LOOK_AHEAD = 32,     /* positions whose cells are prefetched */
    LINE_POSITIONS = 16, /* in a cache line */
    BLOCK_POSITIONS = 64,
    MAX_PARTS = 8,             /* more would only wait for memory */
    MIN_PART_CELLS = 1 << 20,  /* fewer are faster in the cache of one core */
    MIN_PART_POSITIONS = 2048, /* of a merge, on average; fewer are not worth a thread */
};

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

typedef struct {
    size_t first_sequence, end_sequence;
    uint32_t first_cell, end_cell; /* each follows a separator */
    uint32_t *atom_pairs;          /* see index_atoms_by_table() */
    size_t symbol_count;           /* see compact_part() */
    /* In the current merge: */
    const uint32_t *positions, *positions_end;
    Replacement *replacements;
    size_t replacement_count;
    Neighbours before, after;
    char padding[64]; /* keeps the threads off each other's cache lines */
} Part;

struct PairIndex {
    const Vocabulary *vocabulary;
    Sequences *sequences;
    Symbol *cells; /* the sequences, with NO_SYMBOL before and after each */
    uint32_t min_count;
    GArray *pairs;     /* of SymbolPair */
    uint32_t *slots;   /* an open-addressing hash table of pair numbers plus one */
    size_t slot_count; /* a power of two */
    uint32_t *lists;   /* the memory of the lists of positions */
    uint32_t *unused;  /* the start of what is left of it */
    Replacement *replacements;
    size_t replacement_capacity;
    ThreadPool *pool;
    Part *parts;
    size_t part_count;
    /* The current merge: */
    SymbolPair merged;
    Symbol symbol;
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

/* Adds a pair, and takes its list from `*memory`. */
static uint32_t *add_list(PairIndex *index, Symbol left, Symbol right, uint32_t count,
                          uint32_t **memory)
{
    uint32_t *positions = *memory;
    *memory += count;
    return add_pair(index, (SymbolPair){left, right, count, count, positions})->positions;
}

/* Indexes every pair of the symbols that the cells hold now. */
static void index_by_hash(PairIndex *index)
{
    const Symbol *cells = index->cells;
    const uint32_t *lengths = index->vocabulary->lengths;
    const size_t end = index->parts[index->part_count - 1].end_cell;
    for (size_t i = 1, next = 0; i < end; i = next) {
        next = i + (cells[i] == NO_SYMBOL ? 1 : lengths[cells[i]]);
        if (cells[i] == NO_SYMBOL || cells[next] == NO_SYMBOL)
            continue;
        SymbolPair *pair = pair_index_find(index, cells[i], cells[next]);
        (pair ? pair : add_pair(index, (SymbolPair){.left = cells[i], .right = cells[next]}))
            ->adjacent++;
    }
    for (size_t i = 0; i < index->pairs->len; i++) {
        pair_index_at(index, i)->positions = index->unused;
        index->unused += pair_index_at(index, i)->adjacent;
    }
    for (size_t i = 1, next = 0; i < end; i = next) {
        next = i + (cells[i] == NO_SYMBOL ? 1 : lengths[cells[i]]);
        if (cells[i] == NO_SYMBOL || cells[next] == NO_SYMBOL)
            continue;
        SymbolPair *pair = pair_index_find(index, cells[i], cells[next]);
        pair->positions[pair->position_count++] = (uint32_t)i;
    }
}

void pair_index_rebuild(PairIndex *index, uint32_t min_count)
{
    index->min_count = min_count;
    index->unused = index->lists;
    g_array_set_size(index->pairs, 0);
    memset(index->slots, 0, index->slot_count * sizeof *index->slots);
    index_by_hash(index);
}

/* Too many lists grow at once for the processor to prefetch them by itself. */
static inline void write_position(uint32_t *at, size_t position)
{
    __builtin_prefetch(at + LINE_POSITIONS, 1);
    *at = (uint32_t)position;
}

static void count_atom_pairs(size_t number, size_t thread UNUSED, void *data)
{
    const PairIndex *index = data;
    const Part part = index->parts[number];
    const Symbol *cells = index->cells;
    const size_t atoms = index->vocabulary->atom_count;
    for (size_t i = part.first_cell; i + 1 < part.end_cell; i++)
        if (cells[i] != NO_SYMBOL && cells[i + 1] != NO_SYMBOL)
            part.atom_pairs[cells[i] * atoms + cells[i + 1]]++;
}

static void list_atom_pairs(size_t number, size_t thread UNUSED, void *data)
{
    const PairIndex *index = data;
    const Part part = index->parts[number];
    const Symbol *cells = index->cells;
    const size_t atoms = index->vocabulary->atom_count;
    uint32_t *lists = index->lists;
    for (size_t i = part.first_cell; i + 1 < part.end_cell; i++)
        if (cells[i] != NO_SYMBOL && cells[i + 1] != NO_SYMBOL)
            write_position(lists + part.atom_pairs[cells[i] * atoms + cells[i + 1]]++, i);
}

/* A counting sort, for few kinds of atom. Each part's `atom_pairs` has an entry for every possible
 * pair: first its count, and then where in `lists` its next position goes. */
static void index_atoms_by_table(PairIndex *index)
{
    size_t atoms = index->vocabulary->atom_count;
    g_autofree uint32_t *tables = g_new0(uint32_t, index->part_count * atoms * atoms + 1);
    for (size_t i = 0; i < index->part_count; i++)
        index->parts[i].atom_pairs = tables + i * atoms * atoms;
    thread_pool_run(index->pool, index->part_count, count_atom_pairs, index);
    for (size_t pair = 0; pair < atoms * atoms; pair++) {
        uint32_t total = 0;
        for (size_t i = 0; i < index->part_count; i++) {
            uint32_t count = index->parts[i].atom_pairs[pair];
            index->parts[i].atom_pairs[pair] = (uint32_t)(index->unused - index->lists) + total;
            total += count;
        }
        if (total > 0)
            add_list(index, (Symbol)(pair / atoms), (Symbol)(pair % atoms), total, &index->unused);
    }
    thread_pool_run(index->pool, index->part_count, list_atom_pairs, index);
}

static Neighbours neighbours_new(size_t symbols)
{
    return (Neighbours){g_new0(uint32_t, symbols), g_new0(uint32_t *, symbols),
                        g_new(Symbol, symbols + 1), 0};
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

/* Gives each part about as many cells. A part may be empty. */
static void divide(PairIndex *index, size_t cell_count)
{
    const Sequences *sequences = index->sequences;
    size_t symbols = index->vocabulary->atom_count + index->vocabulary->merge_capacity;
    for (size_t i = 0, next = 0; i < index->part_count; i++) {
        size_t first = next;
        while (sequences->starts[next] + next + 1 < (i + 1) * cell_count / index->part_count)
            next++;
        index->parts[i] = (Part){.first_sequence = first,
                                 .end_sequence = next,
                                 .first_cell = (uint32_t)(sequences->starts[first] + first + 1),
                                 .end_cell = (uint32_t)(sequences->starts[next] + next + 1),
                                 .before = neighbours_new(symbols),
                                 .after = neighbours_new(symbols)};
    }
}

PairIndex *pair_index_new(Sequences *atoms, const Vocabulary *vocabulary, uint32_t min_count,
                          size_t threads, GError **error)
{
    size_t cell_count = sequences_total(atoms) + atoms->count + 1;
    if (cell_count >= UINT32_MAX) {
        fail(error, "there are over 4 billion atoms; choose fewer sessions with --where");
        return NULL;
    }
    /* Each cell starts in one list, and each replacement, of which there are fewer, adds to one. */
    uint32_t *lists = g_new(uint32_t, 2 * cell_count + LINE_POSITIONS);
    size_t part_count = CLAMP(cell_count / MIN_PART_CELLS, 1, MIN(threads, MAX_PARTS));
    PairIndex *index = g_new(PairIndex, 1);
    *index = (PairIndex){
        .vocabulary = vocabulary,
        .sequences = atoms,
        .cells = insert_separators(atoms, cell_count),
        .min_count = min_count,
        .pairs = g_array_new(false, false, sizeof(SymbolPair)),
        .slots = g_new0(uint32_t, 1024),
        .slot_count = 1024,
        .lists = lists,
        .unused = lists,
        .pool = thread_pool_new(part_count),
        .parts = g_new(Part, part_count),
        .part_count = part_count,
    };
    divide(index, cell_count);
    if (vocabulary->atom_count * vocabulary->atom_count <= cell_count / part_count)
        index_atoms_by_table(index);
    else
        index_by_hash(index);
    return index;
}

/* Undoes insert_separators(), and leaves one cell for each symbol, at the start of the part's
 * cells. The sequences' ends are counted from there. */
static void compact_part(size_t number, size_t thread UNUSED, void *data)
{
    const PairIndex *index = data;
    Part *part = &index->parts[number];
    const uint32_t *lengths = index->vocabulary->lengths;
    Symbol *cells = index->cells + part->first_cell;
    size_t total = 0;
    for (size_t i = part->first_sequence, at = 0; i < part->end_sequence; i++, at++) {
        for (Symbol symbol; (symbol = cells[at]) != NO_SYMBOL; at += lengths[symbol])
            cells[total++] = symbol;
        index->sequences->starts[i + 1] = total;
    }
    part->symbol_count = total;
}

static void compact(PairIndex *index)
{
    thread_pool_run(index->pool, index->part_count, compact_part, index);
    Sequences *sequences = index->sequences;
    size_t total = 0;
    for (const Part *part = index->parts; part < index->parts + index->part_count; part++) {
        memmove(index->cells + total, index->cells + part->first_cell,
                part->symbol_count * sizeof(Symbol));
        for (size_t i = part->first_sequence; i < part->end_sequence; i++)
            sequences->starts[i + 1] += total;
        total += part->symbol_count;
    }
    sequences->symbol_capacity = total + 1;
    sequences->symbols = g_renew(Symbol, index->cells, sequences->symbol_capacity);
}

void pair_index_free(PairIndex *index)
{
    compact(index);
    for (size_t i = 0; i < index->part_count; i++) {
        neighbours_clear(&index->parts[i].before);
        neighbours_clear(&index->parts[i].after);
    }
    thread_pool_free(index->pool);
    g_array_unref(index->pairs);
    g_free(index->slots);
    g_free(index->lists);
    g_free(index->replacements);
    g_free(index->parts);
    g_free(index);
}

/* Copies to `kept` those of the first `count` positions that still hold the pair, and returns their
 * number. The list goes on to `end`. There is no branch on a cell, so the waits for them overlap.
 */
static size_t keep_current(const PairIndex *index, const SymbolPair *pair,
                           const uint32_t *positions, size_t count, const uint32_t *end,
                           uint32_t *kept)
{
    const Symbol *cells = index->cells;
    const Symbol left = pair->left;
    const Symbol right = pair->right;
    const size_t length = index->vocabulary->lengths[left];
    size_t total = 0;
    for (const uint32_t *next = positions; next < positions + count; next++) {
        if (end - next > LOOK_AHEAD)
            __builtin_prefetch(cells + next[LOOK_AHEAD] + length, 1);
        uint32_t position = *next;
        kept[total] = position;
        total += ((cells[position] ^ left) | (cells[position + length] ^ right)) == 0;
    }
    return total;
}

uint32_t pair_index_replacements(const PairIndex *index, SymbolPair *pair)
{
    if (pair->left != pair->right)
        return pair->adjacent;
    uint32_t *positions = pair->positions;
    if (pair->position_count > pair->adjacent)
        pair->position_count = (uint32_t)keep_current(index, pair, positions, pair->position_count,
                                                      positions + pair->position_count, positions);
    uint32_t length = 2 * index->vocabulary->lengths[pair->left];
    uint32_t count = 0;
    for (uint32_t i = 0, free_from = 0; i < pair->position_count; i++) {
        count += positions[i] >= free_from;
        free_from = positions[i] >= free_from ? positions[i] + length : free_from;
    }
    return count;
}

static inline void neighbours_count(Neighbours *neighbours, Symbol neighbour)
{
    if (neighbour == NO_SYMBOL)
        return;
    neighbours->seen[neighbours->seen_count] = neighbour;
    neighbours->seen_count += neighbours->counts[neighbour]++ == 0;
}

/* Writes the new symbol over each of a part's occurrences of the merged pair, records them in its
 * `replacements`, and counts their neighbours. */
static void replace(size_t number, size_t thread UNUSED, void *data)
{
    const PairIndex *index = data;
    Part *part = &index->parts[number];
    const SymbolPair pair = index->merged;
    const Symbol symbol = index->symbol;
    Symbol *cells = index->cells;
    Replacement *made = part->replacements;
    uint32_t left_length = index->vocabulary->lengths[pair.left];
    uint32_t length = index->vocabulary->lengths[symbol];
    size_t count = 0;
    uint32_t block[BLOCK_POSITIONS] = {0};
    const uint32_t *end = part->positions_end;
    for (const uint32_t *next = part->positions; next < end;) {
        size_t size = MIN((size_t)(end - next), BLOCK_POSITIONS);
        size_t kept = keep_current(index, &pair, next, size, end, block);
        next += size;
        for (size_t i = 0; i < kept; i++) {
            Symbol *cell = cells + block[i];
            if (*cell != pair.left)
                continue; /* it overlaps the last replacement */
            Symbol before = cell[-1];
            if (before == symbol) { /* two in a row make one new pair, counted as the first's */
                made[count - 1].after = symbol;
                before = NO_SYMBOL;
            }
            made[count++] = (Replacement){block[i], before, cell[length]};
            cell[left_length] = NO_SYMBOL;
            cell[0] = cell[length - 1] = symbol;
        }
    }
    part->replacement_count = count;
    Neighbours before = part->before;
    Neighbours after = part->after;
    for (size_t i = 0; i < count; i++) {
        neighbours_count(&before, made[i].before);
        neighbours_count(&after, made[i].after);
    }
    part->before = before;
    part->after = after;
}

typedef enum { BEFORE, AFTER } Side;

static Neighbours *neighbours_of(const PairIndex *index, size_t part, Side side)
{
    return side == BEFORE ? &index->parts[part].before : &index->parts[part].after;
}

/* Moves the adjacencies of `other` from the merged pair's old symbol on that side to the new
 * symbol. Returns the new pair's list, or NULL if it is too rare to index. The lists of the pairs
 * before the symbol take the place of the merged pair's. */
static uint32_t *transfer(PairIndex *index, Side side, Symbol other, uint32_t count)
{
    SymbolPair *merged = &index->merged;
    SymbolPair *old =
        side == BEFORE
            ? pair_index_find(index, other, merged->left)
            : pair_index_find(index, merged->right, other == index->symbol ? merged->left : other);
    if (old)
        old->adjacent -= count;
    if (count < index->min_count)
        return NULL;
    return side == BEFORE ? add_list(index, other, index->symbol, count, &merged->positions)
                          : add_list(index, index->symbol, other, count, &index->unused);
}

/* Makes the new pairs on one side, and gives each of the first `parts` its stretch of their lists.
 */
static void add_new_pairs(PairIndex *index, size_t parts, Side side)
{
    for (size_t first = 0; first < parts; first++) {
        Neighbours *own = neighbours_of(index, first, side);
        for (size_t k = 0; k < own->seen_count; k++) {
            Symbol other = own->seen[k];
            if (own->counts[other] == 0)
                continue; /* an earlier part saw it too */
            uint32_t count = 0;
            for (size_t i = first; i < parts; i++)
                count += neighbours_of(index, i, side)->counts[other];
            uint32_t *cursor = transfer(index, side, other, count);
            for (size_t i = first; i < parts; i++) {
                Neighbours *later = neighbours_of(index, i, side);
                later->cursors[other] = cursor;
                cursor = cursor ? cursor + later->counts[other] : NULL;
                later->counts[other] = 0;
            }
        }
        own->seen_count = 0;
    }
}

static void list_new_pairs(size_t number, size_t thread UNUSED, void *data)
{
    const PairIndex *index = data;
    const Part *part = &index->parts[number];
    const uint32_t *lengths = index->vocabulary->lengths;
    uint32_t **before = part->before.cursors;
    uint32_t **after = part->after.cursors;
    for (size_t i = 0, count = part->replacement_count; i < count; i++) {
        Replacement made = part->replacements[i];
        if (made.before != NO_SYMBOL && before[made.before])
            write_position(before[made.before]++, made.position - lengths[made.before]);
        if (made.after != NO_SYMBOL && after[made.after])
            write_position(after[made.after]++, made.position);
    }
}

/* Shares the merged pair's positions among the parts, and returns how many parts take some. The
 * first takes all of a short list. */
static size_t share_positions(PairIndex *index)
{
    size_t total = index->merged.position_count;
    if (total > index->replacement_capacity) {
        g_free(index->replacements);
        index->replacements = g_new(Replacement, total);
        index->replacement_capacity = total;
    }
    const uint32_t *positions = index->merged.positions;
    size_t parts = total < MIN_PART_POSITIONS * index->part_count ? 1 : index->part_count;
    for (size_t i = parts, end = total; i-- > 0;) {
        Part *part = &index->parts[i];
        size_t first = 0;
        for (size_t high = end; first < high;) {
            size_t middle = (first + high) / 2;
            if (positions[middle] < part->first_cell)
                first = middle + 1;
            else
                high = middle;
        }
        part->positions = positions + first;
        part->positions_end = positions + end;
        part->replacements = index->replacements + first;
        end = first;
    }
    return parts;
}

void pair_index_merge(PairIndex *index, SymbolPair *pair, Symbol symbol)
{
    index->merged = *pair;
    index->symbol = symbol;
    size_t parts = share_positions(index);
    thread_pool_run(index->pool, parts, replace, index);
    add_new_pairs(index, parts, BEFORE);
    add_new_pairs(index, parts, AFTER);
    thread_pool_run(index->pool, parts, list_new_pairs, index);
    SymbolPair *spent = pair_index_find(index, index->merged.left, index->merged.right);
    spent->adjacent = spent->position_count = 0;
}

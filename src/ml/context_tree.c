#include "ml/context_tree.h"

#include "util/random.h"

#include <sys/mman.h>

#define RECENCY_DECAY 0.8F
#define MAX_INCREMENT 1e12F

enum { BATCH_POSITIONS = 32 };

/* A slot of the hash table, which leads from a context and a symbol to a child or a successor.
 * Most contexts have only one successor, and that needs no edge. */
typedef struct {
    uint32_t from; /* twice the context's number, plus one if the edge leads to a successor */
    Symbol symbol;
    uint32_t to; /* 0 in an empty slot */
} Edge;

struct ContextTree {
    size_t max_length;
    GArray *nodes;      /* of ContextNode; the first is the empty context */
    GArray *successors; /* of Successor; the first is unused */
    Edge *edges;
    size_t edge_count, capacity; /* `capacity` is a power of two */
};

ContextTree *context_tree_new(size_t max_length)
{
    ContextTree *tree = g_new(ContextTree, 1);
    *tree = (ContextTree){max_length,
                          g_array_set_size(g_array_new(false, true, sizeof(ContextNode)), 1),
                          g_array_set_size(g_array_new(false, true, sizeof(Successor)), 1),
                          g_new0(Edge, 64),
                          0,
                          64};
    return tree;
}

void context_tree_free(ContextTree *tree)
{
    g_array_unref(tree->nodes);
    g_array_unref(tree->successors);
    g_free(tree->edges);
    g_free(tree);
}

static size_t home_slot(const ContextTree *tree, uint32_t from, Symbol symbol)
{
    return random_mix((uint64_t)from << 32 | symbol) & (tree->capacity - 1);
}

/* The edge's slot, by linear probing. The slot is empty if there is no such edge. */
static Edge *slot_of(const ContextTree *tree, uint32_t from, Symbol symbol)
{
    for (size_t at = home_slot(tree, from, symbol);; at++) {
        Edge *edge = &tree->edges[at & (tree->capacity - 1)];
        if (!edge->to || (edge->from == from && edge->symbol == symbol))
            return edge;
    }
}

/* A large table is read at random, so it asks for huge pages, which miss the TLB less. */
static Edge *edges_new(size_t capacity)
{
    enum { HUGE_PAGE = 2 << 20 };
    size_t size = capacity * sizeof(Edge);
    char *bytes = g_malloc0(size);
    size_t before = -(uintptr_t)bytes % HUGE_PAGE;
    if (size >= before + HUGE_PAGE)
        madvise(bytes + before, size - before, MADV_HUGEPAGE);
    return (Edge *)(void *)bytes;
}

/* The edge's slot, which the caller fills if it is empty. */
static Edge *claim_slot(ContextTree *tree, uint32_t from, Symbol symbol)
{
    if (3 * tree->edge_count >= 2 * tree->capacity) {
        g_autofree Edge *old = tree->edges;
        tree->edges = edges_new(tree->capacity *= 2);
        for (size_t i = 0; i < tree->capacity / 2; i++)
            if (old[i].to)
                *slot_of(tree, old[i].from, old[i].symbol) = old[i];
    }
    Edge *edge = slot_of(tree, from, symbol);
    tree->edge_count += !edge->to;
    return edge;
}

/* The index of a new, zeroed item. */
static uint32_t add_item(GArray *items)
{
    return g_array_set_size(items, items->len + 1)->len - 1;
}

/* The index in `items` that an edge leads to. A new edge leads to a new item. */
static uint32_t follow_edge(ContextTree *tree, uint32_t from, Symbol symbol, GArray *items)
{
    Edge *edge = claim_slot(tree, from, symbol);
    if (!edge->to)
        *edge = (Edge){from, symbol, add_item(items)};
    return edge->to;
}

/* The number of a context's successor, which is new and zeroed if the symbol has not followed it.
 */
static uint32_t successor_for(ContextTree *tree, uint32_t number, Symbol symbol)
{
    const ContextNode *context = &g_array_index(tree->nodes, ContextNode, number);
    if (context->distinct == 0)
        return add_item(tree->successors);
    if (context->distinct == 1) {
        Symbol only = context_tree_successor(tree, context->first_successor)->symbol;
        if (only == symbol)
            return context->first_successor;
        *claim_slot(tree, 2 * number + 1, only) =
            (Edge){2 * number + 1, only, context->first_successor};
    }
    return follow_edge(tree, 2 * number + 1, symbol, tree->successors);
}

static void count_successor(ContextTree *tree, uint32_t number, Symbol symbol)
{
    uint32_t own = successor_for(tree, number, symbol);
    Successor *successors = &g_array_index(tree->successors, Successor, 0);
    ContextNode *context = &g_array_index(tree->nodes, ContextNode, number);
    if (successors[own].count == 0) {
        successors[own] = (Successor){.symbol = symbol, .next = context->first_successor};
        context->first_successor = own;
        context->distinct++;
    }
    /* Each occurrence weighs more than the last, which equals decaying the earlier ones. The counts
     * are rescaled before they overflow. */
    context->recent_increment =
        context->recent_increment > 0 ? context->recent_increment / RECENCY_DECAY : 1;
    if (context->recent_increment > MAX_INCREMENT) {
        for (uint32_t i = context->first_successor; i; i = successors[i].next)
            successors[i].recent =
                successors[i].recent > 1 ? successors[i].recent / context->recent_increment : 0;
        context->recent /= context->recent_increment;
        context->recent_increment = 1;
    }
    successors[own].count++;
    context->count++;
    successors[own].recent += context->recent_increment;
    context->recent += context->recent_increment;
}

static Symbol symbol_back(const Symbol *sequence, size_t at, size_t length)
{
    return length <= at ? sequence[at - length] : NO_SYMBOL;
}

/* Takes all the positions to one context length before any to the next. A large tree is read at
 * random, and this way the positions wait for memory together. */
static void update_batch(ContextTree *tree, const Symbol *sequence, size_t first, size_t end)
{
    uint32_t contexts[BATCH_POSITIONS] = {0}; /* each position's, of the length at hand */
    for (size_t at = first; at < end; at++)
        count_successor(tree, 0, sequence[at]);
    for (size_t length = 1; length <= tree->max_length; length++) {
        size_t from = MAX(first, length - 1); /* earlier positions have no context this long */
        for (size_t at = from; at < end; at++)
            __builtin_prefetch(&tree->edges[home_slot(tree, 2 * contexts[at - first],
                                                      symbol_back(sequence, at, length))]);
        for (size_t at = from; at < end; at++) {
            uint32_t *context = &contexts[at - first];
            *context =
                follow_edge(tree, 2 * *context, symbol_back(sequence, at, length), tree->nodes);
            __builtin_prefetch(&g_array_index(tree->nodes, ContextNode, *context));
            __builtin_prefetch(&tree->edges[home_slot(tree, 2 * *context + 1, sequence[at])]);
        }
        for (size_t at = from; at < end; at++)
            count_successor(tree, contexts[at - first], sequence[at]);
    }
}

void context_tree_update(ContextTree *tree, const Symbol *sequence, size_t first, size_t end)
{
    for (size_t at = first; at < end; at += BATCH_POSITIONS)
        update_batch(tree, sequence, at, MIN(at + BATCH_POSITIONS, end));
}

size_t context_tree_find(const ContextTree *tree, const Symbol *sequence, size_t at,
                         const ContextNode *found[MAX_CONTEXT_LENGTH + 1])
{
    size_t count = 0;
    for (uint32_t number = 0; tree->successors->len > 1 && (number || count == 0);) {
        found[count++] = &g_array_index(tree->nodes, ContextNode, number);
        number = count <= MIN(tree->max_length, at + 1)
                     ? slot_of(tree, 2 * number, symbol_back(sequence, at, count))->to
                     : 0;
    }
    return count;
}

const Successor *context_tree_successor(const ContextTree *tree, uint32_t number)
{
    return number ? &g_array_index(tree->successors, Successor, number) : NULL;
}

const Successor *context_tree_find_successor(const ContextTree *tree, const ContextNode *context,
                                             Symbol symbol)
{
    if (context->distinct == 1) {
        const Successor *only = context_tree_successor(tree, context->first_successor);
        return only->symbol == symbol ? only : NULL;
    }
    uint32_t number = (uint32_t)(context - &g_array_index(tree->nodes, ContextNode, 0));
    return context_tree_successor(tree, slot_of(tree, 2 * number + 1, symbol)->to);
}

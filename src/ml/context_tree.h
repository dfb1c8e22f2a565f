/* What has followed each run of symbols: a tree of contexts, in which a child looks one symbol
 * further back than its parent. The start of a sequence counts as a symbol. */
#pragma once

#include "data/sequences.h"

enum { MAX_CONTEXT_LENGTH = 8 };

typedef struct {
    Symbol symbol;
    uint32_t next; /* another follower of the same context, or 0 */
    float count;
    float recent; /* a count in which each use fades as others follow */
} Successor;

typedef struct {
    uint32_t first_successor; /* follower, or 0 */
    uint32_t distinct;
    float count, recent;    /* its followers' in all */
    float recent_increment; /* what the next use adds to `recent` */
} ContextNode;

typedef struct ContextTree ContextTree;

/* Of up to `longest` symbols. */
ContextTree *context_tree_new(size_t max_length);
void context_tree_free(ContextTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ContextTree, context_tree_free)

/* Notes that `sequence[at]` followed the symbols before it. */
void context_tree_update(ContextTree *tree, const Symbol *sequence, size_t at);

/* Fills in the contexts of the symbols before `at` that have been seen, from the empty one up, and
 * returns how many. They last until more is learnt. */
size_t context_tree_find(const ContextTree *tree, const Symbol *sequence, size_t at,
                         const ContextNode *found[MAX_CONTEXT_LENGTH + 1]);
/* NULL for 0. */
const Successor *context_tree_successor(const ContextTree *tree, uint32_t number);
/* NULL if the symbol has never followed. */
const Successor *context_tree_find_successor(const ContextTree *tree, const ContextNode *context,
                                             Symbol symbol);

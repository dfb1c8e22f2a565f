/* A context tree (a suffix trie), which counts the symbols that have followed each context. A
 * context is the last few symbols before a position, and a child looks one symbol further back than
 * its parent. The start of a sequence counts as a symbol. An update or a search takes one hash
 * look-up or two for each length of context. */
#pragma once

#include "data/sequences.h"

enum { MAX_CONTEXT_LENGTH = 8 };

typedef struct {
    Symbol symbol;
    uint32_t next; /* the number of another successor of the same context, or 0 */
    float count;
    float recent; /* an exponentially decayed count, to be divided by ContextNode.recent */
} Successor;

typedef struct {
    uint32_t first_successor; /* the head of the list of successors, or 0 */
    uint32_t distinct;        /* how many different successors there are */
    float count, recent;      /* the sums over the successors */
    float recent_increment;   /* what the last occurrence added to `recent` */
} ContextNode;

typedef struct ContextTree ContextTree;

/* For contexts of up to `max_length` symbols, which is at most MAX_CONTEXT_LENGTH. The caller frees
 * the tree. */
ContextTree *context_tree_new(size_t max_length);
void context_tree_free(ContextTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ContextTree, context_tree_free)

/* Counts each symbol from position `first` up to `end` as a successor of each context that ends
 * before it. */
void context_tree_update(ContextTree *tree, const Symbol *sequence, size_t first, size_t end);

/* Fills in the contexts that end before `at` and have been seen, from the empty one up, and returns
 * how many. The pointers are valid until the next update. */
size_t context_tree_find(const ContextTree *tree, const Symbol *sequence, size_t at,
                         const ContextNode *found[MAX_CONTEXT_LENGTH + 1]);
/* The successor with this number; NULL for 0. */
const Successor *context_tree_successor(const ContextTree *tree, uint32_t number);
/* NULL if the symbol has never followed the context. */
const Successor *context_tree_find_successor(const ContextTree *tree, const ContextNode *context,
                                             Symbol symbol);

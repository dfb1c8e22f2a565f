/* What has followed each run of symbols: a tree of contexts, in which a child looks one symbol
 * further back than its parent. The start of a sequence counts as a symbol. */
#pragma once

#include "lexicon/sequences.h"

enum { LONGEST_CONTEXT = 8 };

typedef struct {
    Symbol symbol;
    uint32_t next; /* another follower of the same context, or 0 */
    float count;
    float recent; /* a count in which each use fades as others follow */
} Follower;

typedef struct {
    uint32_t first; /* follower, or 0 */
    uint32_t distinct;
    float count, recent; /* its followers' in all */
    float step;          /* what the next use adds to `recent` */
} Context;

typedef struct Contexts Contexts;

/* Of up to `longest` symbols. */
Contexts *contexts_new(size_t longest);
void contexts_free(Contexts *contexts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Contexts, contexts_free)

/* Notes that `sequence[at]` followed the symbols before it. */
void contexts_learn(Contexts *contexts, const Symbol *sequence, size_t at);

/* Fills in the contexts of the symbols before `at` that have been seen, from the empty one up, and
 * returns how many. They last until more is learnt. */
size_t contexts_find(const Contexts *contexts, const Symbol *sequence, size_t at,
                     const Context *found[LONGEST_CONTEXT + 1]);
/* NULL for 0. */
const Follower *contexts_follower(const Contexts *contexts, uint32_t number);
/* NULL if the symbol has never followed. */
const Follower *contexts_follower_of(const Contexts *contexts, const Context *context,
                                     Symbol symbol);

/* Writes a precedence graph as a pattern: a chain for each path through it, joined by "&". */
#pragma once

#include "question/precedence.h"

typedef struct {
    char *text;   /* NULL if no pattern can say what the graph does */
    char *within; /* the limit on the whole match, as --within takes it; or NULL */
} WrittenPattern;

/* Leaves out the nodes that have no step and no edge. The caller frees both texts. */
WrittenPattern pattern_write(const PrecedenceGraph *graph, const NameIndex *index);

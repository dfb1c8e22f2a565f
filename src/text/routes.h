/* Compares routes. A route is the actions of a session, or of a part of one. */
#pragma once

#include "data/event.h"

typedef struct {
    const char *interface; /* may be NULL */
    const Event *steps;    /* actions only */
    size_t count;
} Route;

/* How two routes to the same goal differ. */
typedef enum {
    SYNONYM_NONE,      /* the same steps on the same interface: one route, taken twice */
    SYNONYM_STRATEGY,  /* one interface, different steps */
    SYNONYM_USABILITY, /* different interfaces, different operations */
    SYNONYM_PATTERN,   /* different interfaces, the same operations in the same order */
} SynonymKind;

/* An element's label, or a page view's page, or NULL. What was typed makes no other step. */
const char *step_target(const Event *step);

SynonymKind routes_kind(const Route *a, const Route *b);
const char *synonym_kind_name(SynonymKind kind);
/* Whether any step is on a labelled element. */
bool route_has_label(const Route *route);
/* A string that is equal for two routes exactly if their kind is SYNONYM_NONE. The caller frees
 * it. */
char *route_key(const Route *route);

/* What two aligned steps share: nothing, the operation, a word, or everything. */
typedef enum { STEP_MATCH_NONE, STEP_MATCH_OPERATION, STEP_MATCH_WORDS, STEP_MATCH_SAME } StepMatch;

typedef struct {
    const Event *a, *b; /* one is NULL where only the other route has a step */
    StepMatch match;
} AlignedStep;

/* Global alignment (Needleman-Wunsch): an array of AlignedStep that the caller frees. Time and
 * memory grow as the product of the two lengths, and the call fails if that is too large. */
GArray *routes_align(const Route *a, const Route *b, GError **error);

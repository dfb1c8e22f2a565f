/* Which UI element comes next, from what other traces did on the same interface. */
#pragma once

#include "base/event.h"

/* The three of Mind2Web, where hovering and Enter count as clicks. */
typedef enum { OPERATION_CLICK, OPERATION_SELECT, OPERATION_TYPE, OPERATIONS } Operation;
extern const char *const operation_names[OPERATIONS];
Operation operation_of(const Event *action);

typedef struct {
    const char *role, *label; /* either may be empty */
    Operation operation;      /* its usual one */
    double score;
    uint32_t place; /* on its page, which breaks ties */
} Candidate;

bool candidate_is(const Candidate *candidate, const Event *action);

/* One interface's elements, and what follows what. */
typedef struct Atlas Atlas;

Atlas *atlas_new(void);
void atlas_free(Atlas *atlas);
/* Counts a trace's actions, or with a `sign` of -1 takes them out again. Their text must outlive
 * it. */
void atlas_count(Atlas *atlas, const Event *actions, size_t count, int sign);

/* These give an array of Candidate that the caller frees, the likeliest first, after one action or
 * more. They rank `page` (also of Candidate), or if that is NULL the elements that the atlas knows.
 */
GArray *atlas_rank(const Atlas *atlas, const Event *past, size_t count, const GArray *page);
/* The baseline: by how often each has followed the last element, and then by how often it is used.
 */
GArray *atlas_successors(const Atlas *atlas, const Event *past, size_t count, const GArray *page);

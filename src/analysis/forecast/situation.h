/* A point of a trace as a forecast may see it: the steps before it, and the page on which the next
 * will be done. The next step itself is out of reach, so nothing that is computed from a situation
 * can depend on it. A situation also lists the candidates for that step, with what the session's
 * own history says of each.
 *
 * One Situation serves many points, on one thread. For each, call situation_begin(), add candidates
 * if there is no page, and then call situation_describe(). */
#pragma once

#include "analysis/forecast/element_log.h"

enum {
    HISTORY_STEPS = 48, /* how far back a situation looks, which bounds the cost of a point */
    HISTORY_PAGES = 8,
    NO_OFFSET = 1000,
};

typedef struct {
    uint32_t element;
    uint32_t uses;
    uint32_t recency;      /* 1 if the last step used it, 2 if the one before did; 0 if none did */
    uint32_t follows_last; /* how often it came directly after the last step's element */
    uint32_t follows_recency; /* how long ago it last did so; 0 if never */
    /* On a page: */
    uint32_t age;        /* on how many of the pages before this one it stood, without a break */
    uint32_t sightings;  /* on how many of them at all */
    int offset;          /* its position less that of the anchor, or NO_OFFSET */
    uint32_t role_rank;  /* how many candidates before it have its role */
    uint32_t peer_rank;  /* how many of those are unused too, or new too, as it is */
    uint32_t role_count; /* how many candidates have its role */
} Candidate;

typedef struct {
    const ElementLog *log;
    uint32_t interface;
    const ElementStep *history;
    size_t count;          /* of steps in the history */
    uint32_t page;         /* or NO_PAGE */
    GArray *candidates;    /* of Candidate; a page's are in its order, and may repeat an element */
    size_t anchor_recency; /* that of the anchor, the last used element of the page; 0 if none */
    size_t new_count;      /* of candidates that were not on the page before */
    uint32_t *slots;       /* for each of the log's elements: its first candidate's index plus 1 */
    struct RoleTally *roles; /* scratch, for each of the log's names */
} Situation;

Situation *situation_new(const ElementLog *log);
void situation_free(Situation *situation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Situation, situation_free)

/* The point after the trace's first `count` steps, which may be none or all. The candidates are the
 * page's elements, or none yet. */
void situation_begin(Situation *situation, const ElementTrace *trace, size_t count);
/* Does nothing if the element is a candidate already. */
void situation_add(Situation *situation, uint32_t element);
void situation_clear_candidates(Situation *situation);
void situation_describe(Situation *situation);

static inline Candidate *situation_candidate(const Situation *situation, size_t index)
{
    return &g_array_index(situation->candidates, Candidate, index);
}

/* The index of the element's first candidate, or NO_CANDIDATE. */
static inline size_t situation_find(const Situation *situation, uint32_t element)
{
    return (size_t)situation->slots[element] - 1;
}

/* The last step if `back` is 1, the one before if 2. Before the first step there is a blank one,
 * whose numbers are NO_STRING. */
const ElementStep *situation_step(const Situation *situation, size_t back);

/* The index of the candidate that `next`, the step after the history, took, or NO_CANDIDATE. */
static inline size_t situation_truth(const Situation *situation, const ElementStep *next)
{
    return situation->page == NO_PAGE ? situation_find(situation, next->element) : next->chosen;
}

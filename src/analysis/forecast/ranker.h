/* Learns from known traces to rank the UI elements that may come next, with gradient-boosted trees:
 * one model for points with a page, and one for those without. A training point's features never
 * come from its own session, nor from those logged next to it, which are more alike than a later
 * session will be. The number of training points is bounded.
 *
 * Make a ranker, fit it, and then rank. It is for one thread. */
#pragma once

#include "analysis/forecast/element_log.h"
#include "util/job.h"

enum { MAX_CANDIDATES = 50 };

typedef struct {
    const char *role, *label; /* either may be empty */
    UiOperation operation;    /* the likeliest, if the element comes next */
    float probability;        /* without a page, the remainder is that of all other elements */
} CandidateElement;

/* How a ranking bears on the step that really came next, if there is one. */
typedef struct {
    size_t truth;   /* the rank of its element, from 0, or NO_CANDIDATE */
    bool was_known; /* its element is on the page, or a known session or the last steps used it */
    bool is_new_interface;          /* no known session has used it */
    bool baseline_is_right;         /* it is the most frequent successor of the last element */
    UiOperation baseline_operation; /* that successor's usual operation */
} RankingOutcome;

typedef struct Ranker Ranker;

/* `known` holds ElementTrace, in the order in which they were logged. It and the log must outlive
 * the ranker, which the caller frees. */
Ranker *ranker_new(const ElementLog *log, const GPtrArray *known, Job *job);
void ranker_free(Ranker *ranker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ranker, ranker_free)

/* The units by which a fit advances the job. */
uint64_t ranker_fit_work(void);
/* Learns from the known traces whose flag in `held_out` is not set. Those that are held out then
 * join the counts, but have not shaped the trees. Fails only if the job is cancelled. */
bool ranker_fit(Ranker *ranker, const bool *held_out, uint64_t seed, size_t threads,
                GError **error);

/* Takes known trace number `index` out of the counts, or puts it back. A trace must be out while
 * its own points are ranked. */
void ranker_set_counted(Ranker *ranker, size_t index, bool is_counted);

/* Appends to `ranked` the `limit` likeliest CandidateElement after the trace's first `count` steps,
 * of which there is at least one. */
RankingOutcome ranker_rank(Ranker *ranker, const ElementTrace *trace, size_t count, size_t limit,
                           GArray *ranked);

/* Sets up a question about the order of actions: the log that can answer it, the chosen sessions as
 * segments of that log, and a matcher for its pattern. No Selection is loaded, so the cost does not
 * grow with the sessions' names. */
#pragma once

#include "analysis/study.h"
#include "journeys/pattern_matcher.h"

typedef struct {
    const char *condition; /* of --where, or NULL */
    const char *by;        /* keys as session_groups.h takes them, or NULL */
    const char *group;     /* with `by`: only the sessions that have this value; or NULL */
    /* Each is a pattern, or just a name that needs no quotes. */
    const char *const *patterns;
    size_t pattern_count;
    bool are_steps; /* each pattern must be a single step */
} JourneyRequest;

typedef struct {
    const ActionLog *log;
    Segments *segments;  /* one, unless they are grouped; some may be empty */
    StringTable *groups; /* their names if they are grouped; otherwise NULL */
    GPtrArray *patterns; /* of SequencePattern, as requested, with any quotes that they need */
    GPtrArray *notes;    /* of char *: about the condition */
    CacheLease lease;    /* of the log */
} Journeys;

/* Fails with ERROR_NO_DATA if no session is chosen. The study needs no selection. */
Journeys *journeys_open(const Study *study, JourneyRequest request, GError **error);
void journeys_free(Journeys *journeys);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journeys, journeys_free)

/* A matcher for the pattern number `index`. The caller frees it first. */
PatternMatcher *journeys_matcher(const Journeys *journeys, size_t index, int64_t within_us,
                                 GError **error);
/* The one term of such a pattern, if the request was for steps. The caller frees it first. */
BoundTerm *journeys_step(const Journeys *journeys, size_t index);
/* Adds a pattern that joins all the steps by `gap`, such as " .. ", and returns its index. */
size_t journeys_join_steps(Journeys *journeys, const char *gap);

/* Loads the route of one session, or of a range of its steps, for listing and alignment. */
#pragma once

#include "analysis/search/spans.h"
#include "analysis/summaries/summaries.h"

typedef struct {
    const Session *session; /* borrowed */
    uint64_t first_step;    /* from 1; 0 for the whole session */
    Timeline *timeline;     /* of the whole session */
    GArray *actions;        /* of Event: the storage of `route` */
    Route route;            /* may be empty */
} SessionRoute;

/* `last_step` is ignored if `first_step` is 0. Clear the result. */
SessionRoute session_route_load(const Study *study, const Session *session, uint64_t first_step,
                                uint64_t last_step);
/* Accepts a zeroed route. */
void session_route_clear(SessionRoute *route);

/* The stored summary for a whole session, and otherwise the rules'. The caller frees it. */
char *session_route_summary(const Study *study, const SessionRoute *route);

/* These take a pointer to one of the route's actions. */
/* The action's position in the session, from 1. */
size_t session_route_step(const SessionRoute *route, const Event *action);
/* The action in a few words, which the caller frees. Sets `is_typing` if they give away text that
 * was typed key by key, and so must be masked. */
char *session_route_describe(const SessionRoute *route, const Event *action, bool *is_typing);

/* Chooses the sessions of a study whose journeys can be compared with each other. */
#pragma once

#include "analysis/study.h"

typedef struct {
    size_t sessions;       /* 0 if there are no such sessions */
    char *condition;       /* that chooses them, as --where would; NULL for the whole workspace */
    const char *interface; /* the selection's, if they were chosen by it */
    bool has_goals;        /* they are mostly named events or traces, and not commands */
    bool has_traces;       /* some session of the study, chosen or not, is a trace */
} JourneyScope;

/* All the sessions with actions if they are named events; or else those of one interface, if it has
 * at least half of them. Typing on an on-screen keyboard is no journey. Reads all the actions. The
 * caller clears the result. */
JourneyScope journey_scope(const Study *study);
void journey_scope_clear(JourneyScope *scope);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JourneyScope, journey_scope_clear)

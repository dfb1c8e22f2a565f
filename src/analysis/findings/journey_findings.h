/* The findings about the order of actions: the commonest route, the main funnel, what goes with its
 * goal, loops, waits, rage clicks and weekly changes. */
#pragma once

#include "analysis/findings/findings.h"
#include "analysis/findings/scope.h"

/* What the findings were about, so that a report can show the same things. Actions are given by
 * their titles. */
typedef struct {
    GPtrArray *funnel;  /* of char *: the main funnel's steps, the goal last; empty without one */
    char *funnel_key;   /* an attribute with few values that goes with the goal, or NULL */
    char *weekly_step;  /* that changed most, or NULL */
    size_t weeks;       /* that have sessions */
    bool has_drivers;   /* something goes with the goal beyond chance */
    bool shares_routes; /* two sessions take the same route */
} JourneyTopics;

void journey_topics_clear(JourneyTopics *topics);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JourneyTopics, journey_topics_clear)

/* `goal_name` is an action's name, or NULL to guess one. `topics` must be zeroed. The scope must
 * have sessions. */
bool findings_add_journeys(Findings *findings, const Study *study, const JourneyScope *scope,
                           const char *goal_name, JourneyTopics *topics, GError **error);

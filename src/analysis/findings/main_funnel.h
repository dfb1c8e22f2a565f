/* Guesses what sessions aim at, and which steps lead there. */
#pragma once

#include "analysis/findings/action_tallies.h"
#include "journeys/funnel.h"

typedef enum { GOAL_GIVEN, GOAL_BY_NAME, GOAL_BY_ENDING } GoalReason;

typedef struct {
    uint32_t action; /* or NO_ACTION */
    GoalReason reason;
} Goal;

/* The commonest action whose name says that something is bought, or else finished; or else the
 * commonest ending, if a fifth of the sessions have it. */
Goal likely_goal(const Segment *segment, const ActionTally *tallies);

/* The actions (uint32_t) that nearly all the sessions with the goal take in order before it, and
 * then the goal. The caller frees the array. */
GArray *main_funnel(const Segment *segment, uint32_t goal, Job *job);

/* A matcher of some actions in order, which keeps its pattern alive. */
typedef struct {
    SequencePattern *pattern;
    PatternMatcher *matcher; /* NULL if a pattern cannot name the actions */
} ActionChain;

ActionChain action_chain_new(const ActionLog *log, const uint32_t *actions, size_t count);
void action_chain_clear(ActionChain *chain);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ActionChain, action_chain_clear)

/* As `funnel` counts these steps; NULL if a pattern cannot name them. The caller frees the array.
 */
FunnelStep *funnel_of_actions(const Segment *segment, const GArray *actions, Job *job);

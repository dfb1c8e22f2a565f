/* For each action of a segment, the numbers of sessions that do something with it. */
#pragma once

#include "journeys/segment.h"

typedef struct {
    size_t with;      /* that have it */
    size_t repeating; /* that have it more than once */
    size_t returning; /* that come back to it after another action */
    size_t starting, ending;
} ActionTally;

/* One for each action of the log, in an array that the caller frees. */
ActionTally *action_tallies(const Segment *segment);

/* The last action of a variant that has any, but for a logger's own events, such as session_end. */
uint32_t variant_ending(const ActionLog *log, const Variant *variant);

static inline uint32_t variant_action(const ActionLog *log, const Variant *variant, size_t position)
{
    return variant_step(log, variant, position)->action;
}

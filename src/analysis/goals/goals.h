/* Finds what people try to do: a goal for each session of the workspace that has labelled elements
 * or named events. Goals belong to the whole workspace, whatever the study has chosen, so that
 * those of two segments compare. Nothing here reads a task or a stated intention. */
#pragma once

#include "analysis/goals/span_groups.h"
#include "store/goals.h"

/* Raise this with any change to which goals are found, so that `goals` replaces stored ones. */
enum { GOALS_METHOD_VERSION = 2 };

typedef struct {
    Selection *sessions; /* all of the workspace's */
    /* A span for each session that has a route. The groups are those that were found, without the
     * user's labels, and include named events. */
    SpanGroups *groups;
    StringTable *event_names; /* of the goals of named events, which are the last groups */
    Ending *reached;          /* by span */
} FoundGoals;

/* The caller frees the result. */
FoundGoals *goals_find(const Study *study, GroupingConfig config, GError **error);
void found_goals_free(FoundGoals *found);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FoundGoals, found_goals_free)

/* Names the goals, and applies the user's labels (see store/goals.h). A label is its session's
 * goal. A session that was imported after most of its group was given a name joins the labelled
 * sessions of that group that it is nearest to. `encoder` may be NULL. The caller frees the
 * table. */
GoalTable *goals_tabulate(const Study *study, const FoundGoals *found, SentenceEncoder *encoder,
                          GError **error);
/* Each span's goal in the table, or NO_GROUP. The caller frees the array. */
uint32_t *goal_of_spans(const GoalTable *table, const Spans *spans);

/* Whether the workspace has routes on labelled elements, which alone need an encoder. */
bool goals_need_encoder(const Study *study);

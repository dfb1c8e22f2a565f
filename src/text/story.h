/* The rules for sessions of named events, such as a clickstream's or a process log's. They tell the
 * session as a story in the past tense, with repeats and loops folded. A session that is too long
 * for that has each distinct step once, in order of first occurrence, and then its last event.
 * Time is linear in the events. */
#pragma once

#include "data/event.h"

/* Whether the actions are named events, and not operations on UI elements, taps on a keyboard, or
 * the commands of a shell or an editor. */
bool timeline_is_story(const Timeline *timeline);

/* How many of a workspace's sessions have each step. */
typedef struct StepCounts StepCounts;

StepCounts *step_counts_new(void);
void step_counts_free(StepCounts *counts);
void step_counts_add_session(StepCounts *counts, const Timeline *timeline);

/* The rest takes a timeline that is a story. */

/* Whether story_tell() has a use for counts. */
bool story_is_long(const Timeline *timeline);
/* The sentence without its capital and full stop, which the caller frees. `subgoals` gains a
 * Subgoal for each clause. With `counts`, a long story omits its commonest steps; they may be
 * NULL. */
char *story_tell(const Timeline *timeline, const StepCounts *counts, GArray *subgoals);

/* The distinct steps in order, without counts or loops. The caller frees the text. */
char *story_outline(const Timeline *timeline);
/* What the session came to, as a clause that the caller frees: its last conversion, or else its
 * last step. */
char *story_outcome(const Timeline *timeline);

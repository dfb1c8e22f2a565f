/* The rule-based summariser: it groups a session's steps into sub-goals, and joins those into one
 * sentence. It needs no model, and takes time linear in the events. */
#pragma once

#include "lexicon/atoms.h"
#include "text/story.h"

typedef struct {
    size_t first, last; /* indices of its events in the timeline */
    char *text;
} Subgoal;

typedef struct {
    char *sentence;
    GArray *subgoals; /* of Subgoal, in order */
    GString *actions; /* the words of each action, one to a line, for searching */
} Summary;

Summary *summary_new(void);
/* `interface` may be NULL. Nothing typed in a raw key log appears in the result. The caller frees
 * the summary. */
Summary *summary_by_rules(const Timeline *logged, const char *interface, ScreenBounds screen);
/* The same, but a long story of named events omits the steps that are commonest by these counts. */
Summary *summary_abridged(const Timeline *logged, const char *interface, ScreenBounds screen,
                          const StepCounts *step_counts);
void summary_free(Summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summary, summary_free)

/* Fills in `summary->actions`, for a summary that did not come from summary_by_rules(). */
void summary_list_actions(Summary *summary, const Timeline *logged);
/* Whether the timeline is a trace, which a language model can read: it has actions on labelled
 * elements, and is not mostly an on-screen keyboard's, nor mostly named events. */
bool timeline_is_trace(const Timeline *timeline);

/* Whether most of its actions are taps on an on-screen keyboard. */
bool timeline_is_typing(const Timeline *timeline);

/* Internal: the rules for each kind of log. The timeline must have an event of that kind. Each
 * appends to `subgoals` and returns the body of the sentence, which the caller frees.
 * summarise_input() accepts NULL for `subgoals`. */
char *summarise_ui(const Timeline *timeline, GArray *subgoals);
char *summarise_commands(const Timeline *timeline, GArray *subgoals);
char *summarise_input(const Timeline *timeline, ScreenBounds screen, GArray *subgoals);

/* Appends a sub-goal, which takes ownership of `text`. */
void subgoals_add(GArray *subgoals, size_t first, size_t last, char *text);

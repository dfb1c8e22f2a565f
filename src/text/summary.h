/* The rule-based summariser: a session's steps become sub-goals, and those one sentence. */
#pragma once

#include "lexicon/atoms.h"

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
/* `interface` may be NULL. Nothing typed in a raw key log appears in the result. */
Summary *summary_by_rules(const Timeline *logged, const char *interface, ScreenBounds screen);
void summary_free(Summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summary, summary_free)

/* Fills in its `actions`. */
void summary_list_actions(Summary *summary, const Timeline *logged);
/* Whether it has actions on labelled elements, and those are not mostly an on-screen keyboard's. */
bool timeline_is_trace(const Timeline *timeline);

/* The rules for each kind of log, of which the timeline has at least one event. Each adds
 * sub-goals and returns the clauses of the sentence, which the caller frees. The last accepts
 * NULL for `subgoals`. */
char *summarise_ui(const Timeline *timeline, GArray *subgoals);
char *summarise_commands(const Timeline *timeline, GArray *subgoals);
char *summarise_input(const Timeline *timeline, ScreenBounds screen, GArray *subgoals);

/* Takes `text`. */
void subgoals_add(GArray *subgoals, size_t first, size_t last, char *text);

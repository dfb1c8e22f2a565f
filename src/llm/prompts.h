/* A session's UI actions and sub-goals as lines of text, and the prompts that are made of them. */
#pragma once

#include "text/summary.h"

typedef enum {
    WORDING_SHORT, /* button Add to Cart */
    WORDING_PAPER, /* Click the button element with text "Add to Cart" on it */
} ActionWording;

#define WORDING_NAMES "short paper"

/* How a model's prompts are put. */
typedef struct {
    ActionWording wording;
    bool has_subgoals;
} PromptFormat;

typedef struct {
    size_t event; /* in the timeline: the action, or the sub-goal's first */
    bool is_subgoal;
    char *text;
} PromptLine;

typedef struct {
    PromptFormat format;
    char *site;       /* the interface, domain and subdomain */
    GArray *lines;    /* of PromptLine, by event; a very long action takes several */
    GString *details; /* the elements' labels and values, one to a line */
} PromptTrace;

/* Lines `first` up to `end`. */
typedef struct {
    size_t first, end;
} LineRange;

/* `subgoals` holds Subgoal, and is read only if the manner has them. */
PromptTrace *prompt_trace_new(const char *place, const Timeline *timeline, const GArray *subgoals,
                              PromptFormat format);
void prompt_trace_free(PromptTrace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PromptTrace, prompt_trace_free)

/* All that a summary of it may name. The caller frees it. */
char *prompt_trace_source_text(const PromptTrace *trace);

/* The caller frees these. The first is NULL if the action tells nothing. */
char *action_in_words(const Event *action, ActionWording wording);
char *intention_prompt(const PromptTrace *trace, LineRange part);
/* It opens with five worked examples, in the paper's wording. */
char *subgoals_prompt(const PromptTrace *trace, LineRange part);

/* Adds the sub-goals that a model has listed for a part, each over the run of actions that shares
 * most words with it. One with a name or a number that the trace lacks is dropped, since a small
 * model copies its examples. Returns false if none is left. */
bool subgoals_parse(const PromptTrace *trace, LineRange part, const char *list, GArray *subgoals);
/* One clean line out of what a model has written. The caller frees it. */
char *intention_parse(const char *written);

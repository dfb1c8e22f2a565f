/* The prompts of SummAct's two steps (actions to sub-goals, and both to an intention), and the
 * parsing of their completions. Build a PromptTrace for a session, make a prompt from a range of
 * its lines, and parse the model's answer. */
#pragma once

#include "text/summary.h"

typedef enum {
    WORDING_SHORT, /* button Add to Cart */
    WORDING_PAPER, /* as in SummAct: Click the button element with text "Add to Cart" on it */
    WORDING_CLEAN, /* Add to Cart, and no line for a step that only operates the interface */
} ActionWording;

/* In the order of the enumeration. Adapters record these names. */
#define WORDING_NAMES "short paper clean"

const char *wording_name(ActionWording wording);
/* Returns false if no wording has that name. */
bool wording_from_name(const char *name, ActionWording *wording);

/* How prompts are worded. An adapter works only with the format that it was tuned on. */
typedef struct {
    ActionWording wording;
    bool has_subgoals;
} PromptFormat;

typedef struct {
    size_t event; /* index in the timeline of the action, or of the sub-goal's first event */
    bool is_subgoal;
    char *text;
} PromptLine;

/* A session's UI actions and sub-goals, as lines of text. */
typedef struct {
    PromptFormat format;
    char *site;       /* the interface, domain and subdomain */
    GArray *lines;    /* of PromptLine, in order of event; a very long action takes several */
    GString *details; /* the elements' labels and values, one to a line */
} PromptTrace;

/* A trace's lines from `first` up to, but not including, `end`. */
typedef struct {
    size_t first, end;
} LineRange;

/* `subgoals` holds Subgoal, and is read only if the format has sub-goals. Single keystrokes are
 * left out. The caller frees the trace. */
PromptTrace *prompt_trace_new(const char *site, const Timeline *timeline, const GArray *subgoals,
                              PromptFormat format);
void prompt_trace_free(PromptTrace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PromptTrace, prompt_trace_free)

/* The site, labels and values: everything that a summary may name. The caller frees the text. */
char *prompt_trace_source_text(const PromptTrace *trace);

/* One action as a line, or NULL if it says nothing. The caller frees this line, and the prompts
 * below. */
char *action_in_words(const Event *action, ActionWording wording);
char *intention_prompt(const PromptTrace *trace, LineRange part);
/* A five-shot prompt, whose examples are in SummAct's wording. */
char *subgoals_prompt(const PromptTrace *trace, LineRange part);

/* Appends the sub-goals that a model has listed for `part`, each aligned with the run of actions
 * that shares most words with it. A sub-goal that the trace does not support is
 * dropped, since small models copy their examples. Returns false if none is left. */
bool subgoals_parse(const PromptTrace *trace, LineRange part, const char *list, GArray *subgoals);
/* The answer in a completion, as one clean line; empty if there is none. The caller frees it. */
char *intention_parse(const char *completion);

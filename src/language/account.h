/* A session's UI actions and sub-goals as lines of text, and the prompts that are made of them. */
#pragma once

#include "language/summary.h"

typedef enum {
    WORDING_SHORT, /* button Add to Cart */
    WORDING_PAPER, /* Click the button element with text "Add to Cart" on it */
} Wording;

#define WORDING_NAMES "short paper"

/* How a model's prompts are put. */
typedef struct {
    Wording wording;
    bool has_subgoals;
} Manner;

typedef struct {
    size_t event; /* in the timeline: the action, or the sub-goal's first */
    bool is_subgoal;
    char *text;
} AccountLine;

typedef struct {
    Manner manner;
    char *place;      /* the interface, domain and subdomain */
    GArray *lines;    /* of AccountLine, by event; a very long action takes several */
    GString *details; /* the elements' labels and values, one to a line */
} Account;

/* Lines `first` up to `end`. */
typedef struct {
    size_t first, end;
} Portion;

/* `subgoals` holds Subgoal, and is read only if the manner has them. */
Account *account_new(const char *place, const Timeline *timeline, const GArray *subgoals,
                     Manner manner);
void account_free(Account *account);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Account, account_free)

/* All that a summary of it may name. The caller frees it. */
char *account_grounds(const Account *account);

/* The caller frees these. The first is NULL if the action tells nothing. */
char *action_in_words(const Event *action, Wording wording);
char *intention_prompt(const Account *account, Portion part);
/* It opens with five worked examples, in the paper's wording. */
char *subgoals_prompt(const Account *account, Portion part);

/* Adds the sub-goals that a model has listed for a part, each over the run of actions that shares
 * most words with it. One with a name or a number that the trace lacks is dropped, since a small
 * model copies its examples. Returns false if none is left. */
bool subgoals_read(const Account *account, Portion part, const char *list, GArray *subgoals);
/* One clean line out of what a model has written. The caller frees it. */
char *intention_read(const char *written);

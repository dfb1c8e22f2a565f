/* The stored summaries of sessions and their sub-goals. Storing a summary also puts it in the
 * full-text index (see search.h). Failures stick to the workspace (see workspace.h). */
#pragma once

#include "store/sessions.h"

typedef struct {
    uint32_t first_step, last_step; /* positions of its events in the session, from 1 */
    uint32_t steps;                 /* its actions, or else its input events */
    char *text;                     /* on one line */
} StoredSubgoal;

/* What wrote each part of a summary: "rules", or a model with its settings. */
typedef struct {
    char *sentence, *subgoals;
} SummaryProvenance;

void provenance_clear(SummaryProvenance *provenance);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SummaryProvenance, provenance_clear)

typedef struct {
    const char *sentence;
    const StoredSubgoal *subgoals;
    size_t subgoal_count;
    const char *actions; /* for search: the words of each action, one to a line */
    const char *site;    /* for search: the interface, domain and subdomain */
    SummaryProvenance provenance;
} StoredSummary;

/* Replaces the session's summary. Call it inside a write transaction. */
void summary_save(Workspace *workspace, int64_t session, const StoredSummary *summary);

/* Has any change to the sessions discard the summary that was just saved, if it is the rules'. */
void summary_depends_on_workspace(Workspace *workspace, int64_t session);

/* NULL if the session has no summary. The caller frees the sentence. */
char *summary_load_sentence(Workspace *workspace, int64_t session);
/* Both strings are NULL if the session has no summary. */
SummaryProvenance summary_load_provenance(Workspace *workspace, int64_t session);
/* An array of StoredSubgoal, in order, that the caller frees. */
GArray *subgoals_load(Workspace *workspace, int64_t session);
/* The text of the sub-goal that starts at this step, or NULL. The caller frees it. */
char *subgoal_load_text(Workspace *workspace, int64_t session, uint32_t first_step);

/* An array of const Session *, pointing into `selection`, that the caller frees. */
GPtrArray *sessions_without_summary(Workspace *workspace, const Selection *selection);

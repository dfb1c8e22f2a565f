/* The stored summaries of sessions, their sub-goals, and the search index over them. */
#pragma once

#include "analysis/study.h"
#include "text/summary.h"

#define BY_RULES "rules"
#define TRAINED_ON_SESSION ", which has learnt from this session" /* ends a maker's name */

/* What made a stored summary. */
typedef struct {
    char *sentence, *subgoals;
} SummaryProvenance;

SummaryProvenance summary_provenance(const Study *study, const Session *session);
void provenance_clear(SummaryProvenance *provenance);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SummaryProvenance, provenance_clear)

/* Within a write transaction. */
void summary_store(const Study *study, const Session *session, const Timeline *timeline,
                   Summary *summary, SummaryProvenance provenance);
/* Puts the rules' work in place of any model's. */
bool summaries_revert(const Study *study, bool subgoals_alone, GError **error);

/* Its interface, domain and subdomain. The caller frees it. */
char *session_site(const Session *session);

/* Summarises, by the rules, those of the study's sessions that have no summary. */
bool summaries_ensure(const Study *study, GError **error);
/* The same for every session of the workspace, since all of them weigh a search's words. */
bool summaries_ensure_all(const Study *study, GError **error);

/* The caller frees it. NULL if there is none. */
char *summary_of(const Study *study, const Session *session);
/* The same with its sub-goals. One that is missing is made by the rules and not stored, so looking
 * at a session never waits for a writer. The caller frees it. */
Summary *summary_get(const Study *study, const Session *session, const Timeline *timeline);
/* Where it was done is no part of what was done. Points into `summary`. */
const char *summary_without_site(const char *summary, const Session *session);

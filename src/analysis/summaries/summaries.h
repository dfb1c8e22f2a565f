/* Reads and maintains the summaries of a study's sessions. Call summaries_ensure() before anything
 * that needs every session to have one; it writes the missing ones by the rules of
 * text/summary.h. */
#pragma once

#include "analysis/study.h"
#include "store/summaries.h"
#include "text/summary.h"

/* These two are stored as provenance, so they cannot change. */
#define BY_RULES "rules"
#define TRAINED_ON_SESSION ", which has learnt from this session" /* a suffix */

/* BY_RULES for a session without a summary. */
SummaryProvenance summary_provenance(const Study *study, const Session *session);

/* Call it inside a write transaction. Line feeds in the sub-goals become spaces. */
void summary_store(const Study *study, const Session *session, const Timeline *timeline,
                   Summary *summary, SummaryProvenance provenance);
/* Replaces any model's sub-goals by the rules', and its sentences too unless `keep_sentences`. */
bool summaries_revert(const Study *study, bool keep_sentences, GError **error);

/* The session's interface, domain and subdomain, joined by commas. The caller frees the text. */
char *session_site(const Session *session);

/* Summarises, by the rules, those of the study's sessions that have no summary. */
bool summaries_ensure(const Study *study, GError **error);
/* The same for every session of the workspace, since all of them count in BM25. */
bool summaries_ensure_all(const Study *study, GError **error);

/* The stored sentence, or NULL. The caller frees it. */
char *summary_of(const Study *study, const Session *session);
/* The stored summary with its sub-goals. A missing one is made by the rules and not stored, so
 * looking at a session never waits for a writer. The caller frees it. */
Summary *summary_get(const Study *study, const Session *session, const Timeline *timeline);
/* Skips the leading "On INTERFACE, ", which says where and not what. Points into `summary`. */
const char *summary_without_site(const char *summary, const Session *session);

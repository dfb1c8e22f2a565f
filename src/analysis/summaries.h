/* The stored summaries of sessions, their sub-goals, and the search index over them. */
#pragma once

#include "analysis/study.h"
#include "language/summary.h"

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
const char *summary_without_place(const char *summary, const Session *session);

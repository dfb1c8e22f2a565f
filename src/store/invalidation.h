/* The rules of invalidation: which change to the sessions discards which derived data. A derived
 * row is deleted in the transaction that changes its inputs, so whatever is stored is current, and
 * no reader has to check.
 *
 * CHANGE                   WHAT IS DISCARDED                          BY
 * any change to sessions   vocabularies; classifiers fitted on all    invalidate_workspace()
 *                          sessions; the cache token; completed runs
 *                          that no dataset version covers; the action log;
 *                          rule summaries that omit the commonest steps;
 *                          the goals
 * a session's events       its atoms, summary and embeddings; the     invalidate_session()
 *                          mouse data
 *                          its dataset versions                       session_files.h
 * a split or a join        its atoms and summary; the mouse data      invalidate_session()
 *                          its dataset versions                       invalidate_datasets()
 * participant or screen    the mouse data, before and after; its      invalidate_*_label()
 *                          atoms, rule summary and embeddings
 *                          its dataset versions                       a trigger (sessions)
 * task                     its dataset versions                       a trigger (sessions)
 * interface, (sub)domain   its rule summary and embeddings; a         invalidate_after_label()
 *                          model's summary is indexed again
 * intention                its rule summary and embeddings            invalidate_after_label()
 *                          its row in intention_search                a trigger (sessions)
 * name or an attribute     nothing more
 * summary added            the cache token                            a trigger (summaries)
 * summary deleted          its sub-goals, search rows, embeddings     cascade and a trigger
 * dataset version deleted  its folds, scores and completed runs       cascade and a trigger
 * attribute set unused     the set                                    invalidate_workspace()
 * session deleted          its labels, pages, login and undo entries  cascade
 *                          its embeddings                             a trigger (sessions)
 *
 * A dataset version is a set of sessions that an evaluation has used. A rule summary is one that no
 * language model had a part in. "The mouse data" is the atoms, rule summaries and dataset versions
 * of all the participant's mouse sessions that lack a screen size, because the extent of the
 * participant's mouse stands in for their screen.
 *
 * Saved models and applied vocabularies are never invalidated. A language model's summary is
 * costly, so detached.h keeps it through a split or another import. The triggers are in
 * queries/migrations, and the statements in queries/statements/invalidation.sql.
 *
 * Every function here must be called inside a write transaction. */
#pragma once

#include "store/workspace.h"

/* workspace_commit() calls this. It also advances workspace_revision(). */
void invalidate_workspace(Workspace *workspace);

/* Call this when the session's events change, at a time when the session's totals count its mouse
 * events: before events are removed, or after they are added. */
void invalidate_session(Workspace *workspace, int64_t session);
/* Just the mouse data, for a new session. */
void invalidate_mouse_data(Workspace *workspace, int64_t session);
/* The session's own atoms and summary, without the mouse data. */
void invalidate_atoms_and_summary(Workspace *workspace, int64_t session);
/* For a session whose events have moved to or from another, which fires no trigger. */
void invalidate_datasets(Workspace *workspace, int64_t session);

/* Call these two around the change of a field. `key` is one of LABEL_FIELD_NAMES in labels.h. */
void invalidate_before_label(Workspace *workspace, int64_t session, const char *key);
void invalidate_after_label(Workspace *workspace, int64_t session, const char *key,
                            const char *old_value, const char *new_value);

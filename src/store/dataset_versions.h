/* A dataset version is the set of sessions that a cross-validation used, named by a digest of their
 * ids. Stored folds and scores belong to a version. When one of its sessions gains or loses events
 * or is relabelled, triggers delete the version and all that belongs to it. Any other change, such
 * as a new attribute or the import of other sessions, leaves the version alone. */
#pragma once

#include "store/sessions.h"

/* Which of a selection's sessions an analysis depends on. */
typedef enum {
    SCOPE_LABELLED_SESSIONS, /* those that have a task */
    SCOPE_ALL_SESSIONS,
} DatasetScope;

/* The name of the version. The selection owns the text. */
const char *dataset_version_digest(const Selection *selection, DatasetScope scope);
/* Its sessions in order of id: an array of const Session * that the caller frees. */
GPtrArray *dataset_version_sessions(const Selection *selection, DatasetScope scope);
/* Records the version if it is new. Call this in the write transaction that stores a result. */
void dataset_version_add(Workspace *workspace, const Selection *selection, DatasetScope scope);

/* The sessions whose entry in `keep` is true, with the digests that selection_load() would give
 * them. The subset borrows the strings of `selection`. The caller frees it. */
Selection *selection_subset(const Selection *selection, const bool *keep);

/* A copy of the selection in which each session's task is its entry in `tasks`, which may be NULL.
 * Its dataset version depends on those texts too. It borrows them, and the strings of `selection`.
 * The caller frees it. */
Selection *selection_with_tasks(const Selection *selection, const char *const *tasks);

/* A text that identifies a session's events in any workspace, unlike the session's id. NULL if the
 * session has no file. The caller frees it. */
char *session_content_digest(Workspace *workspace, int64_t session);

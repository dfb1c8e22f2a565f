/* Keeps a user's work while its session is split, joined or imported again: the manual labels, and
 * the summary if a language model wrote it. The work is detached from the session, stored under an
 * identity (the participant and session names that the log gives), and attached again to the
 * sessions that have the identity afterwards. All of this happens inside write transactions. */
#pragma once

#include "store/workspace.h"

#define NO_FILE 0

/* Does nothing, and returns false, unless a language model wrote the session's summary. `file` is
 * the import in progress, whose events the summary does not cover, or NO_FILE. */
bool summary_detach(Workspace *workspace, int64_t session, const char *identity, int64_t file);
/* Does nothing unless a detached summary was made from the very actions that the session has. */
void summary_attach(Workspace *workspace, int64_t session, const char *identity);
/* Makes the identity's detached summaries count as detached by the import of `file`. */
void summaries_claim_detached(Workspace *workspace, const char *identity, int64_t file);
/* Deletes the summaries that the import of `file` detached and that no session took back. Returns
 * their number. */
uint64_t summaries_discard_detached(Workspace *workspace, int64_t file);

/* Leaves the session without manual labels, except that it keeps its name and participant. */
void labels_detach(Workspace *workspace, int64_t session, const char *identity);
/* After labels_detach() on each of a session's `pieces`: a label that all of them had becomes the
 * whole session's, and so also that of any new piece. */
void labels_widen_detached(Workspace *workspace, const char *identity, size_t pieces);
/* `sessions` holds the ids (int64_t) of the identity's sessions. The labels of a piece of a
 * split session go to the session that holds the piece's first event. Fails if that would give one
 * session two values of a label. */
bool labels_attach(Workspace *workspace, const GArray *sessions, const char *identity,
                   GError **error);

/* Whether labels or summaries are waiting for this identity, or with NULL, for any. */
bool workspace_has_detached_work(Workspace *workspace, const char *identity);

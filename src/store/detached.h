/* Keeps a user's work while its session is split, joined or imported again: the manual labels, and
 * the summary if a language model wrote it. The work is detached from the session, stored under an
 * identity (the participant and session names that the log gives), and attached again to the
 * sessions that have the identity afterwards. All of this happens inside write transactions. */
#pragma once

#include "store/query.h"

#define NO_FILE 0

/* `file` is the file being imported, whose events the summary has not seen, or NO_FILE. */
void summary_detach(Workspace *workspace, int64_t session, const char *identity, int64_t file);
/* Does nothing unless a detached summary was made from the very actions that the session has. */
void summary_attach(Workspace *workspace, int64_t session, const char *identity);
/* Deletes the summaries that the import of `file` detached and no session took. Returns how many.
 */
uint64_t summaries_discard_detached(Workspace *workspace, int64_t file);

/* Leaves the session without manual labels, except that it keeps its name and participant. */
void labels_detach(Workspace *workspace, int64_t session, const char *identity);
/* `sessions` holds the ids (int64_t) of all that have the identity. The labels of a piece of a
 * split session go to the session that holds the piece's first event. Fails if that would give one
 * session two values of a label. */
bool labels_attach(Workspace *workspace, const GArray *sessions, const char *identity,
                   GError **error);

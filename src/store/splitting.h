/* Cuts a session into pieces where nothing happened for a while, and joins pieces again. Both must
 * be done inside a write transaction. A set of sessions is a GArray of ids (int64_t). */
#pragma once

#include "store/workspace.h"

/* The pieces are called NAME-1, NAME-2 and so on, and have the session's labels and attributes. The
 * first keeps the session's id. A model's summary is detached (see detached.h). Returns the pieces
 * in order, or the session alone if it has no gap over `idle_us`. Returns NULL if the name of a
 * piece is taken. The caller frees the array. */
GArray *session_split(Workspace *workspace, int64_t session, int64_t idle_us, GError **error);

/* Moves the events of all the pieces, in the order given, to the first, and deletes the others. The
 * first keeps its labels, and no longer counts as a piece. */
void sessions_join(Workspace *workspace, const GArray *pieces);

/* The idle time, in microseconds, of the split that made this piece; 0 if the session is no piece.
 */
int64_t session_split_idle(Workspace *workspace, int64_t session);
void session_set_split_idle(Workspace *workspace, int64_t session, int64_t idle_us);

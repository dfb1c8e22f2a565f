/* The undo log. Inside one write transaction, a command calls change_begin(), and then labels or
 * splits sessions through this module, which records how to take each step back. change_undo()
 * takes back the latest change that is left. A session's entries are deleted with the session. */
#pragma once

#include "store/workspace.h"

/* One entry of the log: all that one command changed. */
typedef struct {
    Workspace *workspace;
    int64_t id;
} Change;

Change change_begin(Workspace *workspace, const char *command);
/* session_set_label(), which also makes the label manual. A session that goes to another
 * participant brings along the attributes that this participant lacks. */
bool change_label(Change change, int64_t session, const char *key, const char *value,
                  GError **error);
/* session_split(). Returns the number of pieces: 1 if there is no gap, or 0 on a failure. */
size_t change_split(Change change, int64_t session, int64_t idle_us, GError **error);

/* Returns the ids (int64_t) of the sessions that were restored, and sets `command` to the name
 * given to change_begin(). The caller frees both. Fails with ERROR_NO_DATA if the log is empty. */
GArray *change_undo(Workspace *workspace, char **command, GError **error);

/* For an import that joins the pieces (ids, int64_t) of a split session and then splits the
 * session again. Call changes_leave_pieces() before the join and changes_return_to_pieces()
 * after the split, so that the log's entries follow the pieces. */
void changes_leave_pieces(Workspace *workspace, const GArray *pieces);
void changes_return_to_pieces(Workspace *workspace, const GArray *pieces);

/* A session's labels: its fields, such as the task, and its attributes. A change of label discards
 * what was derived from the old value. The changes must be made inside a write transaction.
 *
 * A key is an attribute's name, or one of LABEL_FIELD_NAMES in lower case. The value of "screen" is
 * "WIDTHxHEIGHT". A NULL value means that the session lacks the label. */
#pragma once

#include "store/query.h"

#define LABEL_FIELD_NAMES "session participant task interface domain subdomain intention screen"

/* An attribute that the session has only through its participant counts as absent. The caller
 * frees the result. */
char *session_label(Workspace *workspace, int64_t session, const char *key);
/* Fails if the session would get the participant and name of another. */
bool session_set_label(Workspace *workspace, int64_t session, const char *key, const char *value,
                       GError **error);

/* A manual label is one that the user set or took away with `label`. No import changes it. */
bool label_is_manual(Workspace *workspace, int64_t session, const char *key);
void label_set_manual(Workspace *workspace, int64_t session, const char *key, bool manual);

/* Discards the atoms and the summary of a session whose events are about to change. */
void session_invalidate(Workspace *workspace, int64_t session);

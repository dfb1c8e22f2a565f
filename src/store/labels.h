/* A session's labels: its fields, such as the task, and its attributes. A change of label discards
 * what was derived from the old value (see invalidation.h), and needs a write transaction.
 *
 * A key is an attribute's name, or one of LABEL_FIELD_NAMES in lower case. The value of "screen" is
 * "WIDTHxHEIGHT". A NULL value means that the session lacks the label. */
#pragma once

#include "store/workspace.h"

#define LABEL_FIELD_NAMES "session participant task interface domain subdomain intention screen"

/* The value of a label, or NULL. An attribute that the session has only through its participant
 * counts as absent. The caller frees the result. */
char *session_label(Workspace *workspace, int64_t session, const char *key);
/* Fails if the session would get the participant and name of another. */
bool session_set_label(Workspace *workspace, int64_t session, const char *key, const char *value,
                       GError **error);

/* A manual label is one that the user set or removed with the command `label`. No import changes
 * a manual label. */
bool label_is_manual(Workspace *workspace, int64_t session, const char *key);
void label_set_manual(Workspace *workspace, int64_t session, const char *key, bool manual);

/* The participant and name that the log gave the session, as one string (see session_files.h). The
 * caller frees it. */
char *session_identity(Workspace *workspace, int64_t session);
/* How some session outside `except` spells a task that is the same but for letter case, or NULL.
 * `except` is a set of ids (int64_t *). The caller frees the result. */
char *task_spelling_elsewhere(Workspace *workspace, const char *task, GHashTable *except);

/* Each returns an array of char * (key, value, key, value ...) that the caller frees. */
GPtrArray *session_own_attributes(Workspace *workspace, int64_t session);
GPtrArray *participant_attributes(Workspace *workspace, const char *participant);

/* Sets an attribute of all the participant's sessions, including those not yet imported. */
void participant_set_attribute(Workspace *workspace, const char *participant, const char *key,
                               const char *value);
/* The same, but a value that the participant has already stays unless `overwrite` is set, and its
 * key keeps its letter case in any event. */
void participant_add_attribute(Workspace *workspace, const char *participant, const char *key,
                               const char *value, bool overwrite);

/* `is_rare` says that only logs or sheets gave the value, to fewer than `min_participants` people.
 */
typedef void AttributeVisitor(const char *key, const char *value, bool is_rare, void *data);
/* Visits each distinct pair of key and value among all sessions and participants. */
void attributes_visit(Workspace *workspace, int min_participants, AttributeVisitor *visit,
                      void *data);

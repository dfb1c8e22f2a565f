/* The sessions of a workspace: choosing some, and reading their events. */
#pragma once

#include "data/event.h"
#include "store/query.h"
#include "util/text.h"

/* The stated intention is not here, so that no analysis can read it by accident. */
typedef struct {
    int64_t id;
    const char *name, *participant;
    const char *reference; /* the name, or "participant/name" where others have that name too */
    const char *task, *interface, *domain, *subdomain; /* each may be NULL */
    double screen_width, screen_height;                /* NaN if unknown */
    uint64_t counts[CHANNELS];
    uint64_t events;    /* the sum of the counts */
    double duration_ms; /* NaN without times */
} Session;

typedef struct {
    Session *sessions; /* in order of id */
    size_t count;
    char *condition;       /* the --where that chose them, or NULL */
    char *digest;          /* names this set of sessions in caches */
    char *dataset_version; /* names those of them that have a task */
    GPtrArray *notes;      /* of char *: about values that the condition could not compare */
    GStringChunk *strings;
} Selection;

/* The sessions that meet an SQL condition over their fields and attributes; all if it is NULL. See
 * where_rewriter.h for what a condition means. */
Selection *selection_load(Workspace *workspace, const char *condition, GError **error);
/* The one session called "name" or "participant/name". */
Selection *selection_load_one(Workspace *workspace, const char *reference, GError **error);
void selection_free(Selection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)

/* "230 sessions · 115 participants · 1,359,826 events". */
SmallString selection_totals(const Selection *selection);
/* NULL if the session is not among them. */
const Session *selection_find(const Selection *selection, int64_t id);
/* Each session's value of a field or attribute, or NULL where it has none. The strings are the
 * selection's; the caller frees the array. Returns NULL if no session can have that key. */
const char **selection_values(Selection *selection, Workspace *workspace, const char *key);

/* Whether `key` names a column of the sessions table, and so cannot name an attribute. */
bool session_field_exists(const char *key);

/* The caller frees it. */
Timeline *session_timeline(Workspace *workspace, const Session *session);

/* The stated intention, or NULL. Only grading, training and display may read it. The caller frees
 * it. */
char *session_intention(Workspace *workspace, int64_t session);
/* The session's attributes and its participant's, sorted by key: an array of char * in which each
 * key is followed by its value. The caller frees it. */
GPtrArray *session_attributes(Workspace *workspace, int64_t session);
/* The elements of the page on which the session's action number `action` (from 1) was done, a line
 * each, or NULL. Sets `chosen` to the line that was acted on (from 1), or to 0. The caller frees
 * it. */
char *session_page(Workspace *workspace, int64_t session, size_t action, size_t *chosen);

/* Each returns the names that start with `prefix`, as an array of char * that the caller frees. */
GPtrArray *session_names(Workspace *workspace, const char *prefix);
GPtrArray *task_names(Workspace *workspace, const char *prefix);
GPtrArray *saved_model_names(Workspace *workspace, const char *prefix);

typedef struct {
    uint64_t sessions, participants, events;
} WorkspaceTotals;

WorkspaceTotals workspace_totals(Workspace *workspace);
bool workspace_has_simulated(Workspace *workspace);

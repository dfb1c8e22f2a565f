/* Reads the sessions of a workspace. A command starts from a Selection, which lists sessions
 * with their labels and totals and costs one row a session. It then loads the events of one
 * session at a time as a Timeline. The caller frees both. A failed read sticks to the workspace
 * (see workspace.h). */
#pragma once

#include "data/event.h"
#include "data/value.h"
#include "store/workspace.h"
#include "util/text.h"

/* A session's labels and totals. The stated intention is left out, so that no analysis can read
 * it by accident. */
typedef struct {
    int64_t id;
    const char *name, *participant;
    const char *reference; /* the name, or "participant/name" where others have that name too */
    const char *task, *interface, *domain, *subdomain; /* each may be NULL */
    double screen_width, screen_height;                /* NaN if unknown */
    uint64_t counts[CHANNELS];                         /* of events */
    uint64_t events;                                   /* the sum of the counts */
    double duration_ms;                                /* NaN without times */
    int64_t start_us;                                  /* of the first event, or NO_TIME */
} Session;

typedef struct {
    Session *sessions; /* in order of id */
    size_t count;
    char *condition;       /* the --where that chose them, or NULL */
    char *digest;          /* of the sessions' ids, for keys of cached results */
    char *dataset_version; /* the same digest of the sessions that have a task */
    GPtrArray *notes;      /* of char *: about values that the condition could not compare */
    GStringChunk *strings; /* owns the sessions' texts */
    bool is_first_page;    /* it is from selection_load_first_page() */
} Selection;

Selection *selection_load_all(Workspace *workspace, GError **error);

/* A call of matches('PATTERN') or matches('PATTERN', 'WITHIN') in a condition. */
typedef struct {
    char *pattern, *within; /* the second may be NULL */
    /* The answer, which the store cannot compute: a flag for each session id below the limit. */
    bool *flags;
    size_t id_limit;
} MatchesCall;

/* The condition's calls in order, without answers, as an array that frees all that they hold. */
GArray *where_matches_calls(const char *condition, GError **error);

/* Whether the condition reads the goals, which must then be stored first (see goals.h). */
bool where_uses_goals(const char *condition);

/* The sessions that meet an SQL condition over their fields and attributes. See where_rewriter.h
 * for what a condition means. `calls` are its own, with their answers. */
Selection *selection_load(Workspace *workspace, const char *condition, const GArray *calls,
                          GError **error);

/* The same sessions as mere ids, which take a hundredth of the memory. */
typedef struct {
    bool *flags; /* by session id */
    size_t id_limit;
    GPtrArray *notes; /* as a Selection's */
} ChosenIds;

ChosenIds *chosen_ids_load(Workspace *workspace, const char *condition, const GArray *calls,
                           GError **error);
void chosen_ids_free(ChosenIds *ids);

/* Reads one session, with its texts in `strings`. Returns false if there is none with this id. */
bool session_load(Workspace *workspace, int64_t id, GStringChunk *strings, Session *session);

/* A screenful of the first sessions; NULL if there are so few that all of them load at once. */
Selection *selection_load_first_page(Workspace *workspace);
/* The one session called "name" or "participant/name". */
Selection *selection_load_one(Workspace *workspace, const char *reference, GError **error);
void selection_free(Selection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)

/* "230 sessions · 115 participants · 1,359,826 events". */
SmallString selection_totals(const Selection *selection);
/* The session with this id, by binary search; NULL if the selection lacks it. */
const Session *selection_find(const Selection *selection, int64_t id);
/* Each session's value of what session_groups.h groups by, or NULL where it has none. The strings
 * are the selection's; the caller frees the array. Returns NULL if no session can have that key. */
const char **selection_values(Selection *selection, Workspace *workspace, const char *key);

/* Whether `key` names a column of the sessions table, and so cannot name an attribute. */
bool session_field_exists(const char *key);

/* All the events of a session, in order. The caller frees the timeline. The first function hides
 * visits to areas of interest among logged actions (see data/visit.h). Atoms need the second. */
Timeline *session_timeline(Workspace *workspace, const Session *session);
Timeline *session_timeline_with_visits(Workspace *workspace, const Session *session);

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

MouseExtent session_mouse_extent(Workspace *workspace, int64_t session);
/* Over those of the participant's sessions that have no screen size. */
MouseExtent participant_mouse_extent(Workspace *workspace, const char *participant);

/* "participant/name", which the caller frees; NULL if there is no such session. */
char *session_full_name(Workspace *workspace, int64_t session);
/* Whether any session is called "name" or "participant/name". */
bool session_exists(Workspace *workspace, const char *reference);
bool participant_exists(Workspace *workspace, const char *participant);
/* Visits the participant of each session. */
void participants_visit(Workspace *workspace, void (*visit)(const char *participant, void *data),
                        void *data);

/* Each returns the names that start with `prefix`, as an array of char * that the caller frees. */
GPtrArray *session_names(Workspace *workspace, const char *prefix);
GPtrArray *task_names(Workspace *workspace, const char *prefix);
GPtrArray *saved_model_names(Workspace *workspace, const char *prefix);

typedef struct {
    uint64_t sessions, participants, events;
} WorkspaceTotals;

WorkspaceTotals workspace_totals(Workspace *workspace);
/* Simulated sessions are the demo's, which have the attribute simulated=yes. */
bool workspace_has_simulated(Workspace *workspace);
uint64_t workspace_simulated_count(Workspace *workspace);

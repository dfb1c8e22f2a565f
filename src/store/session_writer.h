/* Creates, completes and deletes sessions. Everything here must be called inside a write
 * transaction, and leaves it to the caller to discard derived data (see invalidation.h).
 *
 * An import calls session_open() at a session's first event and appends the events through
 * event_writer.h. Once the file has been read it calls session_file_add() in session_files.h,
 * session_set_fields() for a new session, and then session_update_totals(). */
#pragma once

#include "data/secrets.h"
#include "store/workspace.h"

/* A session as it was before an import began to append to it. */
typedef struct {
    int64_t id;      /* 0 after a failure of the workspace */
    uint64_t events; /* 0 if the session is new */
    char *task;      /* or NULL; the caller frees it */
} OpenedSession;

/* Finds the session with these names, or creates it. */
OpenedSession session_open(Workspace *workspace, const char *participant, const char *name);
OpenedSession session_open_by_id(Workspace *workspace, int64_t session);

/* A NULL text or a NaN size is unknown. */
typedef struct {
    const char *task, *interface, *domain, *subdomain, *intention;
    double screen_width, screen_height;
} SessionFields;

/* These two are for a new session, from which nothing has been derived. To relabel any other, use
 * session_set_label() in labels.h. Of two attributes with one key, the first stays. */
void session_set_fields(Workspace *workspace, int64_t session, SessionFields fields);
void session_add_attribute(Workspace *workspace, int64_t session, const char *key,
                           const char *value);
/* Stores what session_page() in sessions.h returns. `file` is the import that it came from. */
void session_add_page(Workspace *workspace, int64_t session, int64_t file, size_t action,
                      const char *elements, size_t chosen);

/* Takes the secrets out of the labels and values of the session's events that came from `file`. */
void session_scrub_events(Workspace *workspace, int64_t session, int64_t file,
                          const SecretSet *secrets);
/* Sorts the events by time, and numbers their steps from 1 without gaps. Rewrites every event. */
void session_sort_events(Workspace *workspace, int64_t session);
/* Sums the session's counts and duration from its rows of session_files. Reads no events. */
void session_update_totals(Workspace *workspace, int64_t session);
/* After events were moved or deleted: counts those rows afresh from the events, updates the totals,
 * and discards the session's dataset versions. */
void session_recount(Workspace *workspace, int64_t session);
/* The step of the session's last event; 0 if it has none. */
int64_t session_last_step(Workspace *workspace, int64_t session);

void session_delete(Workspace *workspace, int64_t session);
void session_delete_if_empty(Workspace *workspace, int64_t session);

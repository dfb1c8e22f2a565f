/* What the action log (journeys/action_log.h) needs of the workspace: one pass over all the events,
 * and a place for its arrays. Any change to the sessions discards those. */
#pragma once

#include "data/event.h"
#include "store/workspace.h"

typedef struct {
    bool has_input;      /* some session has keys or mouse events */
    bool has_mouse_only; /* some session has mouse events and no actions */
} InputCensus;

/* Reads a row for each session. */
InputCensus input_census(Workspace *workspace);

/* The timeline lasts for the call. */
typedef void SessionVisitor(int64_t session, const char *participant, const Timeline *timeline,
                            void *data);
/* Visits every session in order of id, and advances the job by one for each. Unless `all_events` is
 * set, a session without actions comes without its events. */
void sessions_visit_events(Workspace *workspace, bool all_events, SessionVisitor *visit,
                           void *data);

/* NULL if there is no such array. The caller frees the bytes. */
GBytes *action_log_array_load(Workspace *workspace, int array);
/* Inside a write transaction. */
void action_log_array_store(Workspace *workspace, int array, GBytes *bytes);

/* Some names and labels of actions that start with `prefix`, as an array of char * that the caller
 * frees. */
GPtrArray *action_names(Workspace *workspace, const char *prefix);

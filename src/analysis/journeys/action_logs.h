/* Provides the action log of all a workspace's sessions (journeys/action_log.h). The log of actions
 * alone is kept in the workspace if it is large. One with keys, clicks or atoms is made when it is
 * asked for. The study's cache holds the last one. */
#pragma once

#include "analysis/study.h"
#include "journeys/action_log.h"

typedef struct {
    bool has_input;    /* key presses and clicks are actions too */
    unsigned channels; /* a bit for each Channel whose atoms are wanted */
} LogDetail;

/* The lease's value is an ActionLog, or NULL on a failure. The study needs no selection. */
CacheLease action_log_lease(const Study *study, LogDetail detail, GError **error);

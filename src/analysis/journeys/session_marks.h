/* Marks a session's rage clicks, dead clicks and returns (journeys/frustration.h), with the help of
 * its events' properties: the page, and whether a click was dead. */
#pragma once

#include "journeys/frustration.h"
#include "store/workspace.h"

#define DEAD_CLICK_KEY "dead_click" /* a property that is 1 on a click without a response */

typedef struct SessionMarker SessionMarker;

SessionMarker *session_marker_new(Workspace *workspace);
void session_marker_free(SessionMarker *marker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SessionMarker, session_marker_free)

/* The marks of each event, which last until the next call. */
const uint8_t *session_marker_mark(SessionMarker *marker, const Timeline *timeline);

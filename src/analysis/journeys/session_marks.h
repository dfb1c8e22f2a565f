/* Marks a session's rage clicks, dead clicks and returns (journeys/frustration.h), with the help of
 * its events' properties: the page, and whether a click was dead. */
#pragma once

#include "journeys/frustration.h"
#include "store/workspace.h"

typedef struct SessionMarker SessionMarker;

SessionMarker *session_marker_new(Workspace *workspace);
void session_marker_free(SessionMarker *marker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SessionMarker, session_marker_free)

/* The marks of each event, which last until the next call. */
const uint8_t *session_marker_mark(SessionMarker *marker, const Timeline *timeline);
/* What frustration_mark() returned for the last timeline. */
unsigned session_marker_known(const SessionMarker *marker);

/* Gives each page view that has no label or value the path of its page as its value. Like any
 * value, that is masked where it is shared, unless enough participants have it. */
void timeline_name_pages(Workspace *workspace, Timeline *timeline);

/* What the commands that list fixations and saccades share. */
#pragma once

#include "commands/geometry.h"
#include "signal/gaze_events.h"

extern const Option detector_option;

#define DETECTION_OPTIONS &detector_option, GEOMETRY_OPTIONS

/* The session's events by the command's --detector: an array of GazeEvent that the caller frees. */
GArray *call_gaze_events(const Call *call, const Session *session, const Timeline *timeline,
                         double px_per_degree);
/* Those of DETECTION_OPTIONS that were given, each after a space, for a link to carry on. The
 * caller frees it. */
char *call_detection_words(const Call *call);

/* What the commands that list fixations and saccades share. */
#pragma once

#include "commands/visual_angle.h"
#include "signal/gaze_events.h"

extern const Option detector_option;

#define DETECTION_OPTIONS &detector_option, VISUAL_ANGLE_OPTIONS

/* The session's events by the command's --detector: an array of GazeEvent that the caller frees. */
GArray *gaze_events_from_options(const CommandContext *context, const Session *session,
                                 const Timeline *timeline, double px_per_degree);
/* Those of DETECTION_OPTIONS that were given, each after a space, for a link to carry on. The
 * caller frees it. */
char *detection_option_words(const CommandContext *context);

/* What the commands that list fixations and saccades share. */
#pragma once

#include "commands/visual_angle.h"

extern const Option detector_option;

#define DETECTION_OPTIONS &detector_option, VISUAL_ANGLE_OPTIONS

/* From the command's DETECTION_OPTIONS, or else as `areas --load` kept them. */
GazeSettings gaze_settings_from_options(const CommandContext *context);
/* Those of DETECTION_OPTIONS that were given, each after a space, for a row's command line. The
 * caller frees the text. */
char *detection_option_words(const CommandContext *context);

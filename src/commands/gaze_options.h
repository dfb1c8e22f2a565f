/* What the commands that list fixations and saccades share. */
#pragma once

#include "commands/visual_angle.h"

extern const Option detector_option;

#define DETECTION_OPTIONS &detector_option, VISUAL_ANGLE_OPTIONS

/* The detector that --detector names. */
GazeDetector detector_from_options(const CommandContext *context);
/* Adds a note, once, if the scanpath was detected on an assumed screen. */
void note_assumed_screen(Result *result, const Scanpath *scanpath);
/* Those of DETECTION_OPTIONS that were given, each after a space, for a row's command line. The
 * caller frees the text. */
char *detection_option_words(const CommandContext *context);

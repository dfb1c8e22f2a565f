/* The options and attributes that say how many pixels make a degree of visual angle, for the
 * commands that read gaze. */
#pragma once

#include "analysis/measures/gaze.h"
#include "commands/handler.h"

extern const Option px_per_degree_option, screen_mm_option, distance_mm_option;

#define VISUAL_ANGLE_OPTIONS &px_per_degree_option, &screen_mm_option, &distance_mm_option

/* Fills one number for each session of the selection: from the command's VISUAL_ANGLE_OPTIONS, or
 * else from the session's attributes, or else DEFAULT_PX_PER_DEGREE, with a note if that session
 * has gaze. Fails if an attribute is no usable number, or if an option lacks its counterpart. */
bool px_per_degree_from_options(CommandContext *context, double *px_per_degree, GError **error);

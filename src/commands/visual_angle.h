/* The options and attributes that say how many pixels make a degree of visual angle, for the
 * commands that read gaze. */
#pragma once

#include "analysis/measures/gaze.h"
#include "commands/handler.h"

extern const Option px_per_degree_option, screen_mm_option, distance_mm_option;

#define VISUAL_ANGLE_OPTIONS &px_per_degree_option, &screen_mm_option, &distance_mm_option

/* From the command's VISUAL_ANGLE_OPTIONS or, if none is given, as `areas --load` kept them. */
ViewingGeometry geometry_from_options(const CommandContext *context);
/* study_px_per_degree() with that geometry. */
bool px_per_degree_from_options(CommandContext *context, double *px_per_degree, GError **error);

/* The options that `measures` and `differ` share: which variables, and how they are measured. */
#pragma once

#include "analysis/measures/variables.h"
#include "commands/arguments.h"
#include "commands/gaze_options.h"

extern const Option measure_option, pause_option, text_option;

#define MEASURE_OPTIONS &measure_option, &pause_option, &text_option, DETECTION_OPTIONS

/* The names that --measure gives, or NULL without it. The caller frees them. */
GStrv option_measure_names(const CommandContext *context);
/* variables_named() for `names`, or variables_standard() if that is NULL. */
GPtrArray *variables_from_options(const CommandContext *context, Partition groups, GStrv names,
                                  GError **error);
/* Any of these options but --measure, each after a space, for a link's command line. The caller
 * frees it. */
char *measure_options_line(const CommandContext *context);

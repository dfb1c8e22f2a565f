/* Named numbers for each session's gaze:
 *
 *     fixations  fixation_ms  saccades  saccade_deg  pursuits  pursuit_share  blinks
 *
 * where `fixation_ms` and `saccade_deg` are means, and `pursuit_share` is of the time in fixation
 * or pursuit. Each area of interest adds the measures of signal/area_gaze.h, as in `dwell_ms:logo`.
 * Lists of names have commas between them, so a comma in an area's name is written as a semicolon.
 *
 * Nothing is cached: each call reads every event of the sessions that have gaze. */
#pragma once

#include "analysis/measures/gaze.h"

typedef struct {
    char *key, *heading;
    char *noun;       /* its name in a sentence */
    const char *unit; /* may be NULL */
    ColumnFormat format;
    double *values; /* by session of the study; NaN where there is none */
} GazeMeasure;

/* An array of GazeMeasure that the caller frees: those that any of `names` name, in any letter
 * case. If `names` is NULL, the session's own measures and, unless there are many areas, the dwell
 * on each. It is empty if the study has no gaze. `notes` gets what had to be assumed. */
GArray *gaze_measures(const Study *study, GazeSettings settings, const char *const *names,
                      Result *notes, GError **error);

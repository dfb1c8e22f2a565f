/* How many pixels make a degree of visual angle in each session. */
#pragma once

#include "analysis/study.h"
#include "data/result.h"

/* The range of each figure, as a user may give it. */
#define PX_PER_DEGREE_LIMITS .min = 0.01, .max = 1e4
#define MILLIMETRE_LIMITS .min = 10, .max = 1e5

/* What the user has said of the set-up. A figure is NaN if it was not given. */
typedef struct {
    double px_per_degree;
    double screen_mm; /* the screen's width */
    double distance_mm;
} ViewingGeometry;

/* From `given`, or else from the session's attributes, or else NaN. Fails if an attribute is no
 * usable number, or if a figure that was given lacks its counterpart. */
bool session_px_per_degree(Workspace *workspace, const Session *session, ViewingGeometry given,
                           double *px_per_degree, GError **error);

/* The same for each session of the study, with DEFAULT_PX_PER_DEGREE in place of NaN. `notes` gets
 * a note if that was assumed for a session with gaze. */
bool study_px_per_degree(const Study *study, ViewingGeometry given, double *px_per_degree,
                         Result *notes, GError **error);

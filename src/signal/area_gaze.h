/* One session's gaze in areas of interest: the standard measures of each area, and the order of
 * visits. A look is in an area if its centroid is, for as much of its time as the area exists. */
#pragma once

#include "data/area.h"
#include "signal/gaze_looks.h"

typedef enum {
    AREA_DWELL_MS,    /* the summed fixation and pursuit */
    AREA_DWELL_SHARE, /* of all the session's fixation and pursuit */
    AREA_FIXATIONS,
    AREA_VISITS, /* runs of looks in the area, which a look elsewhere or a long gap ends */
    /* These two count a pursuit as a fixation, and are NaN if the area was never looked at. */
    AREA_FIRST_FIXATION_MS, /* from the session's start, or from the area's if that is later */
    AREA_FIRST_FIXATION_DURATION_MS,
    AREA_MEASURES,
} AreaMeasure;

/* Of all the areas with one name. Where areas of several names overlap, a look counts in each. */
typedef struct {
    uint32_t name;
    double values[AREA_MEASURES];
} AreaMeasures;

/* Here a look belongs only to the smallest area that it is in, so visits never overlap. */
typedef struct {
    uint32_t name;
    double start_ms;
} AreaVisit;

typedef struct {
    GArray *measures; /* of AreaMeasures: one for each name among the areas, in order of name */
    GArray *visits;   /* of AreaVisit, in order of time */
} AreaGaze;

/* `looks` are of Look, and `areas` of const Area *. A look's position times `scale` is in the
 * areas' unit. Costs the looks times the areas that exist at once. The caller clears the result. */
AreaGaze area_gaze_measure(const GArray *looks, const GPtrArray *areas, AreaPoint scale);
void area_gaze_clear(AreaGaze *gaze);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AreaGaze, area_gaze_clear)

/* The measures of each area of interest, and the transitions between areas, over groups of
 * sessions. A session counts for the areas that it has, if its gaze rested anywhere. */
#pragma once

#include "analysis/measures/area_index.h"

typedef struct {
    uint32_t group, name;
    const Session *session; /* the first of them */
    double sessions;
    double looked;     /* the sessions that have a first fixation */
    double departures; /* the transitions from it */
    double sums[AREA_MEASURES];
} AreaTotals;

/* Over the sessions that have the measure. */
double area_totals_mean(const AreaTotals *totals, AreaMeasure measure);

/* How often a visit to `to` came next after one to `from`. They can be the same area, if the gaze
 * lay in none between. */
typedef struct {
    uint32_t group, from, to;
    double count;
    double share; /* of the group's transitions from that area */
} AreaTransition;

typedef struct {
    GArray *areas;       /* of AreaTotals, by group and then by name */
    GArray *transitions; /* of AreaTransition, by group and then the commonest first */
    bool only_visits;    /* the measured sessions have no other actions */
} AreaSummary;

/* `scanpaths` are those of the study, and `groups` has a number or NO_STRING for each of its
 * sessions. `notes` gets what was left out. The caller clears the result. */
AreaSummary area_summary(const Study *study, const AreaIndex *index, const GArray *scanpaths,
                         const uint32_t *groups, Result *notes);
/* Keeps only the rows of one area, and the transitions from and to it. */
void area_summary_keep(AreaSummary *summary, uint32_t name);
void area_summary_clear(AreaSummary *summary);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AreaSummary, area_summary_clear)

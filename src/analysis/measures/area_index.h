/* The workspace's areas of interest, and which of them each session has.
 *
 * A session meets a condition if its field or attribute of that key has the value, in any letter
 * case; a `*` in the value stands for any text. A condition on the stimulus also takes the
 * session's task, name or interface, and ignores folders and an image's extension. */
#pragma once

#include "analysis/measures/gaze.h"
#include "signal/area_gaze.h"

typedef struct {
    Workspace *workspace;
    AreaSet *set;
    GPtrArray *groups;    /* the areas, grouped by their conditions */
    GHashTable *by_value; /* the groups that need some value, under that value */
    GPtrArray *unindexed; /* the other groups */
} AreaIndex;

/* Its set is empty if the workspace has no areas. The caller frees it. */
AreaIndex *area_index_load(Workspace *workspace);
void area_index_free(AreaIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AreaIndex, area_index_free)

/* The session's areas (const Area *), in the order of the set. There are none if it has no gaze.
 * The caller frees the array. */
GPtrArray *session_areas(const AreaIndex *index, const Session *session);

/* What a position of the scanpath is multiplied by to be in the areas' unit. NaN if the areas are
 * in fractions of a screen whose size is unknown. */
AreaPoint scanpath_area_scale(const AreaIndex *index, const Scanpath *scanpath);
/* Measures a scanpath in its session's areas. The result is empty if the scale is NaN, or if the
 * gaze never rested. The caller clears it. */
AreaGaze scanpath_area_gaze(const AreaIndex *index, const Scanpath *scanpath);

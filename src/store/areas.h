/* The workspace's areas of interest, and the visits to them.
 *
 * A visit is stored as an action among the session's events (see data/visit.h), so that whatever
 * reads actions reads visits. It belongs to the file of the gaze sample before it, and so follows
 * that sample through splits and new imports. Those leave the visits to be checked: a session's
 * visits have a key, which says what they were found from.
 *
 * Changes must be made inside a write transaction. */
#pragma once

#include "data/area.h"
#include "data/event.h"
#include "store/workspace.h"
#include "util/text.h"

/* The options of gaze detection that were given with the areas. A figure is NaN if it was not. */
typedef struct {
    SmallString detector; /* empty if there are no areas */
    double px_per_degree, screen_mm, distance_mm;
} AreaSettings;

/* Removes the areas, their settings and their images, but not the visits. */
void areas_clear(Workspace *workspace);
/* Call areas_clear() first. */
void areas_store(Workspace *workspace, const AreaSet *set, AreaSettings settings);
/* The set is empty if there are none. The caller frees it. */
AreaSet *areas_load(Workspace *workspace);
AreaSettings area_settings_load(Workspace *workspace);

void stimulus_image_store(Workspace *workspace, const char *name, GBytes *bytes);
/* NULL if there is none. The caller unrefs the bytes. */
GBytes *stimulus_image_load(Workspace *workspace, const char *name);

/* Whether sessions or areas have changed since visits_set_checked(). Costs one look-up. */
bool visits_need_checking(Workspace *workspace);
/* `revision` is the one that the workspace will have after the commit. */
void visits_set_checked(Workspace *workspace, int64_t revision);

#define NO_VISITS_KEY 0 /* of a session without areas */
bool session_visits_have_key(Workspace *workspace, int64_t session, uint64_t key);
/* Gives the session the events `after` (Event) in place of `before`; they differ only in visits. If
 * those differ, derived data is discarded and a model's summary is detached (see detached.h). */
void session_replace_visits(Workspace *workspace, int64_t session, const Timeline *before,
                            const GArray *after, uint64_t key);

/* The paper's features of a point: the seven actions before it, or seven windows of gaze. */
#pragma once

#include "prediction/guesser.h"

/* An action is its number plus one, and what is before a session's start is 0. Gaze has the latest
 * window first; `columns` (of uint32_t) chooses among those features, unless it is NULL. */
Dense inputs_at(const Trails *trails, Reads reads, const GArray *columns, const Point *points,
                size_t count);
size_t inputs_width(Reads reads);

/* Of all the lessons' points. The caller frees them. */
Dense lessons_inputs(const Lessons *lessons, Reads reads);
uint32_t *lessons_truths(const Lessons *lessons);

/* For saving the gaze `columns` (all of them, if NULL) that a classifier reads: a floating "a(su)"
 * of each one's feature by name, and of how many windows back it lies. */
GVariant *gaze_columns_pack(Reads reads, const GArray *columns);
/* The reverse: an array of uint32_t that the caller frees, or NULL if a column is unknown. */
GArray *gaze_columns_unpack(Reads reads, GVariant *packed);

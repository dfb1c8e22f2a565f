/* What lies under a scan path or a heat map: an image, and areas of interest. Positions are in the
 * unit of the chart's screen. It is reference-counted, and not changed once a table has it. */
#pragma once

#include "data/area.h"
#include "data/event.h"

typedef struct Stimulus {
    GBytes *image;      /* a PNG or JPEG file, or NULL; owned */
    ScreenBounds place; /* that the image fills */
    AreaSet *areas;     /* may be empty */
} Stimulus;

Stimulus *stimulus_new(void);
/* Gives NULL for NULL. */
Stimulus *stimulus_ref(Stimulus *stimulus);
void stimulus_unref(Stimulus *stimulus);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stimulus, stimulus_unref)

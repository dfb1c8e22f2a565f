/* The stimulus to draw under some scanpaths: the image and the areas of interest that all their
 * sessions have. */
#pragma once

#include "analysis/measures/gaze.h"
#include "data/stimulus.h"

typedef struct {
    GBytes *image;      /* in place of the one that the areas name, or NULL */
    ScreenBounds place; /* where the image was shown; of width 0 if that is not given */
} StimulusOptions;

/* `scanpaths` has at least one Scanpath. Without a place, the image is centred on the screen and as
 * large as fits; on a screen of unknown size it starts at 0,0 and keeps its pixels. `notes` gets
 * that if it is a guess. The caller unrefs the result. */
Stimulus *shared_stimulus(Workspace *workspace, const GArray *scanpaths, StimulusOptions options,
                          Result *notes);
/* The bounds, widened to hold the stimulus's image. */
ScreenBounds bounds_with_stimulus(ScreenBounds bounds, const Stimulus *stimulus);

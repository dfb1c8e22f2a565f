/* A session's whole mouse path, as 101 points at even steps of its time. */
#pragma once

#include "data/event.h"

enum { TRAJECTORY_POINTS = 101 };

typedef struct {
    float x[TRAJECTORY_POINTS], y[TRAJECTORY_POINTS]; /* in shares of the screen */
} Trajectory;

/* Goes straight from each logged place to the next. Without times, the steps are of events. False
 * if there are not two places. */
bool trajectory_read(const Timeline *timeline, ScreenBounds screen, Trajectory *trajectory);
/* The mean distance between their corresponding points. */
double trajectory_distance(const Trajectory *a, const Trajectory *b);

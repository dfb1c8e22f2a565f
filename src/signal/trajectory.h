/* A session's whole mouse path, time-normalised to 101 points as in mouse-tracking studies. */
#pragma once

#include "data/event.h"

enum { TRAJECTORY_POINTS = 101 };

typedef struct {
    float x[TRAJECTORY_POINTS], y[TRAJECTORY_POINTS]; /* in fractions of the screen */
} Trajectory;

/* Interpolates linearly between the logged positions. Without times, the events count as evenly
 * spaced. Returns false if there are fewer than two positions. */
bool trajectory_read(const Timeline *timeline, ScreenBounds screen, Trajectory *trajectory);
/* The mean Euclidean distance between corresponding points. */
double trajectory_distance(const Trajectory *a, const Trajectory *b);

/* Gives the drivers of a goal (journeys/drivers.h) the sessions' fields and attributes. */
#pragma once

#include "analysis/study.h"
#include "journeys/drivers.h"

/* An attribute with many numbers is cut at its median, into the values "<=N" and ">N". Returns the
 * keys (char *) that were left out because they restate the goal; the caller frees the array. */
GPtrArray *drivers_add_attributes(Drivers *drivers, const Study *study);

/* Where a log's 0,0 lies on the screen. A workspace has it at the top left, with y running down. */
#pragma once

#include "data/event.h"

/* y runs down, unless the origin is at the bottom or its name says "up". */
typedef enum {
    ORIGIN_UNKNOWN,
    ORIGIN_TOP_LEFT,
    ORIGIN_BOTTOM_LEFT,
    ORIGIN_CENTRE,
    ORIGIN_CENTRE_UP,
} Origin;

#define ORIGIN_NAMES "top-left bottom-left centre centre-up" /* from ORIGIN_TOP_LEFT on */

/* ORIGIN_UNKNOWN for NULL or any other name. */
Origin origin_from_name(const char *name);
/* Moves an event's position and target to the workspace's origin. */
void origin_convert(Origin origin, double width, double height, Event *event);

/* Counts of positions, which tell whether a log has its origin at the centre of the screen.
 * Start from zeros, observe each position, and then ask origin_is_centre(). */
typedef struct {
    uint64_t total;
    uint64_t negative; /* well above or to the left of 0,0 */
    uint64_t distant;  /* over half the screen from 0,0 */
} OriginEvidence;

void origin_observe(OriginEvidence *evidence, double width, double height, double x, double y);
bool origin_is_centre(OriginEvidence evidence);

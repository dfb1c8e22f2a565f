#include "import/origin.h"

#define MARGIN 0.02       /* of the screen: trackers overshoot its edge a little */
#define MIN_NEGATIVE 0.15 /* share of positions, for an origin at the centre */
#define MAX_DISTANT 0.05  /* share of positions that such an origin would put off the screen */

Origin origin_from_name(const char *name)
{
    g_auto(GStrv) names = g_strsplit(ORIGIN_NAMES, " ", -1);
    for (Origin origin = ORIGIN_TOP_LEFT; origin <= ORIGIN_CENTRE_UP; origin++)
        if (g_strcmp0(name, names[origin - ORIGIN_TOP_LEFT]) == 0)
            return origin;
    return ORIGIN_UNKNOWN;
}

void origin_convert(Origin origin, double width, double height, Event *event)
{
    bool lost_gaze = event->kind == EVENT_GAZE && event->x == 0 && event->y == 0;
    if (origin <= ORIGIN_TOP_LEFT || lost_gaze)
        return;
    double left = origin == ORIGIN_BOTTOM_LEFT ? 0 : width / 2;
    double top = origin == ORIGIN_BOTTOM_LEFT ? height : height / 2;
    double down = origin == ORIGIN_CENTRE ? 1 : -1;
    event->x += left;
    event->y = top + down * event->y;
    event->target.x += (float)left;
    event->target.y = (float)(top + down * event->target.y);
}

void origin_observe(OriginEvidence *evidence, double width, double height, double x, double y)
{
    double across = x / width;
    double down = y / height;
    bool is_placeholder = x == y || !(fabs(across) < 2 && fabs(down) < 2); /* -1,-1 and the like */
    if (is_placeholder)
        return;
    evidence->total++;
    evidence->negative += fmin(across, down) < -MARGIN;
    evidence->distant += fmax(fabs(across), fabs(down)) > 0.5 + MARGIN;
}

bool origin_is_centre(OriginEvidence evidence)
{
    return (double)evidence.negative > MIN_NEGATIVE * (double)evidence.total &&
           (double)evidence.distant <= MAX_DISTANT * (double)evidence.total;
}

#include "import/row_places.h"

#include "base/text.h"
#include "import/row_events.h"
#include "signal/gaze_track.h"

enum { SAME_LOOK_US = 20000 }; /* within which two eyes' samples are of one look */

static const Spot nowhere = {NAN, NAN};

Spot eyes_join(Spot one, Spot other)
{
    bool lost_one = gaze_is_lost(one.x, one.y, (Frame){0});
    if (gaze_is_lost(other.x, other.y, (Frame){0}))
        return lost_one ? nowhere : one;
    return lost_one ? other : (Spot){(one.x + other.x) / 2, (one.y + other.y) / 2};
}

void note_lost_gaze(Collector *collector, uint64_t lost, uint64_t samples, const char *more)
{
    if (lost > 0)
        collector_note(collector, "gaze is lost in %s of %s%s", text_count((int64_t)lost).text,
                       text_quantity(samples, "sample").text, more);
}

/* Without a dialect's range, a valid eye's cell is true. */
static bool judge_eye(const Layout *layout, const RawRow *row, Field field, Spot *eye,
                      GError **problem)
{
    const Dialect *dialect = layout->dialect;
    const char *cell = layout_cell(layout, row, field);
    bool ranged = dialect && !isnan(dialect->least_valid);
    double validity = NAN;
    if (ranged && !row_number(layout, row, field, &validity, problem))
        return false;
    bool lost =
        cell && (ranged ? !(validity >= dialect->least_valid && validity <= dialect->most_valid)
                        : !cell_is_true(cell) && g_ascii_strcasecmp(cell, "valid") != 0);
    for (size_t i = 0; dialect && i < dialect->lost_count; i++)
        lost |= eye->x == dialect->lost[i] || eye->y == dialect->lost[i];
    *eye = lost ? nowhere : *eye;
    return true;
}

static bool read_gaze(RowPlaces *places, const Layout *layout, const RawRow *row, Event *event,
                      GError **problem)
{
    Spot one = {event->x, event->y};
    Spot other = nowhere;
    double eye = NAN;
    if (!row_number(layout, row, FIELD_OTHER_X, &other.x, problem) ||
        !row_number(layout, row, FIELD_OTHER_Y, &other.y, problem) ||
        !row_number(layout, row, FIELD_EYE, &eye, problem) ||
        !judge_eye(layout, row, FIELD_VALIDITY, &one, problem) ||
        !judge_eye(layout, row, FIELD_OTHER_VALIDITY, &other, problem))
        return false;
    if (!isnan(eye) && event->time_us != NO_TIME) {
        bool second = eye != 0;
        places->eyes[second] = one;
        places->eye_times_us[second] = event->time_us;
        if (llabs(event->time_us - places->eye_times_us[!second]) <= SAME_LOOK_US)
            other = places->eyes[!second];
    }
    Spot both = eyes_join(one, other);
    places->samples++;
    places->lost += isnan(both.x) != 0;
    if (layout->dialect || !isnan(other.x) || isnan(one.x)) { /* a plain table's stay as written */
        event->x = both.x;
        event->y = both.y;
    }
    return true;
}

static void apply_dialect(RowPlaces *places, const Dialect *dialect, Collector *collector,
                          Draft *draft, Event *event)
{
    if (isnan(draft->screen_width) && dialect->screen_width > 0) {
        draft->screen_width = dialect->screen_width;
        draft->screen_height = dialect->screen_height;
        collector_note(collector, "the file gives no screen size: took %gx%g (--screen WxH)",
                       draft->screen_width, draft->screen_height);
    }
    if (dialect->fractions) {
        event->x *= draft->screen_width;
        event->y *= draft->screen_height;
    }
    if (dialect->y_up)
        event->y = draft->screen_height - event->y;
    if (!dialect->carries_place || event_channel(event->kind) != CHANNEL_MOUSE)
        return;
    if (!isnan(event->x))
        places->mouse = (Spot){event->x, event->y};
    event->x = places->mouse.x;
    event->y = places->mouse.y;
}

bool row_places_read(RowPlaces *places, const Layout *layout, const RawRow *row,
                     Collector *collector, Draft *draft, Event *event, GError **problem)
{
    if (places->draft != draft)
        *places =
            (RowPlaces){draft, nowhere, {nowhere, nowhere}, {0}, places->samples, places->lost};
    if (event->kind == EVENT_GAZE && !read_gaze(places, layout, row, event, problem))
        return false;
    double width = NAN;
    double height = NAN;
    if (layout->source[FIELD_SCREEN_WIDTH] != NO_SOURCE && collector->options->screen_width == 0) {
        if (!row_number(layout, row, FIELD_SCREEN_WIDTH, &width, problem) ||
            !row_number(layout, row, FIELD_SCREEN_HEIGHT, &height, problem))
            return false;
        bool fractions = layout->dialect && layout->dialect->fractions; /* which fit any size */
        collector_fit_screen(collector, draft, width, height, fractions ? &(Event){0} : event);
    }
    if (layout->dialect)
        apply_dialect(places, layout->dialect, collector, draft, event);
    return true;
}

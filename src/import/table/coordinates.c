#include "import/table/coordinates.h"

#include "import/table/row_events.h"
#include "signal/gaze_track.h"
#include "util/text.h"

enum { SAME_LOOK_US = 20000 }; /* within which two eyes' samples are of one look */

static const ScreenPoint nowhere = {NAN, NAN};

ScreenPoint eyes_mean(ScreenPoint one, ScreenPoint other)
{
    bool lost_one = gaze_is_lost(one.x, one.y, (ScreenBounds){0});
    if (gaze_is_lost(other.x, other.y, (ScreenBounds){0}))
        return lost_one ? nowhere : one;
    return lost_one ? other : (ScreenPoint){(one.x + other.x) / 2, (one.y + other.y) / 2};
}

void note_lost_gaze(EventSink *sink, uint64_t lost, uint64_t samples, const char *more)
{
    if (lost > 0)
        event_sink_note(sink, "gaze is lost in %s of %s%s", text_count((int64_t)lost).text,
                        text_quantity(samples, "sample").text, more);
}

/* Without a dialect's range, a valid eye's cell is true. */
static bool judge_eye(const TableSchema *schema, const RawRow *row, LogField field,
                      ScreenPoint *eye, GError **problem)
{
    const Dialect *dialect = schema->dialect;
    const char *cell = schema_cell(schema, row, field);
    bool ranged = dialect && !isnan(dialect->min_valid);
    double validity = NAN;
    if (ranged && !row_number(schema, row, field, &validity, problem))
        return false;
    bool lost =
        cell && (ranged ? !(validity >= dialect->min_valid && validity <= dialect->max_valid)
                        : !cell_is_true(cell) && g_ascii_strcasecmp(cell, "valid") != 0);
    for (size_t i = 0; dialect && i < dialect->lost_count; i++)
        lost |= eye->x == dialect->lost_values[i] || eye->y == dialect->lost_values[i];
    *eye = lost ? nowhere : *eye;
    return true;
}

static bool read_gaze(CoordinateState *places, const TableSchema *schema, const RawRow *row,
                      Event *event, GError **problem)
{
    ScreenPoint one = {event->x, event->y};
    ScreenPoint other = nowhere;
    double eye = NAN;
    if (!row_number(schema, row, FIELD_SECOND_EYE_X, &other.x, problem) ||
        !row_number(schema, row, FIELD_SECOND_EYE_Y, &other.y, problem) ||
        !row_number(schema, row, FIELD_EYE, &eye, problem) ||
        !judge_eye(schema, row, FIELD_VALIDITY, &one, problem) ||
        !judge_eye(schema, row, FIELD_SECOND_EYE_VALIDITY, &other, problem))
        return false;
    if (!isnan(eye) && event->time_us != NO_TIME) {
        bool second = eye != 0;
        places->eyes[second] = one;
        places->eye_times_us[second] = event->time_us;
        if (llabs(event->time_us - places->eye_times_us[!second]) <= SAME_LOOK_US)
            other = places->eyes[!second];
    }
    ScreenPoint both = eyes_mean(one, other);
    places->samples++;
    places->lost += isnan(both.x) != 0;
    if (schema->dialect || !isnan(other.x) || isnan(one.x)) { /* a plain table's stay as written */
        event->x = both.x;
        event->y = both.y;
    }
    return true;
}

static void apply_dialect(CoordinateState *places, const Dialect *dialect, EventSink *sink,
                          PendingSession *pending, Event *event)
{
    if (isnan(pending->screen_width) && dialect->screen_width > 0) {
        pending->screen_width = dialect->screen_width;
        pending->screen_height = dialect->screen_height;
        event_sink_note(sink, "the file gives no screen size: took %gx%g (--screen WxH)",
                        pending->screen_width, pending->screen_height);
    }
    if (dialect->fractions) {
        event->x *= pending->screen_width;
        event->y *= pending->screen_height;
    }
    if (dialect->y_up)
        event->y = pending->screen_height - event->y;
    if (!dialect->carries_position || event_channel(event->kind) != CHANNEL_MOUSE)
        return;
    if (!isnan(event->x))
        places->mouse = (ScreenPoint){event->x, event->y};
    event->x = places->mouse.x;
    event->y = places->mouse.y;
}

bool coordinates_convert(CoordinateState *places, const TableSchema *schema, const RawRow *row,
                         EventSink *sink, PendingSession *pending, Event *event, GError **problem)
{
    if (places->session != pending)
        *places = (CoordinateState){pending, nowhere,         {nowhere, nowhere},
                                    {0},     places->samples, places->lost};
    if (event->kind == EVENT_GAZE && !read_gaze(places, schema, row, event, problem))
        return false;
    double width = NAN;
    double height = NAN;
    if (schema->source[FIELD_SCREEN_WIDTH] != NO_SOURCE && sink->options->screen_width == 0) {
        if (!row_number(schema, row, FIELD_SCREEN_WIDTH, &width, problem) ||
            !row_number(schema, row, FIELD_SCREEN_HEIGHT, &height, problem))
            return false;
        bool fractions = schema->dialect && schema->dialect->fractions; /* which fit any size */
        event_sink_fit_screen(sink, pending, width, height, fractions ? &(Event){0} : event);
    }
    if (schema->dialect)
        apply_dialect(places, schema->dialect, sink, pending, event);
    return true;
}

#include "import/table/coordinates.h"

#include "import/table/row_events.h"
#include "signal/gaze_track.h"
#include "util/text.h"

enum { MAX_EYE_LAG_US = 20000 }; /* between the two eyes' samples of one moment */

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

/* Marks the eye's sample as lost if the validity column `field` says so. A valid sample's cell
 * lies within the dialect's range, or without such a range is true or "valid". */
static bool check_validity(const TableSchema *schema, const RawRow *row, LogField field,
                           ScreenPoint *eye, GError **problem)
{
    const Dialect *dialect = schema->dialect;
    const char *cell = schema_cell(schema, row, field);
    bool ranged = dialect && !isnan(dialect->min_valid);
    double validity = NAN;
    if (ranged && !row_number(schema, row, field, &validity, problem))
        return false;
    bool lost = false;
    if (cell && ranged)
        lost = !(validity >= dialect->min_valid && validity <= dialect->max_valid);
    else if (cell)
        lost = !cell_is_true(cell) && g_ascii_strcasecmp(cell, "valid") != 0;
    for (size_t i = 0; dialect && i < dialect->lost_count; i++)
        lost |= eye->x == dialect->lost_values[i] || eye->y == dialect->lost_values[i];
    *eye = lost ? nowhere : *eye;
    return true;
}

static bool read_gaze(CoordinateState *state, const TableSchema *schema, const RawRow *row,
                      Event *event, GError **problem)
{
    ScreenPoint one = {event->x, event->y};
    ScreenPoint other = nowhere;
    double eye = NAN;
    if (!row_number(schema, row, FIELD_SECOND_EYE_X, &other.x, problem) ||
        !row_number(schema, row, FIELD_SECOND_EYE_Y, &other.y, problem) ||
        !row_number(schema, row, FIELD_EYE, &eye, problem) ||
        !check_validity(schema, row, FIELD_VALIDITY, &one, problem) ||
        !check_validity(schema, row, FIELD_SECOND_EYE_VALIDITY, &other, problem))
        return false;
    if (!isnan(eye) && event->time_us != NO_TIME) {
        bool second = eye != 0;
        state->eyes[second] = one;
        state->eye_times_us[second] = event->time_us;
        if (llabs(event->time_us - state->eye_times_us[!second]) <= MAX_EYE_LAG_US)
            other = state->eyes[!second];
    }
    ScreenPoint both = eyes_mean(one, other);
    state->samples++;
    state->lost += isnan(both.x) != 0;
    if (schema->dialect || !isnan(other.x) ||
        isnan(one.x)) { /* a plain table's single eye stays as written */
        event->x = both.x;
        event->y = both.y;
    }
    return true;
}

void coordinates_scale(const Dialect *dialect, Places places, EventSink *sink,
                       PendingSession *pending, Event *event)
{
    bool assumes_screen = places != PLACES_PIXELS || dialect->places != PLACES_INFERRED;
    if (isnan(pending->screen_width) && dialect->screen_width > 0 && assumes_screen) {
        pending->screen_width = dialect->screen_width;
        pending->screen_height = dialect->screen_height;
        event_sink_note(sink, "the file gives no screen size: took %gx%g (--screen WxH)",
                        pending->screen_width, pending->screen_height);
    }
    if (places != PLACES_PIXELS) {
        double share = places == PLACES_NORM ? 0.5 : 1;
        event->x *=
            share * (places == PLACES_HEIGHTS ? pending->screen_height : pending->screen_width);
        event->y *= share * pending->screen_height;
    }
    if (dialect->y_up)
        event->y = pending->screen_height - event->y;
}

/* Gaze has the unit that its heading states, as in "Gaze point X (MCSnorm)". */
static Places places_of(CoordinateState *state, const TableSchema *schema, const Event *event)
{
    if (event->kind != EVENT_GAZE || schema->source[FIELD_X] == NO_SOURCE)
        return schema->dialect->places;
    const char *heading = schema_column(schema, schema->source[FIELD_X])->heading;
    if (heading != state->gaze_heading)
        state->gaze_in_fractions = heading_length_unit(heading) == LENGTH_FRACTIONS;
    state->gaze_heading = heading;
    return state->gaze_in_fractions ? PLACES_FRACTIONS : schema->dialect->places;
}

static void carry_position(CoordinateState *state, const Dialect *dialect, Event *event)
{
    if (!dialect->carries_position || event_channel(event->kind) != CHANNEL_MOUSE)
        return;
    if (!isnan(event->x))
        state->mouse = (ScreenPoint){event->x, event->y};
    event->x = state->mouse.x;
    event->y = state->mouse.y;
}

bool coordinates_convert(CoordinateState *state, const TableSchema *schema, const RawRow *row,
                         EventSink *sink, PendingSession *pending, Event *event, GError **problem)
{
    if (state->session != pending)
        *state = (CoordinateState){.session = pending,
                                   .mouse = nowhere,
                                   .eyes = {nowhere, nowhere},
                                   .samples = state->samples,
                                   .lost = state->lost};
    if (event->kind == EVENT_GAZE && !read_gaze(state, schema, row, event, problem))
        return false;
    Places places = schema->dialect ? places_of(state, schema, event) : PLACES_PIXELS;
    double width = NAN;
    double height = NAN;
    if (schema->source[FIELD_SCREEN_WIDTH] != NO_SOURCE && sink->options->screen_width == 0) {
        if (!row_number(schema, row, FIELD_SCREEN_WIDTH, &width, problem) ||
            !row_number(schema, row, FIELD_SCREEN_HEIGHT, &height, problem))
            return false;
        event_sink_fit_screen(sink, pending, width, height,
                              places == PLACES_PIXELS ? event : &(Event){0});
    }
    if (!schema->dialect)
        return true;
    if (places != PLACES_PIXELS && isnan(pending->screen_width) &&
        !(schema->dialect->screen_width > 0))
        return fail(problem,
                    "column \"%s\" holds fractions of the screen, whose size is not "
                    "given\n  pass --screen WxH",
                    state->gaze_heading);
    coordinates_scale(schema->dialect, places, sink, pending, event);
    carry_position(state, schema->dialect, event);
    return true;
}

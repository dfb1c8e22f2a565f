#include "signal/measures.h"

#include <math.h>

enum {
    PAUSE_MS = 2000,
    LONGEST_HOLD_MS = 2000, /* with no repeat for longer, the release was lost */
    LONGEST_AIM_MS = 5000,
    FEWEST_AIMS = 3,
};

typedef struct {
    const Event *first, *latest; /* the press, and its last repeat */
    bool shifted;
} Held;

/* A symbol goes down as "!" and up as "1" if Shift is let go between. Returns the earliest symbol
 * that is held and went down with Shift otherwise than now, or NULL. */
static Held *held_as_another(GHashTable *down)
{
    bool shifted = g_hash_table_contains(down, "Shift");
    Held *earliest = NULL;
    GHashTableIter each;
    g_hash_table_iter_init(&each, down);
    for (Held *held = NULL; g_hash_table_iter_next(&each, NULL, (void **)&held);)
        if (held->shifted != shifted && key_is_printable(held->first->name) &&
            !g_unichar_isalpha(g_utf8_get_char(held->first->name)) &&
            (!earliest || held->first < earliest->first))
            earliest = held;
    return earliest;
}

static void add_keys(MeasureTally *tally, const Timeline *timeline)
{
    bool releases = false;
    for (size_t i = 0; i < timeline->count; i++)
        releases |= timeline->events[i].kind == EVENT_KEY_UP;
    g_autoptr(GHashTable) down = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    const Event *first = NULL;
    double span = NAN;
    double keys = 0;
    for (const Event *event = timeline->events; event < timeline->events + timeline->count;
         event++) {
        if (event_channel(event->kind) != CHANNEL_KEYS)
            continue;
        first = first ? first : event;
        span = ms_between(first, event);
        Held *held = g_hash_table_lookup(down, event->name);
        if (!held && event->kind == EVENT_KEY_UP && key_is_printable(event->name))
            held = held_as_another(down);
        bool going_on = held && releases && !(ms_between(held->latest, event) > LONGEST_HOLD_MS);
        if (event->kind == EVENT_KEY_UP) {
            /* A log of whole keystrokes has a release at the instant of each press. */
            double ms = going_on ? ms_between(held->first, event) : NAN;
            tally->holds += ms > 0;
            tally->held_ms += ms > 0 ? ms : 0;
            g_hash_table_remove(down, held ? held->first->name : event->name);
        } else if (going_on) {
            held->latest = event;
        } else {
            keys++;
            g_hash_table_insert(
                down, (char *)event->name,
                g_memdup2(&(Held){event, event, g_hash_table_contains(down, "Shift")},
                          sizeof(Held)));
        }
    }
    tally->keys += keys;
    tally->key_sessions += keys > 0;
    tally->timed_keys += span > 0 ? keys : 0;
    tally->typing_ms += span > 0 ? span : 0;
}

static void add_pauses(MeasureTally *tally, const Timeline *timeline)
{
    const Event *previous = NULL;
    for (const Event *event = timeline->events; event < timeline->events + timeline->count;
         event++) {
        if (event->kind == EVENT_GAZE)
            continue;
        double gap = previous ? ms_between(previous, event) : 0;
        tally->active_ms += gap > 0 ? gap : 0;
        tally->pauses += gap >= PAUSE_MS;
        tally->paused_ms += gap >= PAUSE_MS ? gap : 0;
        previous = event;
    }
}

/* A movement runs from one press to the next, whose target has a size. */
static void add_aim(MeasureTally *tally, const Event *from, const Event *to)
{
    double ms = ms_between(from, to);
    if (!(to->target.size > 0 && ms > 0 && ms <= LONGEST_AIM_MS))
        return;
    bool centred = !isnan(to->target.x + to->target.y);
    double difficulty = log2(2 *
                             hypot((centred ? to->target.x : to->x) - from->x,
                                   (centred ? to->target.y : to->y) - from->y) /
                             to->target.size);
    if (!(difficulty > 0)) /* it began on the target */
        return;
    tally->aims++;
    tally->x += difficulty;
    tally->y += ms;
    tally->xx += difficulty * difficulty;
    tally->xy += difficulty * ms;
    tally->yy += ms * ms;
}

static void add_pointing(MeasureTally *tally, const Timeline *timeline)
{
    EventKind press = EVENT_CLICK;
    for (size_t i = 0; i < timeline->count; i++)
        press = timeline->events[i].kind == EVENT_MOUSE_DOWN ? EVENT_MOUSE_DOWN : press;
    size_t places = 0;
    size_t clicks = 0;
    const Event *placed = NULL;
    Event pressed = {.time_us = NO_TIME};
    for (const Event *event = timeline->events; event < timeline->events + timeline->count;
         event++) {
        if (event_channel(event->kind) != CHANNEL_MOUSE)
            continue;
        if (!isnan(event->x + event->y)) {
            tally->path_px += placed ? hypot(event->x - placed->x, event->y - placed->y) : 0;
            places++;
            placed = event;
        }
        clicks += event->kind == press;
        if (event->kind != press || !placed)
            continue;
        Event here = *event;
        here.x = placed->x;
        here.y = placed->y;
        /* A browser tells of the target only in the click that follows. */
        for (const Event *later = event + 1;
             !(here.target.size > 0) && later < timeline->events + timeline->count &&
             later->kind != press;
             later++)
            here.target = later->kind == EVENT_CLICK || later->kind == EVENT_MOUSE_UP
                              ? later->target
                              : here.target;
        add_aim(tally, &pressed, &here);
        pressed = here;
    }
    tally->clicks += (double)clicks;
    tally->mouse_sessions += places + clicks > 0;
    tally->path_sessions += places > 1;
}

void measures_add(MeasureTally *tally, const Timeline *timeline)
{
    tally->sessions++;
    add_keys(tally, timeline);
    add_pauses(tally, timeline);
    add_pointing(tally, timeline);
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

double measure_of(const MeasureTally *tally, Measure measure)
{
    double n = tally->aims;
    double spread = n * tally->xx - tally->x * tally->x;
    double shared = n * tally->xy - tally->x * tally->y;
    double slope = n >= FEWEST_AIMS && spread > 1e-6 * n * n ? shared / spread : NAN;
    const double values[MEASURES] = {
        [MEASURE_KEYS] = tally->keys > 0 ? tally->keys : NAN,
        [MEASURE_HOLD_MS] = ratio(tally->held_ms, tally->holds),
        [MEASURE_KEYS_PER_MINUTE] = 60000 * ratio(tally->timed_keys, tally->typing_ms),
        [MEASURE_PAUSES_PER_MINUTE] = 60000 * ratio(tally->pauses, tally->active_ms),
        [MEASURE_PAUSED_SHARE] = ratio(tally->paused_ms, tally->active_ms),
        [MEASURE_CLICKS] = tally->mouse_sessions > 0 ? tally->clicks : NAN,
        [MEASURE_PATH_PX] = tally->path_sessions > 0 ? tally->path_px : NAN,
        [MEASURE_FITTS_A_MS] = ratio(tally->y - slope * tally->x, n),
        [MEASURE_FITTS_B_MS] = slope,
        [MEASURE_FITTS_R2] = ratio(slope * shared, n * tally->yy - tally->y * tally->y),
        [MEASURE_KEYS_PER_SESSION] = ratio(tally->keys, tally->key_sessions),
        [MEASURE_CLICKS_PER_SESSION] = ratio(tally->clicks, tally->mouse_sessions),
        [MEASURE_PATH_PX_PER_SESSION] = ratio(tally->path_px, tally->path_sessions),
    };
    return values[measure];
}

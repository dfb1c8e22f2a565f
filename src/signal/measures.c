#include "signal/measures.h"

#include <math.h>

enum {
    PAUSE_MS = 2000,
    MAX_HOLD_MS = 2000, /* after this long without a repeat, the release was lost */
    MAX_MOVEMENT_MS = 5000,
    MIN_MOVEMENTS = 3,
};

typedef struct {
    const Event *first, *latest; /* the press, and its last repeat */
    bool shifted;
} HeldKey;

/* A symbol can go down as "!" and come up as "1", if Shift is released between. Returns the
 * earliest held symbol that went down with Shift in the other state than now, or NULL. */
static HeldKey *held_as_another(GHashTable *down)
{
    bool shifted = g_hash_table_contains(down, "Shift");
    HeldKey *earliest = NULL;
    GHashTableIter each;
    g_hash_table_iter_init(&each, down);
    for (HeldKey *held = NULL; g_hash_table_iter_next(&each, NULL, (void **)&held);)
        if (held->shifted != shifted && key_is_printable(held->first->name) &&
            !g_unichar_isalpha(g_utf8_get_char(held->first->name)) &&
            (!earliest || held->first < earliest->first))
            earliest = held;
    return earliest;
}

static void add_keys(MeasureSums *sums, const Timeline *timeline)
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
        HeldKey *held = g_hash_table_lookup(down, event->name);
        if (!held && event->kind == EVENT_KEY_UP && key_is_printable(event->name))
            held = held_as_another(down);
        bool still_held = held && releases && !(ms_between(held->latest, event) > MAX_HOLD_MS);
        if (event->kind == EVENT_KEY_UP) {
            /* A log of whole keystrokes has a release at the instant of each press. */
            double ms = still_held ? ms_between(held->first, event) : NAN;
            sums->holds += ms > 0;
            sums->held_ms += ms > 0 ? ms : 0;
            g_hash_table_remove(down, held ? held->first->name : event->name);
        } else if (still_held) {
            held->latest = event;
        } else {
            keys++;
            g_hash_table_insert(
                down, (char *)event->name,
                g_memdup2(&(HeldKey){event, event, g_hash_table_contains(down, "Shift")},
                          sizeof(HeldKey)));
        }
    }
    sums->keys += keys;
    sums->key_sessions += keys > 0;
    sums->timed_keys += span > 0 ? keys : 0;
    sums->typing_ms += span > 0 ? span : 0;
}

static void add_pauses(MeasureSums *sums, const Timeline *timeline)
{
    const Event *previous = NULL;
    for (const Event *event = timeline->events; event < timeline->events + timeline->count;
         event++) {
        if (event->kind == EVENT_GAZE)
            continue;
        double gap = previous ? ms_between(previous, event) : 0;
        sums->active_ms += gap > 0 ? gap : 0;
        sums->pauses += gap >= PAUSE_MS;
        sums->paused_ms += gap >= PAUSE_MS ? gap : 0;
        previous = event;
    }
}

/* Adds the movement from one press to the next, if the second's target has a size. */
static void add_fitts_movement(MeasureSums *sums, const Event *from, const Event *to)
{
    double ms = ms_between(from, to);
    if (!(to->target.size > 0 && ms > 0 && ms <= MAX_MOVEMENT_MS))
        return;
    bool centred = !isnan(to->target.x + to->target.y);
    double difficulty = log2(2 *
                             hypot((centred ? to->target.x : to->x) - from->x,
                                   (centred ? to->target.y : to->y) - from->y) /
                             to->target.size);
    if (!(difficulty > 0)) /* the movement began on the target */
        return;
    sums->movements++;
    sums->x += difficulty;
    sums->y += ms;
    sums->xx += difficulty * difficulty;
    sums->xy += difficulty * ms;
    sums->yy += ms * ms;
}

static void add_pointing(MeasureSums *sums, const Timeline *timeline)
{
    EventKind press = EVENT_CLICK;
    for (size_t i = 0; i < timeline->count; i++)
        press = timeline->events[i].kind == EVENT_MOUSE_DOWN ? EVENT_MOUSE_DOWN : press;
    size_t positions = 0;
    size_t clicks = 0;
    const Event *last_position = NULL;
    Event pressed = {.time_us = NO_TIME};
    for (const Event *event = timeline->events; event < timeline->events + timeline->count;
         event++) {
        if (event_channel(event->kind) != CHANNEL_MOUSE)
            continue;
        if (!isnan(event->x + event->y)) {
            sums->path_px +=
                last_position ? hypot(event->x - last_position->x, event->y - last_position->y) : 0;
            positions++;
            last_position = event;
        }
        clicks += event->kind == press;
        if (event->kind != press || !last_position)
            continue;
        Event here = *event;
        here.x = last_position->x;
        here.y = last_position->y;
        /* A browser reports the target only in the click or release that follows. */
        for (const Event *later = event + 1;
             !(here.target.size > 0) && later < timeline->events + timeline->count &&
             later->kind != press;
             later++)
            here.target = later->kind == EVENT_CLICK || later->kind == EVENT_MOUSE_UP
                              ? later->target
                              : here.target;
        add_fitts_movement(sums, &pressed, &here);
        pressed = here;
    }
    sums->clicks += (double)clicks;
    sums->mouse_sessions += positions + clicks > 0;
    sums->path_sessions += positions > 1;
}

void measures_add(MeasureSums *sums, const Timeline *timeline)
{
    sums->sessions++;
    add_keys(sums, timeline);
    add_pauses(sums, timeline);
    add_pointing(sums, timeline);
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

double measure_value(const MeasureSums *sums, Measure measure)
{
    double n = sums->movements;
    double spread = n * sums->xx - sums->x * sums->x;
    double shared = n * sums->xy - sums->x * sums->y;
    double slope = n >= MIN_MOVEMENTS && spread > 1e-6 * n * n ? shared / spread : NAN;
    const double values[MEASURES] = {
        [MEASURE_KEYS] = sums->keys > 0 ? sums->keys : NAN,
        [MEASURE_HOLD_MS] = ratio(sums->held_ms, sums->holds),
        [MEASURE_KEYS_PER_MINUTE] = 60000 * ratio(sums->timed_keys, sums->typing_ms),
        [MEASURE_PAUSES_PER_MINUTE] = 60000 * ratio(sums->pauses, sums->active_ms),
        [MEASURE_PAUSED_SHARE] = ratio(sums->paused_ms, sums->active_ms),
        [MEASURE_CLICKS] = sums->mouse_sessions > 0 ? sums->clicks : NAN,
        [MEASURE_PATH_PX] = sums->path_sessions > 0 ? sums->path_px : NAN,
        [MEASURE_FITTS_A_MS] = ratio(sums->y - slope * sums->x, n),
        [MEASURE_FITTS_B_MS] = slope,
        [MEASURE_FITTS_R2] = ratio(slope * shared, n * sums->yy - sums->y * sums->y),
        [MEASURE_KEYS_PER_SESSION] = ratio(sums->keys, sums->key_sessions),
        [MEASURE_CLICKS_PER_SESSION] = ratio(sums->clicks, sums->mouse_sessions),
        [MEASURE_PATH_PX_PER_SESSION] = ratio(sums->path_px, sums->path_sessions),
    };
    return values[measure];
}

#include "signal/measures.h"

#include <math.h>

enum {
    PAUSE_MS = 2000,
    MAX_HOLD_MS = 2000,  /* after this long without a repeat, the release was lost */
    MAX_REPEAT_MS = 100, /* between the repeats of a key that is held */
    MAX_MOVEMENT_MS = 5000,
    MIN_MOVEMENTS = 3,
};

typedef struct {
    const Event *first, *latest; /* the press, and its last repeat */
    bool shifted;
    bool commanded; /* it went down under Meta, where macOS reports no release */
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

/* The keys that are down. */
typedef struct {
    GHashTable *down; /* name -> HeldKey */
    /* Of Event: the presses that an input method took. They share one name, and their releases have
     * either that or the true one. */
    GQueue unnamed;
} Keyboard;

static bool is_recent(const Event *earlier, const Event *event, double max_ms)
{
    return !(ms_between(earlier, event) > max_ms);
}

/* Returns whether the event is a new press, and no auto-repeat. */
static bool press_key(Keyboard *keyboard, const Event *event, bool may_repeat)
{
    if (key_is_placeholder(event->name)) {
        g_queue_push_tail(&keyboard->unnamed, (void *)event);
        return true;
    }
    HeldKey *held = g_hash_table_lookup(keyboard->down, event->name);
    if (held && may_repeat &&
        is_recent(held->latest, event, held->commanded ? MAX_REPEAT_MS : MAX_HOLD_MS)) {
        held->latest = event;
        return false;
    }
    const HeldKey *meta = g_hash_table_lookup(keyboard->down, "Meta");
    HeldKey pressed = {event, event, g_hash_table_contains(keyboard->down, "Shift"),
                       meta && meta != held};
    g_hash_table_insert(keyboard->down, (char *)event->name, g_memdup2(&pressed, sizeof pressed));
    return true;
}

/* Returns the press that the event ends, or NULL. */
static const Event *release_key(Keyboard *keyboard, const Event *event)
{
    HeldKey *held = g_hash_table_lookup(keyboard->down, event->name);
    for (const Event *press = NULL; !held && (press = g_queue_pop_head(&keyboard->unnamed));)
        if (is_recent(press, event, MAX_HOLD_MS))
            return press;
    if (!held && key_is_printable(event->name))
        held = held_as_another(keyboard->down);
    if (!held)
        return NULL;
    const Event *press = is_recent(held->latest, event, MAX_HOLD_MS) ? held->first : NULL;
    g_hash_table_remove(keyboard->down, held->first->name);
    return press;
}

static void add_keys(MeasureSums *sums, const Timeline *timeline)
{
    bool releases = false;
    for (size_t i = 0; i < timeline->count; i++)
        releases |= timeline->events[i].kind == EVENT_KEY_UP;
    Keyboard keyboard = {g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                         G_QUEUE_INIT};
    const Event *first = NULL;
    double span = NAN;
    double keys = 0;
    for (const Event *event = timeline->events; event < timeline->events + timeline->count;
         event++) {
        if (event_channel(event->kind) != CHANNEL_KEYS)
            continue;
        first = first ? first : event;
        span = ms_between(first, event);
        if (event->kind == EVENT_KEY_DOWN) {
            keys += press_key(&keyboard, event, releases);
            continue;
        }
        const Event *press = release_key(&keyboard, event);
        /* A log of whole keystrokes has a release at the instant of each press. */
        double ms = press ? ms_between(press, event) : NAN;
        sums->holds += ms > 0;
        sums->held_ms += ms > 0 ? ms : 0;
    }
    g_hash_table_unref(keyboard.down);
    g_queue_clear(&keyboard.unnamed);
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

static double mark_total(MarkSums sums)
{
    return sums.sessions > 0 ? sums.count : NAN;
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
        [MEASURE_RAGE_CLICKS] = mark_total(sums->rage_clicks),
        [MEASURE_DEAD_CLICKS] = mark_total(sums->dead_clicks),
        [MEASURE_BACKS] = mark_total(sums->backs),
        [MEASURE_KEYS_PER_SESSION] = ratio(sums->keys, sums->key_sessions),
        [MEASURE_CLICKS_PER_SESSION] = ratio(sums->clicks, sums->mouse_sessions),
        [MEASURE_PATH_PX_PER_SESSION] = ratio(sums->path_px, sums->path_sessions),
        [MEASURE_RAGE_CLICKS_PER_SESSION] =
            ratio(sums->rage_clicks.count, sums->rage_clicks.sessions),
        [MEASURE_DEAD_CLICKS_PER_SESSION] =
            ratio(sums->dead_clicks.count, sums->dead_clicks.sessions),
        [MEASURE_BACKS_PER_SESSION] = ratio(sums->backs.count, sums->backs.sessions),
    };
    return values[measure];
}

#include "signal/typing.h"

#include "util/text.h"

enum {
    MAX_HOLD_MS = 2000,     /* after this long without a repeat, the release was lost */
    MAX_REPEAT_MS = 100,    /* between the repeats of a key that is held */
    MAX_INTERVAL_MS = 5000, /* a longer one is a break, and no inter-key interval */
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

/* `before` is the press before this one, or NULL. */
static void count_press(TypingCounts *counts, const Event *before, const Event *press,
                        double pause_ms)
{
    counts->presses++;
    counts->corrections +=
        g_str_equal(press->name, "Backspace") || g_str_equal(press->name, "Delete");
    double ms = before ? ms_between(before, press) : INFINITY;
    counts->pressing_ms += before ? ms : 0;
    counts->intervals += ms <= MAX_INTERVAL_MS;
    counts->intervals_ms += ms <= MAX_INTERVAL_MS ? ms : 0;
    counts->bursts += ms >= pause_ms;
    counts->bursts_ms += ms >= pause_ms ? 0 : ms;
}

/* `next` is the press after `press`, or NULL if there has been none yet. */
static void count_release(TypingCounts *counts, const Event *press, const Event *next,
                          const Event *release)
{
    /* A log of whole keystrokes has a release at the instant of each press. */
    double ms = ms_between(press, release);
    counts->holds += ms > 0;
    counts->held_ms += ms > 0 ? ms : 0;
    counts->rollovers += next && ms_between(next, release) > 0 &&
                         !word_in_list(press->name, "Shift Control Alt AltGraph Meta");
}

TypingCounts typing_count(const Timeline *timeline, double pause_ms)
{
    const Event *events = timeline->events;
    TypingCounts counts = {0};
    if (!events_have_kind(events, timeline->count, EVENT_KEY_DOWN))
        return counts;
    bool releases = events_have_kind(events, timeline->count, EVENT_KEY_UP);
    Keyboard keyboard = {g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                         G_QUEUE_INIT};
    g_autofree const Event **next_presses = g_new0(const Event *, timeline->count); /* by event */
    const Event *first = NULL;
    const Event *last_press = NULL;
    for (const Event *event = events; event < events + timeline->count; event++) {
        if (event_channel(event->kind) != CHANNEL_KEYS)
            continue;
        first = first ? first : event;
        counts.span_ms = ms_between(first, event);
        if (event->kind == EVENT_KEY_UP) {
            const Event *press = release_key(&keyboard, event);
            if (press)
                count_release(&counts, press, next_presses[press - events], event);
        } else if (press_key(&keyboard, event, releases)) {
            count_press(&counts, last_press, event, pause_ms);
            if (last_press)
                next_presses[last_press - events] = event;
            last_press = event;
        }
    }
    g_hash_table_unref(keyboard.down);
    g_queue_clear(&keyboard.unnamed);
    return counts;
}

#include "import/table/pending_key_ups.h"

/* More keys seem to be down only if the rows are out of order, and the loader sorts those anyway.
 */
enum { MAX_KEYS_DOWN = 64 };

static void event_clear(void *event)
{
    g_free((char *)((Event *)event)->name);
}

void key_ups_init(PendingKeyUps *key_ups, EventSink *sink)
{
    *key_ups = (PendingKeyUps){sink, NULL, g_array_new(false, false, sizeof(Event))};
    g_array_set_clear_func(key_ups->waiting, event_clear);
}

void key_ups_clear(PendingKeyUps *key_ups)
{
    g_array_unref(key_ups->waiting);
}

void key_ups_flush_until(PendingKeyUps *key_ups, PendingSession *pending, int64_t time_us)
{
    for (GArray *waiting = key_ups->waiting; waiting->len > 0;) {
        const Event *next = &g_array_index(waiting, Event, waiting->len - 1);
        if (pending == key_ups->session && next->time_us > time_us && waiting->len < MAX_KEYS_DOWN)
            break;
        event_sink_add(key_ups->sink, key_ups->session, next);
        g_array_set_size(waiting, waiting->len - 1);
    }
    key_ups->session = pending;
}

void key_ups_schedule(PendingKeyUps *key_ups, const Event *press, int64_t time_us)
{
    Event release = {time_us, NAN, NAN, EVENT_KEY_UP, .name = g_strdup(press->name)};
    unsigned at = 0;
    while (at < key_ups->waiting->len &&
           g_array_index(key_ups->waiting, Event, at).time_us > time_us)
        at++;
    g_array_insert_val(key_ups->waiting, at, release);
}

#include "import/releases.h"

enum { MOST_KEYS_DOWN = 64 }; /* more come of rows out of order, which are sorted afterwards */

static void event_clear(void *event)
{
    g_free((char *)((Event *)event)->name);
}

void releases_init(Releases *releases, Collector *collector)
{
    *releases = (Releases){collector, NULL, g_array_new(false, false, sizeof(Event))};
    g_array_set_clear_func(releases->waiting, event_clear);
}

void releases_clear(Releases *releases)
{
    g_array_unref(releases->waiting);
}

void releases_reach(Releases *releases, Draft *draft, int64_t time_us)
{
    for (GArray *waiting = releases->waiting; waiting->len > 0;) {
        const Event *next = &g_array_index(waiting, Event, waiting->len - 1);
        if (draft == releases->draft && next->time_us > time_us && waiting->len < MOST_KEYS_DOWN)
            break;
        collector_add(releases->collector, releases->draft, next);
        g_array_set_size(waiting, waiting->len - 1);
    }
    releases->draft = draft;
}

void releases_expect(Releases *releases, const Event *press, int64_t time_us)
{
    Event release = {time_us, NAN, NAN, EVENT_KEY_UP, .name = g_strdup(press->name)};
    unsigned at = 0;
    while (at < releases->waiting->len &&
           g_array_index(releases->waiting, Event, at).time_us > time_us)
        at++;
    g_array_insert_val(releases->waiting, at, release);
}

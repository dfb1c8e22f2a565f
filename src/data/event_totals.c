#include "data/event_totals.h"

#include "util/random.h"

static void widen(double *least, double *greatest, double value)
{
    *least = *least <= value ? *least : value;
    *greatest = *greatest >= value ? *greatest : value;
}

void event_totals_add(EventTotals *totals, const Event *event)
{
    Channel channel = event_channel(event->kind);
    totals->counts[channel]++;
    if (event->time_us != NO_TIME) {
        bool first = totals->start_us == NO_TIME;
        totals->start_us = MIN(totals->start_us, event->time_us);
        totals->end_us = first ? event->time_us : MAX(totals->end_us, event->time_us);
    }
    if (channel == CHANNEL_MOUSE && fabs(event->x) < MAX_COORDINATE &&
        fabs(event->y) < MAX_COORDINATE) {
        widen(&totals->mouse.x_min, &totals->mouse.x_max, event->x);
        widen(&totals->mouse.y_min, &totals->mouse.y_max, event->y);
    }
}

uint64_t event_totals_count(const EventTotals *totals)
{
    uint64_t count = 0;
    for (Channel channel = 0; channel < CHANNELS; channel++)
        count += totals->counts[channel];
    return count;
}

double event_totals_duration_ms(const EventTotals *totals)
{
    return ms_between(&(Event){.time_us = totals->start_us}, &(Event){.time_us = totals->end_us});
}

uint64_t digest_text(uint64_t digest, const char *text)
{
    for (const char *at = text; at && *at; at++)
        digest = (digest ^ (unsigned char)*at) * 0x100000001b3U;
    return digest * 31 + 1;
}

static uint64_t digest_real(double number)
{
    return isnan(number) ? 1 : (uint64_t)llround(number * 1e6);
}

uint64_t digest_event(uint64_t digest, const Event *event)
{
    uint64_t own = digest_text((uint64_t)event->time_us * EVENT_KINDS + event->kind, event->name);
    if (event_channel(event->kind) != CHANNEL_KEYS) {
        own = random_mix(random_mix(own) + digest_real(event->x)) + digest_real(event->y);
        own = digest_text(own, event->role);
        own = digest_text(own, event->label);
        own = digest_text(own, event->value);
    }
    if (event->target.size > 0) {
        own = random_mix(own + digest_real(event->target.size));
        own = random_mix(own + digest_real(event->target.x)) + digest_real(event->target.y);
    }
    return random_mix(digest + own);
}

/* A summary of some events, from which a session's size, duration and mouse extent are known
 * without reading the events. */
#pragma once

#include "data/event.h"

typedef struct {
    uint64_t digest; /* of all the events, in the order of their file */
    uint64_t counts[CHANNELS];
    int64_t start_us, end_us; /* NO_TIME without times */
    MouseExtent mouse;
} EventTotals;

#define NO_EVENTS ((EventTotals){.start_us = NO_TIME, .end_us = NO_TIME, .mouse = NO_MOUSE_EXTENT})

/* Counts the event in all but the digest. */
void event_totals_add(EventTotals *totals, const Event *event);
/* The sum of the counts. */
uint64_t event_totals_count(const EventTotals *totals);
/* NaN without times. */
double event_totals_duration_ms(const EventTotals *totals);

/* Digests are stored in workspaces, so these two functions cannot change. The first is FNV-1a,
 * continued from `digest`; NULL counts as empty. The second leaves out the event's properties. */
uint64_t digest_text(uint64_t digest, const char *text);
uint64_t digest_event(uint64_t digest, const Event *event);

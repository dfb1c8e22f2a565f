/* Puts the events of a session in order, where its file did not have them in order of time. */
#pragma once

#include "data/event.h"

/* What was found, apart from mere disorder. */
typedef struct {
    bool reversed;      /* the newest event came first, so ties were turned round too */
    size_t repeats;     /* events that were removed, as a run of rows that the file has twice */
    int64_t setback_us; /* how far the clock was first set back, or 0. Later times were moved on. */
} OrderRepair;

/* The events are those of one file, in its order. `may_reverse` allows them to be taken as
 * newest first, which is right only if each event is one row. */
OrderRepair events_put_in_order(Timeline *timeline, bool may_reverse);

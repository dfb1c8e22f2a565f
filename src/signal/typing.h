/* How one session was typed, by the definitions of Dhakal et al. (2018) and, for bursts, of
 * Inputlog. Measuring costs O(events). */
#pragma once

#include "data/event.h"

/* Auto-repeat is no press. A time is NaN in a log without times. */
typedef struct {
    double presses;
    double corrections;             /* presses of Backspace and Delete */
    double span_ms;                 /* from the first key event to the last */
    double pressing_ms;             /* from the first press to the last */
    double holds, held_ms;          /* presses with a known hold time, and its sum */
    double rollovers;               /* presses while the key before, no modifier, was still down */
    double intervals, intervals_ms; /* from one press to the next, up to 5 s, and their sum */
    double bursts, bursts_ms;       /* runs of presses without a pause, and the time they span */
} TypingCounts;

TypingCounts typing_count(const Timeline *timeline, double pause_ms);

/* A table's times: numbers in some unit, dates with times, or times of day. */
#pragma once

#include "base/event.h"

typedef enum { DATES_UNKNOWN, DATES_DAY_FIRST, DATES_MONTH_FIRST } DateOrder;

typedef struct {
    char decimal;                   /* '.' or ',' */
    int64_t unit_ns;                /* of numbers; 0 until known */
    DateOrder order;                /* of dates that end in the year */
    int64_t last_clock_us, days_us; /* so that times of day run on past midnight */
} Clock;

/* Microseconds, since 1970 where the text has a date. Without a zone that is UTC. On a failure
 * `error` completes the sentence "TEXT in column C ...". */
bool clock_read(Clock *clock, const char *text, int64_t *time_us, GError **error);

/* Fills in what the clock does not know from the first times of a file, the strings in `samples`,
 * whose events are mostly of `channel`. Returns what was guessed and why, which the caller
 * frees, or NULL if nothing was. `error` is set if two units fit. */
char *clock_calibrate(Clock *clock, const GPtrArray *samples, Channel channel, GError **error);

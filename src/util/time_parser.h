/* A table's times: numbers in some unit, dates with times, or times of day. */
#pragma once

#include "data/event.h"

#define DAY_US ((int64_t)86400 * G_USEC_PER_SEC)

typedef enum { DATES_UNKNOWN, DATES_DAY_FIRST, DATES_MONTH_FIRST } DateOrder;

typedef struct {
    char decimal;                   /* '.' or ',' */
    int64_t unit_ns;                /* of numbers; 0 until known */
    DateOrder date_order;           /* of dates that end in the year */
    bool has_epoch;                 /* its numbers count from a year long past */
    bool unordered;                 /* its first rows are in no order of time */
    int64_t last_clock_us, days_us; /* so that times of day run on past midnight */
} TimeParser;

/* Microseconds, since 1970 where the text has a date. Without a zone that is UTC. On a failure
 * `error` completes the sentence "TEXT in column C ...". */
bool time_parser_read(TimeParser *parser, const char *text, int64_t *time_us, GError **error);

/* If the text is a date or a time of day, learns from it what it can and returns true. */
bool time_parser_observe_timestamp(TimeParser *parser, const char *text);

/* The same, but only for a text that has a date. */
bool time_parser_observe_date(TimeParser *parser, const char *text);

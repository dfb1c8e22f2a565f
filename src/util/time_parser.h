/* Parses the times in a column: numbers in some unit, dates with times, or times of day. Set
 * `decimal` and whatever else is known, let the parser observe a sample of the column, and then
 * read the rows in order. A TimeParser owns no memory. */
#pragma once

#include "util/error.h"

#define DAY_US ((int64_t)86400 * G_USEC_PER_SEC)

typedef enum { DATES_UNKNOWN, DATES_DAY_FIRST, DATES_MONTH_FIRST } DateOrder;

typedef struct {
    char decimal;         /* '.' or ',' */
    int64_t unit_ns;      /* of times that are numbers; 0 until known */
    DateOrder date_order; /* of dates that end in the year */
    bool has_epoch;       /* the numbers count from an epoch such as 1970 */
    bool unordered;       /* the first rows are in no order of time */
    /* The last time of day, and the days that have passed, so that times run on past midnight. */
    int64_t last_clock_us, days_us;
} TimeParser;

/* Reads a time in microseconds, since 1970 if the text has a date. A date without a zone is in
 * UTC. On a failure `error` completes the sentence "TEXT in column C ...". */
bool time_parser_read(TimeParser *parser, const char *text, int64_t *time_us, GError **error);

/* If the text is a date or a time of day, returns true and learns from it: a day above 12 gives
 * the order of dates, for example. */
bool time_parser_observe_timestamp(TimeParser *parser, const char *text);

/* The same, but only for a text that has a date. */
bool time_parser_observe_date(TimeParser *parser, const char *text);

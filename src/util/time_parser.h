/* Parses the times in a column: numbers in some unit, dates with times, or times of day. Set
 * `decimal` and whatever else is known, let the parser observe a sample of the column, and then
 * read the rows in order. A TimeParser owns no memory. */
#pragma once

#include "util/timestamp.h"

/* What a sample says of dates such as 25-03-14, which have a year of two digits at either end. */
typedef struct {
    int64_t last[2];    /* the last date, read with the year last and with the year first */
    double distance[2]; /* the time between consecutive dates, summed, in each reading */
    bool dashes;        /* as in ISO 8601, where the year is first */
    bool year_is_last;  /* some date does not fit otherwise */
    size_t count;
} ShortYears;

typedef struct {
    char decimal;         /* '.' or ',' */
    int64_t unit_ns;      /* of times that are numbers; 0 until known */
    DateOrder date_order; /* of dates that do not show their own */
    TimeZone zone;        /* of dates with no zone or a doubtful one; ZONE_NONE unless given */
    int64_t usual_number; /* a typical time, if the numbers count from an epoch such as 1970 */
    bool unordered;       /* the first rows are in no order of time */

    /* The parser sets the rest. */
    bool mixed_units;     /* some number was read in another unit than `unit_ns` */
    bool zoned, zoneless; /* some date with a time has had a zone, or has had none */
    ShortYears short_years;
    /* The last time of day, and the days that have passed, so that times run on past midnight. */
    int64_t last_clock_us, days_us;
    bool counts_hours; /* they are durations that pass 24 hours, so the clock never goes round */
    int64_t last_date_us;
    ZoneCache zone_cache;
    DateCache dates;
} TimeParser;

/* Reads a time in microseconds, since 1970 if the text has a date. Dates are in UTC if none has a
 * zone. On a failure `error` completes the sentence "TEXT in column C ...". */
bool time_parser_read(TimeParser *parser, const char *text, int64_t *time_us, GError **error);

/* If the text is a date or a time of day, returns true and learns from it: a day above 12 gives
 * the order of dates, for example. */
bool time_parser_observe_timestamp(TimeParser *parser, const char *text);

/* The same, but only for a text that has a date. */
bool time_parser_observe_date(TimeParser *parser, const char *text);

/* Whether the dates that were observed are as likely to start with their year as to end in it. */
bool time_parser_doubts_year(const TimeParser *parser);

/* Reads a calendar date by trying a table of layouts with strptime(). Punctuation is ignored, and
 * the names of months and weekdays are English. */
#pragma once

#include "util/error.h"

#define DAY_US ((int64_t)86400 * G_USEC_PER_SEC)
#define NO_DATE INT64_MIN
enum { MAX_DATE_BYTES = 64 };

typedef enum {
    DATES_UNKNOWN,
    DATES_DAY_FIRST,
    DATES_MONTH_FIRST,
    DATES_YEAR_FIRST, /* of two digits; a year of four shows its own place */
    DATE_ORDERS,
} DateOrder;

/* What a date means in each order, as microseconds since 1970; NO_DATE where it does not fit. */
typedef struct {
    int64_t in_order[DATE_ORDERS]; /* [DATES_UNKNOWN] is for a date that shows its own order */
    bool has_shape;                /* it has a date's parts, though perhaps out of range */
} DateReadings;

DateReadings date_read(const char *text);

/* The start of that day in microseconds since 1970, or NO_DATE if there is no such day. */
int64_t date_midnight_us(int year, int month, int day);

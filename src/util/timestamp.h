/* Takes a written time apart into a date, a time of day and a zone, of which any may be absent.
 * date_layouts.h reads the first, and time_zones.h the last. */
#pragma once

#include "util/date_layouts.h"
#include "util/time_zones.h"

typedef struct {
    DateReadings date;
    bool has_date, has_clock;
    bool stopwatch;  /* the time has two parts, read as minutes and seconds */
    bool ambiguous;  /* the two parts could also be hours and minutes */
    int64_t time_us; /* since midnight */
    TimeZone zone;
} Timestamp;

/* Consecutive rows mostly share their date, so the last is kept with what it means. Start from
 * zeros. */
typedef struct {
    char iso_day[sizeof "2025-03-14" - 1];
    int64_t iso_day_us;
    char last_date[MAX_DATE_BYTES];
    DateReadings last_readings;
} DateCache;

/* Returns false if the text is no time. */
bool timestamp_read(DateCache *cache, const char *text, Timestamp *timestamp);
/* The fast path, which takes only a valid time that starts as 2025-03-14T10:00:00 does. Its date is
 * then `cache->iso_day_us`, and not `timestamp->date`. */
bool timestamp_read_iso(DateCache *cache, const char *text, Timestamp *timestamp);

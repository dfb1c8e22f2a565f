/* Reads the time zone that follows a time: an offset, a usual abbreviation, or a name from the IANA
 * time zone database, which GTimeZone looks up. */
#pragma once

#include "util/error.h"

enum { MAX_ZONE_BYTES = 40 };

typedef struct {
    enum {
        ZONE_NONE,
        ZONE_OFFSET,   /* "+01:00", "Z", "CET" */
        ZONE_NAMED,    /* "Europe/Oslo", whose offset depends on the date */
        ZONE_DOUBTFUL, /* an abbreviation that is unknown, or that several zones share: "IST" */
    } kind;
    int offset_s;              /* east of UTC */
    char name[MAX_ZONE_BYTES]; /* if named or doubtful */
} TimeZone;

/* Returns false unless the text is a zone or empty. An offset may be followed by the zone's name,
 * as in "GMT+0100 (CET)" and "+01:00[Europe/Oslo]". */
bool time_zone_read(const char *text, TimeZone *zone);

/* The last answer of the database, which costs the reading of a file. Start from zeros. */
typedef struct {
    char name[MAX_ZONE_BYTES];
    int64_t quarter_hour; /* of local time */
    int offsets_s[2];     /* they differ in the hour that comes twice as summer time ends */
} ZoneCache;

/* Turns a local time in a named zone into UTC. Of an hour that comes twice it takes the one nearer
 * to `previous_us`. Returns false if the database lacks the zone. */
bool time_zone_to_utc(const char *name, ZoneCache *cache, int64_t previous_us, int64_t *time_us);

/* Infers the unit of a table's times when nothing states it. Times that look like dates in some
 * unit have that unit. Otherwise the unit is the one that makes the median interval between
 * events plausible for their channel. */
#pragma once

#include "data/event.h"
#include "util/time_parser.h"

/* One of the first times of a file. */
typedef struct {
    const char *text;
    uint32_t session; /* a hash of the row's session */
} TimeSample;

/* Fills in what the parser does not know from `samples` (TimeSample), whose events are mostly of
 * `channel`. `whole` says that they are all the file's times. Returns a note on what was
 * guessed, which the caller frees, or NULL if nothing was. Sets `error` if the unit cannot be
 * told. */
char *time_unit_infer(TimeParser *parser, const GArray *samples, bool whole, Channel channel,
                      GError **error);

/* The unit, in nanoseconds, in which the median of `holds` (double) is a plausible time to hold
 * a key. That is `time_unit_ns` if possible. Reorders `holds`. */
int64_t hold_unit_infer(GArray *holds, int64_t time_unit_ns);

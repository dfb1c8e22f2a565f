/* Judges the unit of a table's times, from their size and their pace. */
#pragma once

#include "util/time_parser.h"

/* One of the first times of a file. */
typedef struct {
    char *text;
    uint32_t session; /* equal for the rows of one */
} TimeSample;

/* Fills in what the clock does not know from `samples`, whose events are mostly of `channel`, and
 * which are all the file's if `whole`. Returns what was guessed and why, which the caller frees, or
 * NULL if nothing was. `error` is set if the unit cannot be told. */
char *time_unit_infer(TimeParser *clock, const GArray *samples, bool whole, Channel channel,
                      GError **error);

/* The unit, `usual` if that will do, in which a key could be held for the median of these (double).
 */
int64_t hold_unit_infer(GArray *holds, int64_t usual);

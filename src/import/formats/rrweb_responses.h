/* Whether a recorded page responded to a click, by PostHog's rule for dead clicks: it did if it
 * changed within 2.5 s, or if it scrolled or the selection changed within 0.1 s. */
#pragma once

#include "import/formats/rrweb_records.h"

typedef enum {
    RESPONSE_UNKNOWN, /* the recording ends too soon, or the click repeats one within 1 s */
    RESPONSE_SEEN,
    RESPONSE_NONE,
} Response;

/* A Response for each of a session's records, which are in order of time. Only a click's means
 * anything. The caller frees the array. */
uint8_t *rrweb_responses(const RrwebRecord *records, size_t count);

/* What each Measure is called: in CSV and JSON, above a column, and in a sentence. */
#pragma once

#include "data/table.h"
#include "signal/measures.h"

typedef struct {
    Column column;
    const char *noun;
    const char *unit;    /* may be NULL */
    Measure per_session; /* of a total, the measure that is its mean; otherwise 0 */
} MeasureName;

extern const MeasureName measure_names[MEASURES];

/* The measure with this key, in any letter case, or MEASURES. */
Measure measure_find(const char *key);

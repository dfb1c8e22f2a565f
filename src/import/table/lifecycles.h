/* A process log can have several rows for one activity, each a transition of its lifecycle in the
 * XES standard: schedule, start, complete and so on. The row that completes it is the action. For
 * an activity that never completes, the row that starts it is, or else those of its first
 * transition. */
#pragma once

#include "import/table/schema.h"

typedef struct Lifecycles Lifecycles;

/* Settles the schema's FIELD_LIFECYCLE by the sample's values. Returns NULL if there is none. */
Lifecycles *lifecycles_infer(TableSchema *schema, const RawRow *sample, size_t count);
void lifecycles_free(Lifecycles *lifecycles);

/* NULL if the row is an action; otherwise what it is, for the note on skipped rows. The rows must
 * come in order, and the result lasts until the next. */
const char *lifecycles_skip(Lifecycles *lifecycles, const TableSchema *schema, const RawRow *row);

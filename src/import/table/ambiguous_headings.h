/* Some headings have two meanings: a `trial` may be a free trial, and a `role` a person's. These
 * functions take the field from a column whose cells show the other meaning. A column that the user
 * or a dialect chose keeps its field. */
#pragma once

#include "import/table/schema.h"

/* A column of true and false is no label of a session. */
void ambiguous_headings_settle_labels(TableSchema *schema, const RawRow *sample, size_t count);
/* A column without any known role of an element is none, unless a label stands beside it in a log
 * of UI actions. Call it after process_columns_choose(). */
void ambiguous_headings_settle_role(TableSchema *schema, const RawRow *sample, size_t count);

/* The part of schema_infer() that finds how a table's numbers and times are written. */
#pragma once

#include "import/table/schema.h"

bool schema_infer_decimal_mark(TableSchema *schema, const RawRow *sample, size_t count,
                               GError **error);
/* `channel` is that of most rows, and `whole` says that the sample is the whole file. */
bool schema_infer_times(TableSchema *schema, const RawRow *sample, size_t count, bool whole,
                        Channel channel, GError **error);
/* Call this last, if the table has FIELD_HOLD. */
void schema_infer_hold_unit(TableSchema *schema, const RawRow *sample, size_t count);

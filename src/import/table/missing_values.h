/* Empties the cells that hold a marker of a missing value: R's NA, pandas' nan, SQL's NULL and so
 * on. The same words can be a user's own text, so each column gets the markers that its field and
 * the sample of rows vouch for. Call missing_values_infer() once, and then missing_values_blank()
 * on each row. */
#pragma once

#include "import/table/schema.h"

/* Fills in `schema->missing`, and blanks the sample's rows. */
void missing_values_infer(TableSchema *schema, const RawRow *sample, size_t count);

void missing_values_blank_cell(TableSchema *schema, const RawRow *row, size_t column);

static inline void missing_values_blank(TableSchema *schema, const RawRow *row)
{
    for (size_t i = 0, count = row->count; i < count; i++)
        if (G_UNLIKELY(schema->missing.starts[(unsigned char)*row->cells[i]]))
            missing_values_blank_cell(schema, row, i);
}

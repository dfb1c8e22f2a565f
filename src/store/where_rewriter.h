/* Rewrites a --where condition, which is an SQL expression, so that it means what its user expects.
 *
 *   age > 40              compares numbers, even if some ages are text (see where_functions.h)
 *   excluded <> 'yes'     is true where the attribute is missing, as are NOT IN and NOT LIKE
 *   start_us >= '2024-03-01'   compares dates
 *   excluded              is true for yes, true and 1
 *   goal = 'g3'           compares with the name of that goal
 *   matches('A .. B')     looks up an answer that was computed beforehand
 *
 * A subquery, and a comparison that names a collation, keep the meaning that SQL gives them. */
#pragma once

#include "util/string_table.h"

/* `condition` must be one that SQLite accepts. `text_columns` has, in lower case, the columns that
 * may hold numbers as text. Fails on a date without quotes, which SQL would take for arithmetic.
 * The caller frees the result. */
char *where_rewrite(const char *condition, const StringTable *text_columns, GError **error);

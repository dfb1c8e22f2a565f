/* The SQL functions that give --where its meaning. Attributes are stored as text, and plain SQL
 * would put '9' after '40', any text after any number, and a date after any time. With these
 * functions, numbers compare as numbers and dates as dates, and a value of another kind meets no
 * comparison.
 *
 *   where_compare(OPERATOR, A, B, A_SOURCE, B_SOURCE)   OPERATOR is =, <, <=, > or >=
 *   where_number(A, A_SOURCE)                           A as a number, or NULL
 *   where_truth(A, A_SOURCE)                            1 for yes or true, 0 for no or nothing
 *   where_matches(ID, N)                                the answer of the Nth call of matches()
 *
 * A source is the SQL that gave the value, for messages, or NULL if the value is a literal. */
#pragma once

#include "util/time_parser.h"

#include <sqlite3.h>

typedef struct WhereFunctions WhereFunctions;

/* Adds the functions to a connection, for one condition. The connection owns the result, and frees
 * it at the next call. It keeps a reference to `calls`, which are of MatchesCall. */
WhereFunctions *where_functions_register(sqlite3 *db, const GArray *calls);
/* Says whether an attribute's dates have the day or the month first. */
void where_functions_set_date_order(WhereFunctions *functions, const char *key, DateOrder order);

/* Adds a note (char *) for each source that gave values which could not be compared. */
void where_functions_add_notes(const WhereFunctions *functions, GPtrArray *notes);
/* Fails if there is a source none of whose values could be compared. */
bool where_functions_check(const WhereFunctions *functions, GError **error);

/* Links from the rows of other tables to the commands `routes` and `align`. */
#pragma once

#include "data/table.h"

enum { MAX_ROUTES = 200 }; /* the most routes in one link */

/* The `routes` command line for an array of span names (char *). The table owns the text. */
Value routes_link(Table *table, const GPtrArray *names, bool brief);
Value align_link(Table *table, const char *a, const char *b);

/* For tables whose rows open several routes. */
#pragma once

#include "data/table.h"

enum { MAX_ROUTES = 200 }; /* that a row opens */

/* The command that lists these spans, from an array of their names. */
Value routes_link(Table *table, const GPtrArray *names, bool brief);
Value align_link(Table *table, const char *a, const char *b);

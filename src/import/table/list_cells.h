/* Splits a cell that holds a list, as Python, NumPy or JSON writes it, into its items. */
#pragma once

#include "util/error.h"

/* Appends the items (char *), which `strings` owns. A cell that is no list is one item, or none if
 * it says that there is no value. Returns false if a list never closes. */
bool list_cell_split(const char *cell, GStringChunk *strings, GPtrArray *items);

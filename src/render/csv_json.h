/* Tables for programs to read. `to_terminal` makes control characters harmless; otherwise text is
 * written whole. */
#pragma once

#include "data/table.h"

#include <stdio.h>

/* Text that a spreadsheet would run as a formula, or that starts with an apostrophe, gets an
 * apostrophe before it. Taking one leading apostrophe off every cell gives the text back. */
void csv_write_table(const Table *table, FILE *stream, bool to_terminal);
/* One line: an array with an object for each row. */
void json_write_table(const Table *table, FILE *stream, bool to_terminal);

/* With the digits that it takes to read it back exactly. */
SmallString format_exact_number(Value value);
void csv_write_cell(Value value, FILE *stream, bool to_terminal);
/* One line: an object of those of the values that are not null. */
void json_write_line(char *const *keys, Values values, FILE *stream);

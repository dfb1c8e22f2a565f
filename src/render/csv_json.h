/* Writes tables as CSV and JSON, with the columns that are meant for programs. With
 * `to_terminal`, control characters are replaced; otherwise text is written unchanged. Check the
 * stream for errors afterwards. Each row advances `job`, and a cancel ends the output. */
#pragma once

#include "util/job.h"

#include <stdio.h>

/* Guards against CSV injection: text that a spreadsheet would run as a formula, or that starts
 * with an apostrophe, gets an apostrophe before it. Taking one leading apostrophe off every cell
 * gives the text back. */
void csv_write_table(const Table *table, FILE *stream, bool to_terminal, Job *job);
/* One line: an array with an object for each row. */
void json_write_table(const Table *table, FILE *stream, bool to_terminal, Job *job);

/* A number with as many digits as it takes to read it back exactly. */
SmallString format_exact_number(Value value);
void csv_write_cell(Value value, FILE *stream, bool to_terminal);
/* One line of JSON Lines: an object of the values that are not null. */
void json_write_line(char *const *keys, Values values, FILE *stream);

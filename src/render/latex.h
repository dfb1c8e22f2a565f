/* A table as LaTeX, in the style of the booktabs package. */
#pragma once

#include "data/table.h"

#include <stdio.h>

#define LATEX_BULLET "\\textbullet{}" /* what • becomes */

/* Writes the columns that people see, for \input. The title is the caption. A table too long for a
 * page is a longtable, and any other a float. A comment on the first line names the packages. */
void latex_write_table(const Table *table, FILE *stream);

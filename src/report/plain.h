/* Results for people to read, as lines of text: one table after another, with their charts. */
#pragma once

#include "base/result.h"
#include "report/canvas.h"

#include <stdio.h>

/* `width` is 0 where nothing may be cut or wrapped, as in a pipe. Memory does not grow with the
 * number of rows. */
void plain_print(const Result *result, FILE *stream, int width, Look look);
void plain_print_table(const Table *table, FILE *stream, int width, Look look);

/* The same on a canvas, which the caller frees. */
Canvas *plain_draw(const Result *result, int width);

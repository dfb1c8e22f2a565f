/* Results for people to read, as lines of text: one table after another, with their charts. */
#pragma once

#include "data/result.h"
#include "render/canvas.h"

#include <stdio.h>

/* `width` is 0 where nothing may be cut or wrapped, as in a pipe. Memory does not grow with the
 * number of rows. */
void text_output_print(const Result *result, FILE *stream, int width, TerminalCaps caps);
void text_output_print_table(const Table *table, FILE *stream, int width, TerminalCaps caps);

/* The same on a canvas, which the caller frees. */
Canvas *text_output_draw(const Result *result, int width);

/* Results as lines of text for people to read: one table after another, with their charts. */
#pragma once

#include "render/canvas.h"
#include "util/job.h"

#include <stdio.h>

/* `width` is 0 if nothing may be cut or wrapped, as in a pipe. Rows are printed as they are
 * drawn, so memory does not grow with their number. Each advances `job`, and a cancel ends the
 * output. */
void text_output_print(const Result *result, FILE *stream, int width, TerminalCaps caps, Job *job);
void text_output_print_table(const Table *table, FILE *stream, int width, TerminalCaps caps);

/* Draws what text_output_print() would print on a new canvas, which the caller frees. */
Canvas *text_output_draw(const Result *result, int width);

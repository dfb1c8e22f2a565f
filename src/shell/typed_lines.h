/* Readline's history, kept between sittings in a file that only its owner can read. */
#pragma once

void typed_lines_load(void);
/* Adds a line, unless it repeats the last. */
void typed_lines_add(const char *line);

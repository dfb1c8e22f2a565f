/* Readline's history, kept between sittings in a file that only its owner can read. */
#pragma once

void history_file_load(void);
/* Adds a line, unless it repeats the last. */
void history_file_add(const char *line);

/* The lines typed at the prompts, kept from one run of the program to the next in
 * $XDG_STATE_HOME/actlex/history, which only its owner can read. Failures are ignored. */
#pragma once

/* Reads the file into readline's history. Call it once, before the first prompt. */
void history_file_load(void);
/* Adds a line to readline's history and to the file, unless it repeats the last line. */
void history_file_add(const char *line);

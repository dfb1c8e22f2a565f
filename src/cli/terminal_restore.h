/* Puts the terminal back as it was found if a signal ends the program, a crash included. */
#pragma once

#define END_BRACKETED_PASTE "\033[?2004l"

/* Before the terminal's modes are changed. `undoing` is then written to it; it is copied. */
void terminal_restore_install(const char *reset_sequence);
void terminal_restore_uninstall(void);

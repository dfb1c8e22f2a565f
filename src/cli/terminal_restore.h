/* Restores the terminal's modes if a signal, even a crash, ends the program. The order of calls
 * is: install, change the modes, restore them as usual, uninstall. */
#pragma once

#define END_BRACKETED_PASTE "\033[?2004l"

/* Saves the current modes and installs the signal handlers. On a fatal signal a copy of
 * `reset_sequence` is written to the terminal. */
void terminal_restore_install(const char *reset_sequence);
void terminal_restore_uninstall(void);

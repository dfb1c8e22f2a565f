/* What the workbench's prompt asks for, and what is done with each answer. Each ask_*() function
 * opens the prompt; keys then go to prompt_actions_handle_key() until it closes. */
#pragma once

#include "tui/workbench.h"

/* Asks for a command line, which starts as `text`. */
void ask_command(Workbench *workbench, const char *text);
/* Asks for one word, and runs the command line `start` with the word, quoted, at its end. */
void ask_argument(Workbench *workbench, const char *label, const char *start);
/* Asks for a filter for the pane that has the focus. */
void ask_filter(Workbench *workbench);
/* Asks the question of a command that failed with ERROR_UNCONFIRMED. A yes runs it again. */
void ask_to_confirm(Workbench *workbench, const Invocation *invocation, const char *question);
/* Asks where to export the table that has the focus. */
void ask_file(Workbench *workbench);
/* Asks for text to search for, and shows the hits as the user types. */
void ask_search(Workbench *workbench);

void prompt_actions_handle_key(Workbench *workbench, KeyEvent event);
/* Applies the filter or the search as it now reads. Call this after all waiting keys have been
 * handled, and when a command ends. */
void prompt_actions_update(Workbench *workbench);

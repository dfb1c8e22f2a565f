/* What the prompt asks for, and what is done with the answers. */
#pragma once

#include "tui/workbench.h"

/* `text` is typed in already. */
void ask_command(Workbench *workbench, const char *text);
/* Runs `start` with the answer, which needs no quotes, as its last word. */
void ask_argument(Workbench *workbench, const char *label, const char *start);
/* For the pane that has the focus. */
void ask_filter(Workbench *workbench);
/* For a command that failed with ERROR_UNCONFIRMED. A yes runs it again with --yes. */
void ask_to_confirm(Workbench *workbench, const Invocation *invocation, const char *question);
void ask_file(Workbench *workbench);
void ask_search(Workbench *workbench);

void prompt_actions_handle_key(Workbench *workbench, KeyEvent event);
/* Applies the filter or the search as it now reads. Called once the keys that were waiting are all
 * taken, and when a command ends. */
void prompt_actions_update(Workbench *workbench);

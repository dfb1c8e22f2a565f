/* What the prompt asks for, and what is done with the answers. */
#pragma once

#include "shell/desk.h"

/* `text` is typed in already. */
void ask_command(Desk *desk, const char *text);
/* Runs `start` with the answer, which needs no quotes, as its last word. */
void ask_last_word(Desk *desk, const char *label, const char *start);
/* For the pane that has the focus. */
void ask_filter(Desk *desk);
/* For a command that failed with ERROR_UNCONFIRMED. A yes runs it again with --yes. */
void ask_to_confirm(Desk *desk, const Invocation *invocation, const char *question);
void ask_file(Desk *desk);
void ask_search(Desk *desk);

void questions_press(Desk *desk, Press press);
/* Applies the filter or the search as it now reads. Called once the keys that were waiting are all
 * taken, and when a command ends. */
void questions_settle(Desk *desk);

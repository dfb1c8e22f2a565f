/* The workbench's line of input. Readline edits the line, fed one key at a time, and
 * prompt_draw() draws it. Readline's state is global, so only one prompt can be open at a time. */
#pragma once

#include "cli/interpreter.h"
#include "tui/terminal.h"

typedef struct Prompt Prompt;

typedef enum { PROMPT_EDITING, PROMPT_ENTERED, PROMPT_CANCELLED } PromptState;

/* Call this once, before curses starts. */
void prompt_init_readline(void);

/* Opens a prompt that holds `text`. With an `interpreter` the prompt is for commands: it has
 * their history, and Tab completes. Otherwise pass NULL. */
Prompt *prompt_open(const char *label, const char *text, Interpreter *interpreter);
void prompt_close(Prompt *prompt);

PromptState prompt_handle_key(Prompt *prompt, KeyEvent event);
const char *prompt_text(const Prompt *prompt);

/* Draws the prompt in row `y`, with any completions above. Returns the cursor's column. */
int prompt_draw(Prompt *prompt, Canvas *canvas, int y);

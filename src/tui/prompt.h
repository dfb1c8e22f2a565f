/* The workbench's line of input. Readline edits it, fed one key at a time, and we draw it. Since
 * readline has one state, there is one prompt at a time. */
#pragma once

#include "cli/interpreter.h"
#include "tui/terminal.h"

typedef struct Prompt Prompt;

typedef enum { PROMPT_EDITING, PROMPT_ENTERED, PROMPT_CANCELLED } PromptState;

/* Once, before curses starts. */
void prompt_init_readline(void);

/* With a `sitting` it takes commands: it has their history, and Tab completes. */
Prompt *prompt_open(const char *label, const char *text, Interpreter *interpreter);
void prompt_close(Prompt *prompt);

PromptState prompt_handle_key(Prompt *prompt, KeyEvent event);
const char *prompt_text(const Prompt *prompt);

/* Draws it in row `y`, with any completions above. Returns the cursor's column. */
int prompt_draw(Prompt *prompt, Canvas *canvas, int y);

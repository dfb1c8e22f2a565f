/* Runs commands without the workbench: tables go to standard output, and progress, notes and
 * errors to standard error.
 *
 * SIGINT must be blocked in every thread before console_run(). A watcher thread then turns the
 * first Ctrl-C into a cancel of the command, and the second into an exit. */
#pragma once

#include "cli/interpreter.h"
#include "render/canvas.h"

enum { EXIT_USAGE = 2, EXIT_INTERRUPTED = 130 };

typedef struct Console Console;

Console *console_new(void);
void console_free(Console *console);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Console, console_free)

/* Runs a command and prints its result or its error. Returns the exit status. */
int console_run(Console *console, Interpreter *interpreter, Invocation *invocation);
/* Prints an error. Returns the exit status that goes with it. */
int console_print_error(const GError *error);
/* The `print_result` of a Frontend whose `data` is the console. */
bool console_print_result(const Invocation *invocation, const Result *result, void *console,
                          GError **error);

/* What the terminal can show, going by the locale and NO_COLOR. */
TerminalCaps terminal_caps(void);

/* A signalfd that is readable after Ctrl-C. The caller closes the descriptor. */
int sigint_fd_open(void);

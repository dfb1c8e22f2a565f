/* Commands without a screen: tables on standard output; progress, notes and errors on standard
 * error. SIGINT must be blocked in every thread; here it cancels the command. */
#pragma once

#include "cli/interpreter.h"
#include "render/canvas.h"

enum { EXIT_USAGE = 2, EXIT_INTERRUPTED = 130 };

typedef struct Console Console;

Console *console_new(void);
void console_free(Console *console);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Console, console_free)

/* Runs a command and prints what comes of it. Returns the exit status. */
int console_run(Console *console, Interpreter *interpreter, Invocation *invocation);
/* Prints an error. Returns the exit status. */
int console_print_error(const GError *error);
/* A Front's `deliver`, whose data is the console. */
bool console_print_result(const Invocation *invocation, const Result *result, void *console,
                          GError **error);

/* What the terminal can show, going by the locale and NO_COLOR. */
TerminalCaps terminal_caps(void);

/* A descriptor that is readable after Ctrl-C, which main() has blocked. The caller closes it. */
int sigint_fd_open(void);

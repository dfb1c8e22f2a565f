/* Joins the command table and the table of views to the interpreter, and runs one command or the
 * workbench. */
#include "cli/console.h"
#include "cli/repl.h"
#include "commands/table.h"
#include "tui/event_loop.h"
#include "views/views.h"

#include <locale.h>
#include <signal.h>
#include <unistd.h>

static bool on_terminal(void)
{
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

/* Returns the exit status. */
static int open_workbench(Interpreter *interpreter)
{
    g_autoptr(GError) error = NULL;
    if (!on_terminal())
        fail_as(&error, ERROR_USAGE,
                "the workbench needs a terminal\n  `actlex help` lists the commands that work "
                "without one");
    else
        workbench_run(interpreter, &view_table, &error);
    return error ? console_print_error(error) : EXIT_SUCCESS;
}

/* Must run before any thread starts, so that every thread inherits the mask. */
static void set_up_signals(void)
{
    (void)signal(SIGXFSZ, SIG_IGN); /* a file over its quota is then an error like any other */
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    pthread_sigmask(SIG_BLOCK, &interrupt, NULL);
}

int main(int count G_GNUC_UNUSED, char **words)
{
    /* Only characters follow the locale: numbers and messages are the same everywhere. */
    (void)setlocale(LC_CTYPE, "");
    g_autoptr(GError) error = NULL;
    g_autoptr(Invocation) invocation = invocation_parse(&command_table, words + 1, &error);
    if (!invocation)
        return console_print_error(error);

    set_up_signals();
    g_autoptr(Console) console = console_new();
    Frontend frontend = {.print_result = console_print_result,
                         .run_repl = repl_run,
                         .data = console,
                         .can_confirm = isatty(STDIN_FILENO) && isatty(STDERR_FILENO)};
    g_autoptr(Interpreter) interpreter =
        interpreter_new(&command_table, invocation, frontend, NULL);
    if (!invocation->command)
        return open_workbench(interpreter);
    int status = console_run(console, interpreter, invocation);
    if (status == EXIT_SUCCESS && invocation->command->opens_workbench && on_terminal() &&
        !invocation_wants_data(invocation))
        return open_workbench(interpreter);
    return status;
}

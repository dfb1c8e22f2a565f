#include "cli/console.h"
#include "cli/repl.h"
#include "tui/event_loop.h"

#include <locale.h>
#include <signal.h>
#include <unistd.h>

static int open_workbench(Interpreter *interpreter)
{
    g_autoptr(GError) error = NULL;
    return workbench_run(interpreter, &error) ? EXIT_SUCCESS : console_print_error(error);
}

int main(int count G_GNUC_UNUSED, char **words)
{
    /* Only characters follow the locale: numbers and messages are the same everywhere. */
    (void)setlocale(LC_CTYPE, "");
    g_autoptr(GError) error = NULL;
    g_autoptr(Invocation) invocation = command_parse_words(words + 1, &error);
    if (!invocation)
        return console_print_error(error);

    (void)signal(SIGXFSZ, SIG_IGN); /* a file over its quota is then an error like any other */
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    pthread_sigmask(SIG_BLOCK, &interrupt, NULL);
    g_autoptr(Console) console = console_new();
    g_autoptr(Interpreter) interpreter =
        interpreter_new(invocation,
                        (Frontend){.print_result = console_print_result,
                                   .run_repl = repl_run,
                                   .data = console,
                                   .can_confirm = isatty(STDIN_FILENO) && isatty(STDERR_FILENO)},
                        NULL);
    bool on_terminal = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    if (!invocation->command && !on_terminal) {
        fail_as(&error, ERROR_USAGE,
                "the workbench needs a terminal\n  `actlex help` lists the commands that work "
                "without one");
        return console_print_error(error);
    }
    if (!invocation->command)
        return open_workbench(interpreter);
    int status = console_run(console, interpreter, invocation);
    bool for_people = !invocation_value(invocation, "csv") && !invocation_value(invocation, "json");
    return status == EXIT_SUCCESS && invocation->command == &demo_command && on_terminal &&
                   for_people
               ? open_workbench(interpreter)
               : status;
}

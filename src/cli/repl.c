#include "cli/repl.h"

#include "cli/completion.h"
#include "cli/console.h"
#include "cli/history_file.h"
#include "cli/terminal_restore.h"

#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <readline/readline.h>

/* Readline's callbacks have no user-data argument, so their state is global. */
static struct {
    Interpreter *interpreter;
    bool ended; /* a whole line, or the end of the input, has been read */
    char *line;
} repl;

static void on_line(char *line)
{
    repl.line = line;
    repl.ended = true;
    rl_callback_handler_remove();
}

static char **on_tab(const char *word G_GNUC_UNUSED, int word_start, int end)
{
    g_autofree char *line = g_strndup(rl_line_buffer, (size_t)end);
    size_t start = 0;
    g_autoptr(GPtrArray) found = complete_line(repl.interpreter, line, &start);
    rl_attempted_completion_over = 1;
    if (found->len == 0 || start != (size_t)word_start)
        return NULL;
    rl_completion_suppress_append = g_str_has_suffix(found->pdata[0], "/");
    char **matches = g_new0(char *, found->len + 2);
    matches[0] = completions_common_prefix(found);
    for (size_t i = 0; found->len > 1 && i < found->len; i++)
        matches[i + 1] = g_strdup(found->pdata[i]);
    return matches;
}

static int is_escaped(char *line, int index) // NOLINT(readability-non-const-parameter)
{
    return index > 0 && line[index - 1] == '\\';
}

/* The prompt, which keeps any segment in view. The caller frees it. */
static char *prompt_text(const Interpreter *interpreter)
{
    const GPtrArray *segment = interpreter_segment(interpreter, interpreter->defaults);
    g_autofree char *condition = segment ? condition_text(segment) : NULL;
    if (!condition)
        return g_strdup("actlex> ");
    g_autofree char *printable = text_printable(text_excerpt(condition).text, false);
    return g_strdup_printf("actlex [%s]> ", printable);
}

/* Reads a line with readline. Returns NULL at the end of the input, and "" after Ctrl-C. */
static char *read_typed(int interrupts)
{
    repl.ended = false;
    terminal_restore_install(END_BRACKETED_PASTE);
    g_autofree char *prompt = prompt_text(repl.interpreter);
    rl_callback_handler_install(prompt, on_line);
    while (!repl.ended) {
        struct pollfd events[] = {{STDIN_FILENO, POLLIN, 0}, {interrupts, POLLIN, 0}};
        struct signalfd_siginfo signal;
        if (poll(events, 2, -1) > 0 && events[1].revents &&
            read(interrupts, &signal, sizeof signal) > 0) {
            rl_free_line_state();
            rl_callback_sigcleanup();
            (void)fputs("^C\n", stdout);
            on_line(g_strdup(""));
        } else if (events[0].revents) {
            rl_callback_read_char();
        }
    }
    terminal_restore_uninstall();
    if (!repl.line)
        (void)fputc('\n', stdout);
    return repl.line;
}

static char *read_piped(void)
{
    g_autofree char *line = NULL;
    return getline(&line, &(size_t){0}, stdin) < 0 ? NULL : g_steal_pointer(&line);
}

/* Returns a descriptor that is readable after Ctrl-C. */
static int start_readline(Interpreter *interpreter)
{
    repl.interpreter = interpreter;
    rl_readline_name = "actlex";
    rl_catch_signals = 0;
    rl_attempted_completion_function = on_tab;
    rl_completer_word_break_characters = " ";
    rl_completer_quote_characters = "";
    rl_char_is_quoted_p = is_escaped;
    history_file_load();
    return sigint_fd_open();
}

/* Returns the exit status. */
static int run_line(Console *console, Interpreter *interpreter, const char *line)
{
    if (*line == '\0' || *line == '#')
        return EXIT_SUCCESS;
    g_autoptr(GError) error = NULL;
    g_autoptr(Invocation) invocation = invocation_parse_line(interpreter->commands, line, &error);
    return invocation ? console_run(console, interpreter, invocation) : console_print_error(error);
}

bool repl_run(Interpreter *interpreter, void *console, GError **error)
{
    bool typed = isatty(STDIN_FILENO);
    int interrupts = typed ? start_readline(interpreter) : -1;
    size_t failures = 0;
    interpreter->frontend.stdin_in_use = true;
    for (bool going = true; going;) {
        g_autofree char *text = typed ? read_typed(interrupts) : read_piped();
        g_auto(GStrv) lines = g_strsplit(text ? text : "quit", "\n", -1); /* a paste has several */
        for (char **line = lines; going && *line; line++) {
            going = !word_in_list(g_strstrip(*line), "quit exit q");
            if (going && typed && **line)
                history_file_add(*line);
            int status = going ? run_line(console, interpreter, *line) : EXIT_SUCCESS;
            failures += status != EXIT_SUCCESS;
            going = going && (typed || status != EXIT_INTERRUPTED);
        }
    }
    interpreter->frontend.stdin_in_use = false;
    if (typed)
        close(interrupts);
    return typed || failures == 0 ||
           fail(error, "%s failed", text_quantity(failures, "command").text);
}

#include "cli/console.h"

#include "cli/progress_bar.h"
#include "render/csv_json.h"
#include "render/text_output.h"

#include <errno.h>
#include <langinfo.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PROGRESS_DELAY_MS = 300, TICK_MS = 100, PIPED_TEXT_WIDTH = 100, MANY_ROWS = 10000 };

struct Console {
    Job *job;              /* of the command that is running or being printed */
    GMutex mutex;          /* held while writing to standard error; guards the two flags */
    bool progress_visible; /* a progress line is on the terminal */
    bool progress_hidden;  /* since it would mix with the output */
};

/* The state of the thread that shows one command's progress and handles its Ctrl-C. */
typedef struct {
    Console *console;
    Job *job;
    int finished; /* an eventfd, written to when the command ends */
} JobWatcher;

Console *console_new(void)
{
    Console *console = g_new0(Console, 1);
    g_mutex_init(&console->mutex);
    return console;
}

void console_free(Console *console)
{
    g_mutex_clear(&console->mutex);
    g_free(console);
}

static bool is_ansi_terminal(int descriptor)
{
    return isatty(descriptor) && g_getenv("TERM") && !g_str_equal(g_getenv("TERM"), "dumb");
}

TerminalCaps terminal_caps(void)
{
    const char *no_colour = g_getenv("NO_COLOR");
    return (TerminalCaps){.colour = !no_colour || !*no_colour,
                          .ascii = !g_str_equal(nl_langinfo(CODESET), "UTF-8")};
}

/* 0 if the descriptor is not a terminal. */
static int terminal_width(int descriptor)
{
    struct winsize size = {0};
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

static void clear_progress(Console *console)
{
    if (console->progress_visible)
        (void)fputs("\r\033[K", stderr);
    console->progress_visible = false;
}

static void show_progress(Console *console, Job *job)
{
    JobProgress progress = job_progress(job);
    g_autoptr(Canvas) canvas = canvas_new(MAX(terminal_width(STDERR_FILENO), 20) - 1);
    g_autoptr(GString) line = g_string_new(NULL);
    progress_bar_draw(canvas, 0, 0, canvas->width, &progress);
    canvas_append_row(canvas, 0, terminal_caps(), line);
    g_mutex_lock(&console->mutex);
    if (!console->progress_hidden)
        (void)fprintf(stderr, "\r%s\033[K", g_strchomp(line->str));
    console->progress_visible = !console->progress_hidden;
    g_mutex_unlock(&console->mutex);
}

static void print_message(const char *opening, const char *message)
{
    g_autofree char *printable = text_printable(message, true);
    (void)fprintf(stderr, "%s%s\n", opening, printable);
}

/* Of a running command's partial result, only the notes are printed. */
static void print_partial_notes(Console *console, Job *job)
{
    g_autoptr(Result) partial = job_take_partial_result(job);
    g_mutex_lock(&console->mutex);
    for (size_t i = 0; partial && i < partial->notes->len; i++) {
        clear_progress(console);
        print_message("", partial->notes->pdata[i]);
    }
    g_mutex_unlock(&console->mutex);
}

int sigint_fd_open(void)
{
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    return signalfd(-1, &interrupt, SFD_CLOEXEC);
}

static void *watch_job(void *data)
{
    JobWatcher *watch = data;
    struct pollfd events[] = {{watch->finished, POLLIN, 0}, {sigint_fd_open(), POLLIN, 0}};
    bool visible = is_ansi_terminal(STDERR_FILENO);
    for (int wait = PROGRESS_DELAY_MS; poll(events, 2, wait) < 0 || !events[0].revents;
         wait = TICK_MS) {
        struct signalfd_siginfo signal;
        if (events[1].revents && read(events[1].fd, &signal, sizeof signal) > 0) {
            if (job_cancelled(watch->job)) /* a second Ctrl-C: the command may be stuck on input */
                _exit(EXIT_INTERRUPTED);
            job_cancel(watch->job);
        }
        print_partial_notes(watch->console, watch->job);
        if (visible && *job_progress(watch->job).stage)
            show_progress(watch->console, watch->job);
    }
    print_partial_notes(watch->console, watch->job);
    close(events[1].fd);
    return NULL;
}

int console_print_error(const GError *error)
{
    int width = terminal_width(STDERR_FILENO);
    g_autofree char *message = text_fit_pointed_line(error->message, width ? width : INT_MAX);
    print_message("actlex: ", message);
    if (error_is(error, ERROR_USAGE))
        return EXIT_USAGE;
    return error_is(error, ERROR_CANCELLED) ? EXIT_INTERRUPTED : EXIT_FAILURE;
}

static void print_tables(const Invocation *invocation, const Result *result, Job *job)
{
    const Table *table = result_table(result, 0);
    bool terminal = isatty(STDOUT_FILENO);
    /* An empty table is left out where a note explains it. */
    bool worth_printing =
        table && (table->row_count > 0 || result->notes->len + result->problems->len == 0);
    if (table && invocation_value(invocation, "json")) {
        json_write_table(table, stdout, terminal, job);
    } else if (table && invocation_value(invocation, "csv")) {
        csv_write_table(table, stdout, terminal, job);
    } else if (result->text || worth_printing) {
        TerminalCaps caps = terminal ? terminal_caps() : (TerminalCaps){0};
        caps.colour = caps.colour && is_ansi_terminal(STDOUT_FILENO);
        text_output_print(result, stdout,
                          result->text && !terminal ? PIPED_TEXT_WIDTH
                                                    : terminal_width(STDOUT_FILENO),
                          caps, job);
    }
}

/* A screen scrolls to the highlighted rows; a printout has only those rows. */
static Result *highlighted_rows_only(const Result *result)
{
    Result *part = result_new();
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(size_t));
    for (size_t row = result->highlight_row; row < result->highlight_row + result->highlight_count;
         row++)
        g_array_append_val(rows, row);
    g_ptr_array_add(part->tables, table_copy(result_table(result, 0), rows));
    return part;
}

static void hide_progress(Console *console, bool hidden)
{
    g_mutex_lock(&console->mutex);
    clear_progress(console);
    console->progress_hidden = hidden;
    g_mutex_unlock(&console->mutex);
}

/* A pipe may lead to a pager or to the terminal too. */
static bool output_may_reach_terminal(void)
{
    struct stat output;
    return isatty(STDOUT_FILENO) || fstat(STDOUT_FILENO, &output) != 0 || S_ISFIFO(output.st_mode);
}

bool console_print_result(const Invocation *invocation, const Result *result, void *data,
                          GError **error)
{
    Console *console = data;
    print_partial_notes(console, console->job);
    g_autoptr(Result) part = result->highlight_count ? highlighted_rows_only(result) : NULL;
    const Table *table = result_table(part ? part : result, 0);
    /* Ctrl-C ends only a long listing. A short one may say what a command has done before it. */
    bool is_long = table && table->row_count > MANY_ROWS && !invocation_mutates(invocation);
    g_autoptr(Job) unwatched = job_new();
    Job *job = is_long ? console->job : unwatched;
    hide_progress(console, !is_long || output_may_reach_terminal());
    job_begin_stage(job, table ? table->row_count : 0, "printing");
    print_tables(invocation, part ? part : result, job);
    int problem = fflush(stdout) != 0 || ferror(stdout) ? errno : 0;
    hide_progress(console, true);
    for (size_t i = 0; i < result->notes->len; i++)
        print_message("", result->notes->pdata[i]);
    for (size_t i = 0; i < result->problems->len; i++)
        print_message("actlex: ", result->problems->pdata[i]);
    job_rename_stage(console->job, "");
    hide_progress(console, false);
    if (problem != 0)
        return fail(error, "cannot write the output: %s", g_strerror(problem));
    return job_check(job, error);
}

/* Whether the user answers yes. Ctrl-C and the end of the input mean no. */
static bool confirm(const char *question)
{
    g_autofree char *printable = text_printable(question, true);
    (void)fprintf(stderr, "%s [y/N] ", printable);
    struct pollfd events[] = {{STDIN_FILENO, POLLIN, 0}, {sigint_fd_open(), POLLIN, 0}};
    while (poll(events, 2, -1) < 0 && errno == EINTR)
        continue;
    char answer[256] = "";
    if (events[1].revents)
        (void)!read(events[1].fd, &(struct signalfd_siginfo){0}, sizeof(struct signalfd_siginfo));
    else
        (void)!read(STDIN_FILENO, answer, sizeof answer - 1);
    close(events[1].fd);
    if (!strchr(answer, '\n'))
        (void)fputc('\n', stderr);
    return word_in_list(g_strstrip(answer), "y Y yes Yes YES");
}

int console_run(Console *console, Interpreter *interpreter, Invocation *invocation)
{
    g_autoptr(Job) job = job_new();
    JobWatcher watch = {console, job, eventfd(0, EFD_CLOEXEC)};
    /* The REPL handles Ctrl-C itself, and each command that it runs gets its own watcher. */
    GThread *watcher =
        invocation->command->interactive ? NULL : g_thread_new("watcher", watch_job, &watch);
    Job *outer = console->job;
    console->job = job;
    g_autoptr(GError) error = NULL;
    g_autoptr(Result) result = interpreter_run(interpreter, invocation, job, &error);
    bool printed = result && console_print_result(invocation, result, console, &error);
    console->job = outer;
    eventfd_write(watch.finished, 1);
    if (watcher)
        g_thread_join(watcher);
    close(watch.finished);
    clear_progress(console);
    if (error_is(error, ERROR_UNCONFIRMED)) {
        if (!confirm(error->message)) {
            print_message("", "nothing was changed");
            return EXIT_FAILURE;
        }
        invocation_confirm(invocation);
        return console_run(console, interpreter, invocation);
    }
    if (!printed)
        return console_print_error(error);
    if (result->problems->len > 0)
        return EXIT_FAILURE;
    interpreter_add_history(interpreter, invocation);
    return EXIT_SUCCESS;
}

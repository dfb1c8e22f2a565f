#include "tui/event_loop.h"

#include "tui/bindings.h"
#include "tui/chrome.h"
#include "tui/prompt_actions.h"

#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* A partial result wakes nobody, so a command's first moments are watched more closely. */
enum { EARLY_TICK_MS = 10, BUSY_TICK_MS = 100, IDLE_TICK_MS = 500 };

/* How long a paint waits for a command, so that a screen does not flash empty before it fills. */
#define WAIT_AFTER_KEY_S 0.005
#define WAIT_AT_START_S 0.08
/* A long list is filtered and sorted between keys, in slices of this length. */
#define SORT_SLICE_S 0.002

static int draw(Workbench *workbench, Canvas *canvas)
{
    canvas->height = 0;
    return chrome_draw(workbench, canvas, terminal_area(workbench->terminal).height);
}

/* Paints a frame, after waiting up to `max_wait_s` for the screen's command and its preview. */
static void paint(Workbench *workbench, double max_wait_s)
{
    g_autoptr(Canvas) canvas = canvas_new(terminal_area(workbench->terminal).width);
    double deadline = clock_seconds() + max_wait_s;
    /* Drawing places the panes, which decides whether a preview is wanted. */
    int cursor = draw(workbench, canvas);
    for (workbench_tick(workbench);
         workbench_screen(workbench)->loading || workbench_screen(workbench)->previewing;
         workbench_tick(workbench)) {
        int wait = (int)((deadline - clock_seconds()) * 1000);
        if (wait <= 0 || poll(&(struct pollfd){workbench->wake_fd, POLLIN, 0}, 1, wait) <= 0)
            break;
        if (workbench_collect_results(workbench))
            cursor = draw(workbench, canvas);
        prompt_actions_update(workbench);
    }
    terminal_paint(workbench->terminal, canvas, cursor);
}

/* Waits briefly for the screen to fill, since keys that were typed ahead are meant for it. */
static void await_screen(Workbench *workbench)
{
    const Worker *worker = workbench_screen(workbench)->loading;
    double deadline = worker && !workbench->prompt ? worker->started + WAIT_AT_START_S : 0;
    while (workbench_screen(workbench)->loading && clock_seconds() < deadline) {
        poll(&(struct pollfd){workbench->wake_fd, POLLIN, 0}, 1, 1);
        workbench_collect_results(workbench);
    }
    Pane *sorting = screen_sorting_pane(workbench_screen(workbench));
    if (sorting && !workbench->prompt)
        pane_continue_sort(sorting, WAIT_AT_START_S);
}

/* Sorts a long list for one more slice of time. Returns whether the sort has just finished. */
static bool continue_sort(const Workbench *workbench)
{
    Pane *pane = screen_sorting_pane(workbench_screen(workbench));
    if (pane)
        pane_continue_sort(pane, SORT_SLICE_S);
    return pane && !pane->sorter;
}

static void handle_keys(Workbench *workbench)
{
    KeyEvent event;
    for (bool first = true; !workbench->quitting && terminal_read(workbench->terminal, &event);
         first = false) {
        if (!first)
            await_screen(workbench);
        bindings_handle_key(workbench, event);
    }
}

static void handle_signal(Workbench *workbench, int signals)
{
    struct signalfd_siginfo signal;
    if (read(signals, &signal, sizeof signal) != sizeof signal)
        return;
    if (signal.ssi_signo == SIGWINCH)
        terminal_resize(workbench->terminal);
    else if (signal.ssi_signo == SIGINT)
        bindings_handle_key(workbench, (KeyEvent){.key = CTRL_KEY('c')});
    else
        workbench->quitting = true;
}

static void loop(Workbench *workbench, int signals)
{
    paint(workbench, WAIT_AT_START_S);
    while (!workbench->quitting) {
        bool sorting = screen_sorting_pane(workbench_screen(workbench)) != NULL;
        bool busy = !sorting && workbench_awaited_worker(workbench) != NULL;
        struct pollfd events[] = {
            {STDIN_FILENO, POLLIN, 0}, {signals, POLLIN, 0}, {workbench->wake_fd, POLLIN, 0}};
        int tick_ms = busy ? BUSY_TICK_MS : IDLE_TICK_MS;
        if (busy &&
            clock_seconds() < workbench_awaited_worker(workbench)->started + 2 * WAIT_AT_START_S)
            tick_ms = EARLY_TICK_MS;
        poll(events, G_N_ELEMENTS(events), sorting ? 0 : tick_ms);
        workbench->quitting = (events[0].revents & (POLLHUP | POLLERR | POLLNVAL)) != 0;
        bool changed = workbench_collect_results(workbench);
        if (events[1].revents)
            handle_signal(workbench, signals);
        if (events[0].revents)
            handle_keys(workbench);
        else
            changed |= continue_sort(workbench);
        prompt_actions_update(workbench);
        if (!workbench->quitting && (changed || busy || events[0].revents || events[1].revents))
            paint(workbench, events[0].revents ? WAIT_AFTER_KEY_S : 0);
        else if (!workbench->quitting)
            workbench_tick(workbench);
    }
}

bool workbench_run(Interpreter *interpreter, const ViewTable *views, GError **error)
{
    sigset_t taken;
    sigemptyset(&taken);
    static const int numbers[] = {SIGWINCH, SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaddset(&taken, numbers[i]);
    pthread_sigmask(SIG_BLOCK, &taken, NULL);
    prompt_init_readline();
    g_autoptr(Terminal) terminal = terminal_open(error);
    if (!terminal)
        return false;
    int signals = signalfd(-1, &taken, SFD_CLOEXEC);
    Workbench workbench;
    workbench_init(&workbench, interpreter, views, terminal);
    loop(&workbench, signals);
    workbench_clear(&workbench);
    close(signals);
    return true;
}

/* The event loop. It waits for a key, a signal or the end of a task, and then paints once. */
#include "shell/workbench.h"

#include "shell/bindings.h"
#include "shell/chrome.h"
#include "shell/questions.h"

#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { BUSY_TICK_MS = 100, IDLE_TICK_MS = 500 };

/* Quick work is waited for, so that a screen does not flash empty before it fills. */
#define WAIT_AFTER_KEY_S 0.005
#define WAIT_AT_START_S 0.08
/* A long list is filtered and sorted between keys, for so long at a time. */
#define ARRANGING_S 0.002

static int draw(Desk *desk, Canvas *canvas)
{
    canvas->height = 0;
    return chrome_draw(desk, canvas, terminal_area(desk->terminal).height);
}

static void paint(Desk *desk, double patience)
{
    g_autoptr(Canvas) canvas = canvas_new(terminal_area(desk->terminal).width);
    double deadline = clock_seconds() + patience;
    /* Drawing places the panes, which decides whether a preview is wanted. */
    int cursor = draw(desk, canvas);
    for (desk_tend(desk); desk_screen(desk)->loading || desk_screen(desk)->previewing;
         desk_tend(desk)) {
        int wait = (int)((deadline - clock_seconds()) * 1000);
        if (wait <= 0 || poll(&(struct pollfd){desk->wake, POLLIN, 0}, 1, wait) <= 0)
            break;
        if (desk_collect(desk))
            cursor = draw(desk, canvas);
        questions_settle(desk);
    }
    terminal_paint(desk->terminal, canvas, cursor);
}

/* Keys typed ahead are meant for the screen that is about to appear. */
static void await_screen(Desk *desk)
{
    const Task *task = desk_screen(desk)->loading;
    double deadline = task && !desk->prompt ? task->started + WAIT_AT_START_S : 0;
    while (desk_screen(desk)->loading && clock_seconds() < deadline) {
        poll(&(struct pollfd){desk->wake, POLLIN, 0}, 1, 1);
        desk_collect(desk);
    }
    Pane *arranging = screen_arranging(desk_screen(desk));
    if (arranging && !desk->prompt)
        pane_arrange_more(arranging, WAIT_AT_START_S);
}

/* Returns whether that finished it. */
static bool arrange_more(const Desk *desk)
{
    Pane *pane = screen_arranging(desk_screen(desk));
    if (pane)
        pane_arrange_more(pane, ARRANGING_S);
    return pane && !pane->arranger;
}

static void take_keys(Desk *desk)
{
    Press press;
    for (bool first = true; !desk->quitting && terminal_read(desk->terminal, &press);
         first = false) {
        if (!first)
            await_screen(desk);
        bindings_press(desk, press);
    }
}

static void take_signal(Desk *desk, int signals)
{
    struct signalfd_siginfo signal;
    if (read(signals, &signal, sizeof signal) != sizeof signal)
        return;
    if (signal.ssi_signo == SIGWINCH)
        terminal_refit(desk->terminal);
    else if (signal.ssi_signo == SIGINT)
        bindings_press(desk, (Press){.key = CONTROL('c')});
    else
        desk->quitting = true;
}

static void loop(Desk *desk, int signals)
{
    paint(desk, WAIT_AT_START_S);
    while (!desk->quitting) {
        bool arranging = screen_arranging(desk_screen(desk)) != NULL;
        bool busy = !arranging && desk_busy(desk) != NULL;
        struct pollfd events[] = {
            {STDIN_FILENO, POLLIN, 0}, {signals, POLLIN, 0}, {desk->wake, POLLIN, 0}};
        poll(events, G_N_ELEMENTS(events), arranging ? 0 : busy ? BUSY_TICK_MS : IDLE_TICK_MS);
        desk->quitting = (events[0].revents & (POLLHUP | POLLERR | POLLNVAL)) != 0;
        bool changed = desk_collect(desk);
        if (events[1].revents)
            take_signal(desk, signals);
        if (events[0].revents)
            take_keys(desk);
        else
            changed |= arrange_more(desk);
        questions_settle(desk);
        if (!desk->quitting && (changed || busy || events[0].revents || events[1].revents))
            paint(desk, events[0].revents ? WAIT_AFTER_KEY_S : 0);
        else if (!desk->quitting)
            desk_tend(desk);
    }
}

bool workbench_run(Sitting *sitting, GError **error)
{
    sigset_t taken;
    sigemptyset(&taken);
    static const int numbers[] = {SIGWINCH, SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaddset(&taken, numbers[i]);
    pthread_sigmask(SIG_BLOCK, &taken, NULL);
    prompt_prepare();
    g_autoptr(Terminal) terminal = terminal_open(error);
    if (!terminal)
        return false;
    int signals = signalfd(-1, &taken, SFD_CLOEXEC);
    Desk desk;
    desk_init(&desk, sitting, terminal);
    loop(&desk, signals);
    desk_clear(&desk);
    close(signals);
    return true;
}

#include "tests/screens/display.h"

#include "tests/support/transcript.h"

#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vterm.h>

enum { PATIENCE_S = 40, QUIET_MS = 15 };

struct Display {
    VTerm *terminal;
    int master;
    pid_t child;
    bool ended;
    GString *bytes;
};

Display *display_start(const char *command, int width, int height)
{
    Display *display = g_new0(Display, 1);
    display->bytes = g_string_new(NULL);
    display->terminal = vterm_new(height, width);
    vterm_set_utf8(display->terminal, true);
    vterm_screen_enable_altscreen(vterm_obtain_screen(display->terminal), true);
    vterm_screen_reset(vterm_obtain_screen(display->terminal), true);
    const char *line = format("exec env TERM=xterm %s", command);
    display->child = forkpty(
        &display->master, NULL, NULL,
        &(struct winsize){.ws_row = (unsigned short)height, .ws_col = (unsigned short)width});
    if (display->child == 0) {
        /* A shell's background job ignores some. */
        for (int number = 1; number < SIGSYS; number++)
            (void)signal(number, SIG_DFL);
        execl("/bin/sh", "sh", "-c", line, NULL);
        _exit(127);
    }
    return display;
}

Display *display_demo(int width, int height)
{
    Display *display = display_start("actlex demo", width, height);
    see(display, "▶p1-write");
    return display;
}

/* Takes output until it pauses, so that a paint is never seen half done. */
static void pump(Display *display)
{
    char buffer[4096];
    while (!display->ended && poll(&(struct pollfd){display->master, POLLIN, 0}, 1, QUIET_MS) > 0) {
        ssize_t count = read(display->master, buffer, sizeof buffer);
        display->ended = count <= 0;
        g_string_append_len(display->bytes, buffer, MAX(count, 0));
        vterm_input_write(display->terminal, buffer, (size_t)MAX(count, 0));
    }
}

static char *screen_text(const Display *display)
{
    int height = 0;
    int width = 0;
    vterm_get_size(display->terminal, &height, &width);
    GString *text = g_string_new(NULL);
    for (int y = 0; y < height; y++) {
        VTermScreenCell cell = {.width = 1};
        for (int x = 0; x < width; x += cell.width) {
            vterm_screen_get_cell(vterm_obtain_screen(display->terminal), (VTermPos){y, x}, &cell);
            g_string_append_unichar(text, cell.chars[0] ? cell.chars[0] : ' ');
        }
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, false);
}

static bool may_wait(const Display *display, int64_t since)
{
    return !display->ended && !g_test_failed() &&
           g_get_monotonic_time() - since < (int64_t)PATIENCE_S * G_USEC_PER_SEC;
}

const char *display_await(const char *file, int line, Display *display, const char *text,
                          bool wanted)
{
    for (int64_t since = g_get_monotonic_time();;) {
        pump(display);
        g_autofree char *screen = screen_text(display);
        if ((strstr(screen, text) != NULL) == wanted || !may_wait(display, since)) {
            if (!g_test_failed())
                check_text(file, line, screen, text, wanted);
            return kept(g_steal_pointer(&screen));
        }
    }
}

void see_screen(Display *display, const char *path)
{
    if (!recording()) {
        see(display, file_text(path));
        return;
    }
    for (size_t shown = SIZE_MAX; shown != display->bytes->len; pump(display)) {
        shown = display->bytes->len;
        g_usleep((gulong)2 * G_USEC_PER_SEC); /* a running command paints its progress more often */
    }
    put_file(path, kept(screen_text(display)));
}

void see_cursor_at(Display *display, int column)
{
    VTermPos cursor;
    int64_t since = g_get_monotonic_time();
    do {
        pump(display);
        vterm_state_get_cursorpos(vterm_obtain_state(display->terminal), &cursor);
    } while (cursor.col != column && may_wait(display, since));
    g_assert_cmpint(cursor.col, ==, column);
}

void press(Display *display, const char *keys)
{
    g_assert_cmpint(write(display->master, keys, strlen(keys)), ==, (ssize_t)strlen(keys));
}

void display_resize(Display *display, int width, int height)
{
    pump(display);
    vterm_set_size(display->terminal, height, width);
    ioctl(display->master, TIOCSWINSZ,
          &(struct winsize){.ws_row = (unsigned short)height, .ws_col = (unsigned short)width});
}

const char *display_bytes(const Display *display)
{
    return display->bytes->str;
}

void display_finish(Display *display, const char *keys)
{
    press(display, keys);
    for (int64_t since = g_get_monotonic_time(); may_wait(display, since);)
        pump(display);
    if (!display->ended)
        kill(display->child, SIGKILL);
    int status = -1;
    waitpid(display->child, &status, 0);
    if (status != 0 && !g_test_failed())
        g_test_fail_printf("status %d:\n%s", status,
                           display->bytes->str + display->bytes->len -
                               MIN(display->bytes->len, 3000));
    assert_lacks(display->bytes->str, "GLib");
    close(display->master);
    vterm_free(display->terminal);
    g_string_free(display->bytes, true);
    g_free(display);
}

#include "shell/terminal.h"

#include "shell/console.h"
#include "shell/rescue.h"

#include <curses.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    ESCAPE_DELAY_MS = 25,
    KEY_PASTE_BEGIN = KEY_MAX + 1000,
    KEY_PASTE_END,
    KEY_WORD_LEFT,
    KEY_WORD_RIGHT
};

struct Terminal {
    SCREEN *screen;
    Look look;
    bool pasting;
    bool cursor_shown;
};

/* What endwin() and bracket_pastes() would write. */
static void arm_rescue(void)
{
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    g_autoptr(GString) undoing = g_string_new("\033[?1006l\033[?1000l" END_BRACKETED_PASTE);
    for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++) {
        const char *text = tigetstr(capabilities[i]);
        if (text && !strstr(text, "$<")) /* a delay is for curses to read */
            g_string_append(undoing, text);
    }
    reset_shell_mode();
    rescue_arm(undoing->str);
    reset_prog_mode();
}

static void bracket_pastes(bool wanted)
{
    (void)fputs(wanted ? "\033[?2004h" : END_BRACKETED_PASTE, stdout);
    (void)fflush(stdout);
}

/* What terminals send whether or not terminfo says so. */
static void define_keys(void)
{
    static const struct {
        const char *sequence;
        int key;
    } keys[] = {
        {"\033[200~", KEY_PASTE_BEGIN},
        {"\033[201~", KEY_PASTE_END},
        {"\033[1;5D", KEY_WORD_LEFT},
        {"\033[1;5C", KEY_WORD_RIGHT},
        {"\033[A", KEY_UP},
        {"\033[B", KEY_DOWN},
        {"\033[C", KEY_RIGHT},
        {"\033[D", KEY_LEFT},
        {"\033[H", KEY_HOME},
        {"\033[F", KEY_END},
        {"\033[1~", KEY_HOME},
        {"\033[4~", KEY_END},
        {"\033OM", KEY_ENTER},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        define_key(keys[i].sequence, keys[i].key);
    for (int key = '*'; key <= '9'; key++) /* the keypad, in application mode */
        define_key((char[]){'\033', 'O', (char)(key + 'p' - '0'), '\0'}, key);
}

Terminal *terminal_open(GError **error)
{
    use_tioctl(true);
    SCREEN *screen = newterm(NULL, stdout, stdin);
    if (!screen || !tigetstr("cup")) {
        if (screen)
            endwin();
        fail(error,
             "the workbench cannot draw on a terminal of type \"%s\"\n  set TERM, or use `actlex "
             "repl`",
             g_getenv("TERM") ? g_getenv("TERM") : "");
        return NULL;
    }
    Terminal *terminal = g_new(Terminal, 1);
    *terminal = (Terminal){.screen = screen, .look = terminal_look()};
    arm_rescue();
    raw();
    noecho();
    nonl();
    curs_set(0);
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(ESCAPE_DELAY_MS);
    define_keys();
    mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    mouseinterval(0);
    terminal->look.colour =
        terminal->look.colour && has_colors() && start_color() == OK && use_default_colors() == OK;
    for (short colour = 1; terminal->look.colour && colour <= COLOR_CYAN; colour++)
        init_pair(colour, colour, -1);
    bracket_pastes(true);
    return terminal;
}

void terminal_close(Terminal *terminal)
{
    bracket_pastes(false);
    endwin();
    rescue_disarm();
    delscreen(terminal->screen);
    g_free(terminal);
}

void terminal_refit(Terminal *terminal G_GNUC_UNUSED)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0)
        resize_term(size.ws_row, size.ws_col);
    clearok(curscr, true);
}

Rect terminal_area(const Terminal *terminal G_GNUC_UNUSED)
{
    return (Rect){0, 0, getmaxx(stdscr), getmaxy(stdscr)};
}

void terminal_suspend(Terminal *terminal)
{
    bracket_pastes(false);
    kill(0, SIGTSTP); /* curses puts the terminal back, stops, and takes it again */
    bracket_pastes(true);
    terminal_refit(terminal);
}

static Press read_mouse(void)
{
    MEVENT event;
    if (getmouse(&event) != OK)
        return (Press){.key = PRESS_OTHER};
    int key = event.bstate & BUTTON1_PRESSED   ? PRESS_CLICK
              : event.bstate & BUTTON4_PRESSED ? PRESS_WHEEL_UP
              : event.bstate & BUTTON5_PRESSED ? PRESS_WHEEL_DOWN
                                               : PRESS_OTHER;
    return (Press){.key = key, .x = event.x, .y = event.y};
}

static int translate(int key)
{
    static const int keys[][2] = {
        {KEY_UP, PRESS_UP},
        {KEY_DOWN, PRESS_DOWN},
        {KEY_LEFT, PRESS_LEFT},
        {KEY_RIGHT, PRESS_RIGHT},
        {KEY_WORD_LEFT, PRESS_WORD_LEFT},
        {KEY_WORD_RIGHT, PRESS_WORD_RIGHT},
        {KEY_HOME, PRESS_HOME},
        {KEY_END, PRESS_END},
        {KEY_PPAGE, PRESS_PAGE_UP},
        {KEY_NPAGE, PRESS_PAGE_DOWN},
        {KEY_DC, PRESS_DELETE},
        {KEY_BTAB, PRESS_BACK_TAB},
        {KEY_ENTER, PRESS_ENTER},
        {'\n', PRESS_ENTER},
        {KEY_BACKSPACE, PRESS_BACKSPACE},
        {'\b', PRESS_BACKSPACE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (keys[i][0] == key)
            return keys[i][1];
    return key > UCHAR_MAX ? PRESS_OTHER : key;
}

/* Esc is itself, unless what follows at once makes an editing key or an unknown sequence of it. */
static Press read_after_escape(void)
{
    int next = getch();
    if (next == '[') {
        do
            next = getch();
        while (next >= ' ' && next < '@');
        return (Press){.key = PRESS_OTHER};
    }
    if (next == 'b' || next == 'f' || next == 'd' ||
        (next != ERR && translate(next) == PRESS_BACKSPACE))
        return (Press){.key = translate(next), .alt = true};
    if (next != ERR)
        ungetch(next);
    return (Press){.key = PRESS_ESCAPE};
}

bool terminal_read(Terminal *terminal, Press *press)
{
    int key = getch();
    if (key == ERR)
        return false;
    if (key == KEY_PASTE_BEGIN || key == KEY_PASTE_END)
        terminal->pasting = key == KEY_PASTE_BEGIN;
    *press = key == KEY_MOUSE      ? read_mouse()
             : key == PRESS_ESCAPE ? read_after_escape()
                                   : (Press){.key = translate(key)};
    press->pasted = terminal->pasting;
    return true;
}

void terminal_paint(Terminal *terminal, const Canvas *canvas, int cursor)
{
    erase();
    for (int y = 0; y < canvas->height; y++) {
        for (int x = 0; x < canvas->width; x++) {
            const Cell *cell = &canvas->cells[y * canvas->width + x];
            const char *text = cell_text(cell, terminal->look);
            if (!*text || (!cell->selected && g_str_equal(text, " ")))
                continue;
            attr_t manner = cell->selected             ? A_REVERSE
                            : cell->style == STYLE_DIM ? A_DIM
                                                       : A_NORMAL;
            manner |= style_is_bold(cell->style) ? A_BOLD : A_NORMAL;
            manner |= cell->style == STYLE_MARK && (cell->selected || !terminal->look.colour)
                          ? A_UNDERLINE
                          : A_NORMAL;
            /* A bar in reverse would be a hole, so it keeps its own colour. */
            bool block = g_utf8_get_char(cell->text) >= u'█' && g_utf8_get_char(cell->text) <= u'▒';
            bool coloured = terminal->look.colour && (!cell->selected || block);
            (void)attr_set(block ? manner & ~A_REVERSE : manner,
                           (short)(coloured ? style_colour(cell->style) : 0), NULL);
            mvaddstr(y, x, text);
        }
    }
    if (terminal->cursor_shown != (cursor >= 0))
        curs_set(cursor >= 0);
    terminal->cursor_shown = cursor >= 0;
    move(getmaxy(stdscr) - 1, MAX(cursor, 0));
    refresh();
}

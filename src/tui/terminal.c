#include "tui/terminal.h"

#include "cli/console.h"
#include "cli/terminal_restore.h"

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
    TerminalCaps caps;
    bool pasting;
    bool cursor_shown;
};

/* Arranges for a fatal signal to write what endwin() and bracket_pastes(false) would have
 * written. */
static void install_restore(void)
{
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    g_autoptr(GString) reset_sequence = g_string_new("\033[?1006l\033[?1000l" END_BRACKETED_PASTE);
    for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++) {
        const char *text = tigetstr(capabilities[i]);
        if (text && !strstr(text, "$<")) /* only curses can interpret a delay */
            g_string_append(reset_sequence, text);
    }
    reset_shell_mode();
    terminal_restore_install(reset_sequence->str);
    reset_prog_mode();
}

static void bracket_pastes(bool wanted)
{
    (void)fputs(wanted ? "\033[?2004h" : END_BRACKETED_PASTE, stdout);
    (void)fflush(stdout);
}

/* Teaches curses the sequences that terminals send whether or not terminfo lists them. */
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
    *terminal = (Terminal){.screen = screen, .caps = terminal_caps()};
    install_restore();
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
    terminal->caps.colour =
        terminal->caps.colour && has_colors() && start_color() == OK && use_default_colors() == OK;
    for (short colour = 1; terminal->caps.colour && colour <= COLOR_CYAN; colour++)
        init_pair(colour, colour, -1);
    bracket_pastes(true);
    return terminal;
}

void terminal_close(Terminal *terminal)
{
    bracket_pastes(false);
    endwin();
    terminal_restore_uninstall();
    delscreen(terminal->screen);
    g_free(terminal);
}

void terminal_resize(Terminal *terminal G_GNUC_UNUSED)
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
    terminal_resize(terminal);
}

static KeyEvent read_mouse(void)
{
    MEVENT event;
    if (getmouse(&event) != OK)
        return (KeyEvent){.key = INPUT_OTHER};
    int key = INPUT_OTHER;
    if (event.bstate & BUTTON1_PRESSED)
        key = INPUT_CLICK;
    else if (event.bstate & BUTTON4_PRESSED)
        key = INPUT_WHEEL_UP;
    else if (event.bstate & BUTTON5_PRESSED)
        key = INPUT_WHEEL_DOWN;
    return (KeyEvent){.key = key, .x = event.x, .y = event.y};
}

static int translate(int key)
{
    static const int keys[][2] = {
        {KEY_UP, INPUT_UP},
        {KEY_DOWN, INPUT_DOWN},
        {KEY_LEFT, INPUT_LEFT},
        {KEY_RIGHT, INPUT_RIGHT},
        {KEY_WORD_LEFT, INPUT_WORD_LEFT},
        {KEY_WORD_RIGHT, INPUT_WORD_RIGHT},
        {KEY_HOME, INPUT_HOME},
        {KEY_END, INPUT_END},
        {KEY_PPAGE, INPUT_PAGE_UP},
        {KEY_NPAGE, INPUT_PAGE_DOWN},
        {KEY_DC, INPUT_DELETE},
        {KEY_BTAB, INPUT_BACK_TAB},
        {KEY_ENTER, INPUT_ENTER},
        {'\n', INPUT_ENTER},
        {KEY_BACKSPACE, INPUT_BACKSPACE},
        {'\b', INPUT_BACKSPACE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (keys[i][0] == key)
            return keys[i][1];
    return key > UCHAR_MAX ? INPUT_OTHER : key;
}

/* An Esc is the Esc key, unless bytes follow at once that make an Alt key or an unknown
 * sequence. */
static KeyEvent read_after_escape(void)
{
    int next = getch();
    if (next == '[') {
        do
            next = getch();
        while (next >= ' ' && next < '@');
        return (KeyEvent){.key = INPUT_OTHER};
    }
    if (next == 'b' || next == 'f' || next == 'd' ||
        (next != ERR && translate(next) == INPUT_BACKSPACE))
        return (KeyEvent){.key = translate(next), .alt = true};
    if (next != ERR)
        ungetch(next);
    return (KeyEvent){.key = INPUT_ESCAPE};
}

bool terminal_read(Terminal *terminal, KeyEvent *event)
{
    int key = getch();
    if (key == ERR)
        return false;
    if (key == KEY_PASTE_BEGIN || key == KEY_PASTE_END)
        terminal->pasting = key == KEY_PASTE_BEGIN;
    if (key == KEY_MOUSE)
        *event = read_mouse();
    else if (key == INPUT_ESCAPE)
        *event = read_after_escape();
    else
        *event = (KeyEvent){.key = translate(key)};
    event->pasted = terminal->pasting;
    return true;
}

static void set_attributes(const CanvasCell *cell, TerminalCaps caps)
{
    /* A bar in reverse video would be a hole, so a selected block keeps its own colour. */
    gunichar character = g_utf8_get_char(cell->text);
    bool reversed = cell->selected && !(character >= u'█' && character <= u'▒');
    bool filled = cell->filled && caps.colour;
    attr_t attributes = reversed || filled ? A_REVERSE : A_NORMAL;
    if (cell->style == STYLE_DIM && !cell->selected)
        attributes |= A_DIM;
    if (style_is_bold(cell->style))
        attributes |= A_BOLD;
    if (cell->style == STYLE_MARK && (cell->selected || !caps.colour))
        attributes |= A_UNDERLINE;
    (void)attr_set(attributes,
                   (short)(filled || (caps.colour && !reversed) ? style_colour(cell->style) : 0),
                   NULL);
}

void terminal_paint(Terminal *terminal, const Canvas *canvas, int cursor)
{
    erase();
    for (int y = 0; y < canvas->height; y++) {
        for (int x = 0; x < canvas->width; x++) {
            const CanvasCell *cell = &canvas->cells[y * canvas->width + x];
            const char *text = cell_text(cell, terminal->caps);
            if (!*text || (!cell->selected && !cell->filled && g_str_equal(text, " ")))
                continue;
            set_attributes(cell, terminal->caps);
            mvaddstr(y, x, text);
        }
    }
    if (terminal->cursor_shown != (cursor >= 0))
        curs_set(cursor >= 0);
    terminal->cursor_shown = cursor >= 0;
    move(getmaxy(stdscr) - 1, MAX(cursor, 0));
    refresh();
}

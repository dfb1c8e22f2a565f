/* The whole terminal, through curses: keys come in and canvases go out. There is one at a time. */
#pragma once

#include "report/canvas.h"

/* A key is a byte, or one of these. */
enum {
    PRESS_TAB = '\t',
    PRESS_ENTER = '\r',
    PRESS_ESCAPE = 0x1b,
    PRESS_BACKSPACE = 0x7f,
    PRESS_UP = 0x100,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_WORD_LEFT,
    PRESS_WORD_RIGHT,
    PRESS_HOME,
    PRESS_END,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_DELETE,
    PRESS_BACK_TAB,
    PRESS_CLICK,
    PRESS_WHEEL_UP,
    PRESS_WHEEL_DOWN,
    PRESS_OTHER,
};

#define CONTROL(letter) ((letter)&0x1f)

typedef struct {
    int key;
    bool alt;    /* an Esc came just before it */
    bool pasted; /* so it is text, and no command */
    int x, y;    /* of the mouse */
} Press;

typedef struct Terminal Terminal;

Terminal *terminal_open(GError **error);
void terminal_close(Terminal *terminal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Terminal, terminal_close)

/* Asks the terminal for its size again, and repaints all of it next time. */
void terminal_refit(Terminal *terminal);
Rect terminal_area(const Terminal *terminal);
/* Gives the terminal back to the shell until the program is continued. */
void terminal_suspend(Terminal *terminal);

/* False if no key is waiting. */
bool terminal_read(Terminal *terminal, Press *press);
/* Shows the cursor in the last row at `cursor`, unless that is negative. */
void terminal_paint(Terminal *terminal, const Canvas *canvas, int cursor);

/* The whole terminal, through curses: keys come in and canvases go out. There is one at a time. */
#pragma once

#include "render/canvas.h"

/* A key is a byte, or one of these. */
enum {
    INPUT_TAB = '\t',
    INPUT_ENTER = '\r',
    INPUT_ESCAPE = 0x1b,
    INPUT_BACKSPACE = 0x7f,
    INPUT_UP = 0x100,
    INPUT_DOWN,
    INPUT_LEFT,
    INPUT_RIGHT,
    INPUT_WORD_LEFT,
    INPUT_WORD_RIGHT,
    INPUT_HOME,
    INPUT_END,
    INPUT_PAGE_UP,
    INPUT_PAGE_DOWN,
    INPUT_DELETE,
    INPUT_BACK_TAB,
    INPUT_CLICK,
    INPUT_WHEEL_UP,
    INPUT_WHEEL_DOWN,
    INPUT_OTHER,
};

#define CTRL_KEY(letter) ((letter)&0x1f)

typedef struct {
    int key;
    bool alt;    /* an Esc came just before it */
    bool pasted; /* so it is text, and no command */
    int x, y;    /* of the mouse */
} KeyEvent;

typedef struct Terminal Terminal;

Terminal *terminal_open(GError **error);
void terminal_close(Terminal *terminal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Terminal, terminal_close)

/* Asks the terminal for its size again, and repaints all of it next time. */
void terminal_resize(Terminal *terminal);
Rect terminal_area(const Terminal *terminal);
/* Gives the terminal back to the shell until the program is continued. */
void terminal_suspend(Terminal *terminal);

/* False if no key is waiting. */
bool terminal_read(Terminal *terminal, KeyEvent *event);
/* Shows the cursor in the last row at `cursor`, unless that is negative. */
void terminal_paint(Terminal *terminal, const Canvas *canvas, int cursor);

/* The terminal, through curses: key events come in and canvases go out. terminal.c is the only
 * file that uses curses. Only one Terminal can be open at a time. */
#pragma once

#include "render/canvas.h"

/* A key is a byte of input, or one of these. The mouse's events are the last. */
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
    bool alt;    /* an Esc came just before the key */
    bool pasted; /* part of a bracketed paste, and so never a command */
    int x, y;    /* of the mouse */
} KeyEvent;

typedef struct Terminal Terminal;

Terminal *terminal_open(GError **error);
void terminal_close(Terminal *terminal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Terminal, terminal_close)

/* Reads the terminal's size again, and makes the next paint a full one. */
void terminal_resize(Terminal *terminal);
Rect terminal_area(const Terminal *terminal);
/* Gives the terminal back to the shell until the program is continued. */
void terminal_suspend(Terminal *terminal);

/* Never blocks. Returns false if no key is waiting. */
bool terminal_read(Terminal *terminal, KeyEvent *event);
/* Shows the canvas, with the text cursor in column `cursor` of the last row unless that is
 * negative. */
void terminal_paint(Terminal *terminal, const Canvas *canvas, int cursor);

/* The program in a real pseudo-terminal, read through a terminal emulator. Waiting is for text to
 * appear, never for time to pass. */
#pragma once

#include "tests/support/test.h"

#define ENTER "\r"
#define ESCAPE "\033"
#define CTRL_C "\003"
#define DOWN "\033OB"
#define RIGHT "\033OC"
#define LEFT "\033OD"
#define UP "\033OA"

typedef struct Display Display;

/* Runs a shell command. */
Display *display_start(const char *command, int width, int height);
/* The workbench on the demo, once its first screen is up. */
Display *display_demo(int width, int height);
/* Sends the keys that end the program, expects it to succeed, and frees the display. */
void display_finish(Display *display, const char *keys);

void press(Display *display, const char *keys);
void display_resize(Display *display, int width, int height);
/* Waits until the text is on the screen, or is not. Returns the screen. */
const char *display_await(const char *file, int line, Display *display, const char *text,
                          bool wanted);
#define see(display, text) display_await(__FILE__, __LINE__, (display), (text), true)
#define see_gone(display, text) display_await(__FILE__, __LINE__, (display), (text), false)

/* Waits until the cursor is in this column. */
void see_cursor_at(Display *display, int column);
/* Every byte that the program has written. */
const char *display_bytes(const Display *display);

/* Waits until the whole screen is that in the file, which ACTLEX_RECORD=1 writes instead. */
void see_screen(Display *display, const char *path);

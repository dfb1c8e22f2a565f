/* A canvas: a grid of terminal cells. Tables and charts are drawn on one, whether they then go
 * to the workbench's screen or to standard output. Control characters in text are replaced as it
 * is drawn, so a log cannot send escape sequences to the terminal. The width is fixed, and
 * whatever falls outside it is dropped; the height grows as rows are drawn on. */
#pragma once

#include "util/text.h"

enum { SERIES_COLOURS = 6 };

typedef enum __attribute__((packed)) {
    STYLE_PLAIN,
    STYLE_DIM,
    STYLE_STRONG,
    STYLE_TITLE,
    STYLE_MARK, /* a search match, or other emphasis */
    STYLE_ALERT,
    STYLE_SERIES, /* the first of SERIES_COLOURS */
    STYLES = STYLE_SERIES + SERIES_COLOURS,
} CellStyle;

typedef struct {
    char text[13]; /* a character with its accents; empty for the right half of a wide one */
    CellStyle style;
    bool selected; /* shown in reverse */
    bool filled;   /* the style's colour is the background, where there is colour */
} CanvasCell;

typedef struct {
    int width, height;
    CanvasCell *cells; /* row after row */
    int row_capacity;  /* rows allocated */
} Canvas;

typedef struct {
    int x, y, width, height;
} Rect;

/* What a terminal can show. */
typedef struct {
    bool colour; /* and other attributes, such as bold */
    bool ascii;  /* the terminal cannot show UTF-8 */
} TerminalCaps;

/* The colour of a chart's series with this number. */
static inline CellStyle style_series(size_t number)
{
    return (CellStyle)(STYLE_SERIES + number % SERIES_COLOURS);
}

/* The style's ANSI colour, 1 to 6, or 0 for the terminal's own. */
short style_colour(CellStyle style);
bool style_is_bold(CellStyle style);

Canvas *canvas_new(int width);
void canvas_free(Canvas *canvas);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Canvas, canvas_free)

/* NULL outside the width, or above the top. The pointer lasts until the canvas grows. */
CanvasCell *canvas_cell(Canvas *canvas, int x, int y);
void canvas_put(Canvas *canvas, int x, int y, CellStyle style, gunichar character);
void canvas_fill(Canvas *canvas, Rect area, CellStyle style, gunichar character);
/* Marks `width` cells of a row as selected. */
void canvas_select(Canvas *canvas, int x, int y, int width);
/* Fills `area` with the part of `source` that starts at `left` and `top`. */
void canvas_copy(Canvas *canvas, Rect area, const Canvas *source, int left, int top);

/* Draws one line, cut with an ellipsis if it is wider than `width`. Returns the column after it. */
int canvas_text(Canvas *canvas, int x, int y, int width, CellStyle style, const char *text);
/* The same, but cut in the middle, since the names of groups often differ only at the end. */
int canvas_name(Canvas *canvas, int x, int y, int width, CellStyle style, const char *name);
void canvas_centre(Canvas *canvas, int x, int y, int width, CellStyle style, const char *text);

typedef struct {
    CellStyle style;
    bool marked; /* «these marks» become emphasis */
    bool wrap;   /* long text continues in the next rows; line feeds start a row */
} TextStyle;

/* As canvas_text(), with emphasis and wrapping. Returns the number of rows used. */
int canvas_write(Canvas *canvas, int x, int y, int width, TextStyle text_style, const char *text);

/* The cell's text, or an ASCII stand-in if the terminal needs one. */
const char *cell_text(const CanvasCell *cell, TerminalCaps caps);
/* Appends row `y` to `line`, with ANSI colours if `caps` allows, and a line feed. Trailing
 * blanks are left out. */
void canvas_append_row(const Canvas *canvas, int y, TerminalCaps caps, GString *line);

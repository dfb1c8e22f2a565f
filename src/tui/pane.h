/* One box of a screen: a table to move about in, or a whole result to read. It borrows what it
 * shows. Drawing costs only what is visible. */
#pragma once

#include "data/result.h"
#include "data/row_sorter.h"
#include "render/canvas.h"

typedef enum {
    PANE_LIST,
    PANE_MATRIX,
    PANE_VIOLINS,
    PANE_LINES,
    PANE_SCANPATH,
    PANE_DOCUMENT
} PaneKind;

typedef struct {
    PaneKind kind;
    const Table *table;     /* NULL for a document */
    const Result *document; /* may be NULL */
    const char *empty_text; /* what to say if there is nothing to show, or NULL */
    Rect box;               /* where it was last placed; of no width if it is off the screen */
    bool two_columns;       /* a document goes on to the right, as in a newspaper */

    char *filter;
    size_t sort; /* a column, or NO_COLUMN */
    bool reverse;
    GArray *rows; /* of size_t: a list's rows as last arranged, or NULL for all in their order */
    RowSorter *sorter; /* at work on the next `rows`, or NULL */
    bool reordered;    /* which are in another order */

    size_t cursor; /* a place in `rows`, a matrix's cell, a violin or a path's row */
    size_t top;    /* the first line in view */
    int left;      /* columns scrolled off */
    size_t highlight_first, highlight_count; /* rows of the table to mark */
    bool centre;                             /* bring the cursor to the middle when next drawn */

    GArray *violins; /* of ViolinPanel */
    Canvas *drawn;   /* the document, at the last width */
} Pane;

Pane *pane_new_table(const Table *table);
Pane *pane_new_document(const Result *document);
void pane_free(Pane *pane);

/* The height, frame included, at which it would need no scrolling. */
int pane_height(const Pane *pane, int width);
void pane_draw(Pane *pane, Canvas *canvas, bool focused);

/* Moves the cursor, or else scrolls, by lines and by steps sideways. */
void pane_move(Pane *pane, int64_t down, int right);
/* Lines in view. */
int pane_page(const Pane *pane);
/* Returns whether the click was on the row that had the cursor already. */
bool pane_click(Pane *pane, int x, int y);

#define NO_ROW SIZE_MAX
/* The table's row at the cursor, or NO_ROW. */
size_t pane_row(const Pane *pane);
/* A cell of that row, or null. */
Value pane_cell(const Pane *pane, const char *key);
/* The command of the row at the cursor, or NULL. */
const char *pane_link(const Pane *pane, ColumnUse use);
/* Lists only. A wrong filter changes nothing. A long list keeps its earlier rows until
 * pane_continue_sort() has finished the work. */
bool pane_set_sort_filter(Pane *pane, SortFilter sort_filter, GError **error);
/* Goes on with that for a while. */
void pane_continue_sort(Pane *pane, double seconds);
SortFilter pane_sort_filter(const Pane *pane);
/* Takes over the position and arrangement of the pane that it replaces. */
void pane_inherit_state(Pane *pane, const Pane *earlier);

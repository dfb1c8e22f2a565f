/* A pane: one box of a screen. It shows a table or its chart, with a cursor, or else a whole
 * result as text to scroll through. It borrows the table or result. The view sets `box` before
 * each pane_draw(), whose cost depends on the visible rows and not on the table's length. */
#pragma once

#include "data/result.h"
#include "data/row_sorter.h"
#include "render/plot_neighbours.h"
#include "render/strip_chart.h"

typedef enum {
    PANE_LIST,
    PANE_MATRIX,
    PANE_VIOLINS,
    PANE_NEIGHBOURS,
    PANE_LINES, /* or trajectories */
    PANE_POINTS,
    PANE_SCANPATH, /* or a heat map */
    PANE_DOCUMENT
} PaneKind;

typedef struct {
    PaneKind kind;
    const Table *table;     /* NULL for a document */
    const Result *document; /* what a PANE_DOCUMENT shows; may be NULL */
    const char *empty_text; /* what to say if there is nothing to show, or NULL */
    Rect box;               /* where it was last placed; of width 0 if off the screen */
    bool two_columns;       /* a document continues in a second column, as in a newspaper */

    char *filter; /* a regular expression, or NULL */
    size_t sort;  /* a column, or NO_COLUMN */
    bool reverse;
    GArray *rows;      /* of size_t: a list's rows, filtered and sorted; NULL for all in order */
    RowSorter *sorter; /* is computing the next `rows`, or NULL */
    bool reordered;    /* the next `rows` have another sort order */

    size_t cursor; /* a position in `rows`, a matrix's cell, a violin, a path's row, or an edge of
                      `side` */
    Side side;     /* of a step's neighbours */
    size_t top;    /* the first line in view */
    int left;      /* columns scrolled off */
    size_t highlight_first, highlight_count; /* rows of the table to mark */
    bool centre;                             /* bring the cursor to the middle when next drawn */

    GArray *violins; /* of ViolinPanel */
    Neighbours *neighbours;
    StripChart *strips; /* a list's, or NULL */
    int legend_rows;    /* that their legend took when last drawn */
    Canvas *drawn;      /* the document or the points, drawn at the last width */
} Pane;

Pane *pane_new_table(const Table *table);
Pane *pane_new_document(const Result *document);
void pane_free(Pane *pane);

/* The height, border included, at which the pane would need no scrolling. */
int pane_height(const Pane *pane, int width);
void pane_draw(Pane *pane, Canvas *canvas, bool focused);

/* Moves the cursor, or else scrolls, by lines and by steps sideways. */
void pane_move(Pane *pane, int64_t down, int right);
/* How many lines of content are in view. */
int pane_page(const Pane *pane);
/* Moves the cursor to a click, or sorts by the heading that was clicked. Returns whether the
 * click was on the row that had the cursor already. */
bool pane_click(Pane *pane, int x, int y);

#define NO_ROW SIZE_MAX
/* The table's row at the cursor, or NO_ROW. */
size_t pane_row(const Pane *pane);
/* The cell with this column key in the row at the cursor, or null. */
Value pane_cell(const Pane *pane, const char *key);
/* The command line for that use of the row at the cursor, or NULL. */
const char *pane_link(const Pane *pane, ColumnUse use);
/* Filters and sorts a PANE_LIST. Fails, changing nothing, if the filter is not a valid
 * expression. A long list keeps its earlier rows until pane_continue_sort() has finished the
 * work. */
bool pane_set_sort_filter(Pane *pane, SortFilter sort_filter, GError **error);
/* Continues an unfinished sort for at most this long. */
void pane_continue_sort(Pane *pane, double seconds);
SortFilter pane_sort_filter(const Pane *pane);
/* Puts the cursor on a side of a step's neighbours, if the pane has edges there. */
void pane_choose_side(Pane *pane, Side side);
/* Copies the cursor, filter and sort order from the pane that this one replaces. */
void pane_inherit_state(Pane *pane, const Pane *earlier);

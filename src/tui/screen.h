/* A screen: the result of one command, in panes that a view lays out (see view.h). A screen runs
 * nothing itself: the workbench starts the workers, and passes their results to screen_show()
 * and screen_show_preview(). Used only by the UI thread. */
#pragma once

#include "tui/pane.h"
#include "tui/worker.h"

typedef struct View View;
typedef struct ViewTable ViewTable;

/* What becomes of a screen whose command fails. */
typedef enum {
    ON_ERROR_SHOW,    /* the screen says why it is empty */
    ON_ERROR_GO_BACK, /* the screen closes, or keeps its earlier result; the status line says why */
} OnError;

typedef struct {
    const View *view;
    Invocation *invocation;
    Result *result;   /* NULL until the command has run, or if it failed */
    char *failure;    /* the message of that failure, or NULL */
    int64_t revision; /* of the sessions from which the result was computed */
    bool stale;       /* the workspace has changed since the command ran */
    bool frozen;      /* the command is never run again */
    bool claims_tab;  /* on success, the screen becomes its view's tab */
    bool zoomed;      /* the focused pane fills the screen */

    Table *notes;     /* a frozen screen's notes and problems, or NULL */
    GPtrArray *panes; /* of Pane: one for each table and one for `notes`, or one for text */
    Pane *preview;    /* shows the result of the PREVIEW_COLUMN of the row at the cursor */
    Pane *focus;      /* gets the keys */
    Pane *source;     /* the focus or, while the preview has that, the pane being previewed */
    Result *preview_result;
    char *preview_line; /* the command that made `preview_result`, or is making it */
    char *preview_failure;

    Result *partial;  /* the running command's result so far, drawn in place of the panes */
    bool owns_status; /* the status line may hold a note from the running command */

    /* The workers that are making `result` and `preview_result`, or NULL. The workbench owns
     * them. */
    Worker *loading, *previewing;
    OnError on_error;
} Screen;

/* Takes the invocation. */
Screen *screen_new(const View *view, Invocation *invocation);
void screen_free(Screen *screen);

/* Shows a result, which it refs, or else a failure. With `same_place` the panes keep their
 * cursors, filters and sort orders. */
void screen_show(Screen *screen, Result *result, const char *failure, bool same_place);
/* Shows a running command's partial result. NULL removes it. */
void screen_show_partial(Screen *screen, Result *partial);
void screen_show_preview(Screen *screen, Result *result, const char *failure);
/* The command line whose result should be in the preview now, or NULL. */
const char *screen_wanted_preview(const Screen *screen);

void screen_draw(Screen *screen, Canvas *canvas, Rect area);
void screen_focus(Screen *screen, Pane *pane);
void screen_focus_next(Screen *screen, bool backwards);
/* The pane on the screen at this point, or NULL. */
Pane *screen_pane_at(const Screen *screen, int x, int y);
/* A pane whose rows are still being filtered or sorted, or NULL. */
Pane *screen_sorting_pane(const Screen *screen);

/* The rest is for the views' layout functions. A pane is named by its index, and one that the
 * screen lacks is ignored. A pane that is not placed is not drawn. */
void screen_place(Screen *screen, size_t pane, Rect box);
/* The height at which the pane would need no scrolling; 0 if there is no such pane. */
int screen_pane_height(const Screen *screen, size_t pane, int width);
/* The first pane gets `percent` of the area, and the preview the rest. */
void screen_place_with_preview(Screen *screen, Rect area, int percent);
/* Places as many of the panes from `first` on as fit, down each of `columns` in turn. Earlier
 * panes are left out if the focused one would not be among them. */
void screen_flow(Screen *screen, size_t first, Rect area, int columns);

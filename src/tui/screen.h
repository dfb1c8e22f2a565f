/* A screen: one command's result in panes, which its view arranges. */
#pragma once

#include "tui/pane.h"
#include "tui/worker.h"

typedef struct View View;

/* What becomes of a screen whose command fails. */
typedef enum {
    ON_ERROR_SHOW,    /* the screen says why it is empty */
    ON_ERROR_GO_BACK, /* it goes away, or stays as it was, and the status line says why */
} OnError;

typedef struct {
    const View *view;
    Invocation *invocation;
    Result *result;   /* NULL until the command has run, or if it failed */
    char *failure;    /* or NULL */
    int64_t revision; /* of the sessions that the result rests on */
    bool stale;       /* the workspace has changed since */
    bool frozen;      /* its command is never run again */
    bool claims_tab;  /* once it has a result, its view's digit leads to it */
    bool zoomed;      /* the focus fills the screen */

    Table *notes;         /* the result's notes and problems, where they get a pane */
    GPtrArray *panes;     /* of Pane: one a table, then the notes; or one for text or a failure */
    Pane *preview;        /* of the row at the cursor */
    Pane *focus, *source; /* the second is the focus, or the pane that had it before the preview */
    Result *preview_result;
    char *preview_line; /* the command that `previewed` came from, or that is fetching it */
    char *preview_failure;

    Result *partial;  /* what the running command has to show so far, in place of all that */
    bool owns_status; /* the status line may hold something that it said meanwhile */

    /* The workbench owns these. */
    Worker *loading, *previewing;
    OnError on_error;
} Screen;

/* Takes the invocation. */
Screen *screen_new(Invocation *invocation);
void screen_free(Screen *screen);

/* Shows a result, or else a failure. With `same_place` the cursors stay where they were. */
void screen_show(Screen *screen, Result *result, const char *failure, bool same_place);
/* NULL takes it away. */
void screen_show_partial(Screen *screen, Result *partial);
void screen_show_preview(Screen *screen, Result *result, const char *failure);
/* The command whose result should be in the preview now, or NULL. */
const char *screen_wanted_preview(const Screen *screen);

void screen_draw(Screen *screen, Canvas *canvas, Rect area);
void screen_focus(Screen *screen, Pane *pane);
void screen_focus_next(Screen *screen, bool backwards);
/* The pane on the screen at this point, or NULL. */
Pane *screen_pane_at(const Screen *screen, int x, int y);
/* A pane whose rows are still being filtered or sorted, or NULL. */
Pane *screen_sorting_pane(const Screen *screen);

/* For views. A pane that the screen lacks is passed over. */
void screen_place(Screen *screen, size_t pane, Rect box);
int screen_pane_height(const Screen *screen, size_t pane, int width);
/* The first pane gets a share of the area, and the preview the rest. */
void screen_place_with_preview(Screen *screen, Rect area, int percent);
/* As many of the panes from `first` on as fit, down `columns`; the focus is always among them. */
void screen_flow(Screen *screen, size_t first, Rect area, int columns);

/* A view says how the results of some commands lie on a screen, and which keys they add. A new one
 * is a file in this folder and a line in view.c. Results that no view claims get table_view. */
#pragma once

#include "tui/box.h"
#include "tui/screen.h"

enum { TABS = 8 };

/* A key that steps an option through the values that the result offers, backwards if it is a
 * capital; or one that starts a command at the prompt. */
typedef struct {
    char key;
    const char *hint, *help; /* a word for the status line, and a phrase for the help screen */
    const char *option;
    const char *resets;    /* options that may not suit the next value, spaced */
    const char *runs;      /* a command to run at once; {} stands for the session in view */
    const char *prompt;    /* {} stands for the subject of the row at the cursor */
    bool global;           /* every screen has it, and this one shows it */
    bool inherits_options; /* that command takes the screen's options, where it has them */
    const char
        *argument_label; /* if set, the command is not shown, and its last word is asked for thus */
} ViewKey;

struct View {
    const char *name;
    size_t tab;              /* its digit, or 0 */
    const char *tab_command; /* the command that the digit runs */
    const char *commands;    /* those whose results it shows, spaced */
    const char *empty_text;  /* what fills it, for when it has nothing to show */
    const ViewKey *keys;     /* ending in one without a key; or NULL */
    size_t first_focus;      /* a pane */
    /* Places the panes of a screen that has a result. */
    void (*layout)(Screen *screen, Rect area);
};

#define VIEW_KEYS(...) ((const ViewKey[]){__VA_ARGS__, {0}})
#define MODALITY_KEY                                                                               \
    {                                                                                              \
        'm', "modality", "the next modality", .option = "modality"                                 \
    }

extern const View sessions_view, vocabulary_view, lengths_view, frequent_view, tasks_view,
    search_view, synonyms_view, sql_view, timeline_view, context_view, routes_view, alignment_view,
    sweep_view, prediction_view, curve_view, tuning_view, measures_view, gaze_view, help_view,
    table_view;
extern const View *const views_by_tab[TABS];

/* The arrangement of table_view. */
void layout_stacked(Screen *screen, Rect area);

/* That of sweep_view. */
void layout_above_tests(Screen *screen, Rect area);

const View *view_for(const Invocation *invocation);
/* What an empty screen says about a failure. The caller frees it. */
char *view_failure_text(const View *view, const GError *error, bool no_workspace);

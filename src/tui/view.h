/* How a view is declared. A view lays out the results of some commands on a screen, and adds keys
 * that run further commands. The views themselves, and the ViewTable that lists them, are in the
 * folder views/. The workbench knows commands and options only through that table. */
#pragma once

#include "tui/box.h"
#include "tui/screen.h"

enum { TABS = 9 };

/* A key of one view. It has one of `option`, `runs` and `prompt`, or a `link`, unless it is
 * `global`. */
typedef struct {
    char key;
    const char *hint; /* a word for the status line */
    const char *help; /* a phrase for the help screen */

    /* Runs the screen's command again with this option set to the next of the values that the
     * result lists (see result_add_cycle_option()). The capital letter steps backwards. */
    const char *option;
    const char *resets; /* options to remove meanwhile, space-separated, or NULL */

    /* A command line to run at once. {} stands for the session on the screen or at the cursor, and
     * {step} for the step at the cursor. */
    const char *runs;

    /* The start of a command line, for the user to finish. {} stands for the first argument of the
     * command that the row at the cursor opens. */
    const char *prompt;
    const char
        *argument_label; /* if set, the line is hidden, and only its last word is asked for */

    /* The key of a LINK_COLUMN. Where the row at the cursor has a command line there, that runs in
     * place of `runs` or `prompt`. */
    const char *link;
    bool edits_link; /* that line goes to the prompt, for the user to finish */

    bool in_menu;          /* its hint is in a line above the screen, and not in the status line */
    bool inherits_options; /* the command of `runs` or `prompt` gets those of the screen's options
                              that it has */
    bool global;           /* every screen has this key; the view only adds a hint for it */
} ViewKey;

#define VIEW_KEYS(...) ((const ViewKey[]){__VA_ARGS__, {0}})

struct View {
    const char *name;
    const char *short_name;  /* for a narrow terminal's tab bar, or NULL */
    size_t tab;              /* the digit that opens the view or one of its family, or 0 */
    const char *tab_command; /* the command line that the digit runs */
    unsigned needs;          /* Content bits; the tab is hidden if the workspace has none of them */
    const char *commands;    /* the commands whose results the view shows, space-separated */
    const char *option;      /* if set, it shows them only when they have this option */
    const char *menu_item;   /* the hint of the menu's key that leads here, or NULL for no menu */
    const char *enter_hint;  /* what Enter opens, for the status line, or NULL */
    const char *empty_text;  /* shown when the result has no rows and no note, or NULL */
    const ViewKey *keys;     /* from VIEW_KEYS, or NULL */
    bool opens_searching;    /* its digit also asks what to find, unless the screen has hits */
    size_t first_focus;      /* the index of the pane that starts with the focus */
    /* Places the panes of a screen that has a result, with screen_place() and its relatives. Pane i
     * shows the i-th table that has rows. Called for every frame. */
    void (*layout)(Screen *screen, Rect area);
};

/* What the user asked to export with the key e. */
typedef struct {
    const char *answer;       /* what was typed at the prompt */
    const char *default_path; /* the file to write if the answer names none */
    const char *command_line; /* the command that made the table */
    size_t table_number;      /* among that command's tables, from 1 */
    const Pane *pane;         /* has the filter and the sort order */
    bool replace;             /* the user has agreed to overwrite the file */
} ExportRequest;

struct ViewTable {
    const View *tabs[TABS];    /* by digit, from 1; the workbench opens on the first */
    const View *const *others; /* NULL-terminated */
    const View *fallback;      /* for the results that no view claims */

    /* The commands behind some keys that every screen has. The caller frees what they return. */

    /* f: a search for `text`, started from the screen of `shown`. */
    Invocation *(*search)(const CommandTable *commands, const Invocation *shown, const char *text);
    /* L: the line that finds sessions like the one that `subject` is about; NULL if there is none.
     */
    char *(*find_similar)(const Invocation *subject);
    /* x: the line that makes a segment of the sessions behind `row`, which may be NULL, or else of
     * those that `shown` lists; NULL if neither can make one. Then the prompt opens with
     * `ask_segment`. X runs `clear_segment`. */
    char *(*segment)(const Invocation *shown, const Invocation *row);
    const char *ask_segment, *clear_segment;
    /* e: writes a table. The invocation's first argument is the path of the file. */
    Invocation *(*export)(const CommandTable *commands, const ExportRequest *request);
};

/* The view that lays out the invocation's result. */
const View *view_for(const ViewTable *views, const Invocation *invocation);

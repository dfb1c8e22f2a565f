/* The workbench's state: a stack of screens, and the commands running behind them. It belongs to
 * the thread that draws, and never waits for a command. */
#pragma once

#include "shell/prompt.h"
#include "shell/screen.h"
#include "views/view.h"

typedef enum {
    ASKING_COMMAND,
    ASKING_FILTER,
    ASKING_SEARCH,
    ASKING_FILE,
    ASKING_TO_REPLACE,
    ASKING_TO_CONFIRM,
    ASKING_LAST_WORD
} Asking;

typedef struct {
    Sitting *sitting; /* has the defaults and the history; runs nothing but completion */
    Terminal *terminal;
    GPtrArray *stack;   /* of Screen, the one in view last; never empty */
    Screen *tabs[TABS]; /* where each digit leads; these outlive their place in the stack */

    GPtrArray *tasks; /* of Task, oldest first */
    GPtrArray *spare; /* of Sitting: their workspaces are open, for the next tasks */
    int wake;         /* an eventfd that tasks write to as they end */
    Task *looking;    /* at whether the workspace has changed, or NULL */
    double next_look;
    bool simulated;

    Prompt *prompt; /* or NULL */
    Asking asking;
    char *set_aside; /* the filter to go back to, the search on view, or what awaits the answer */

    char *message; /* shown until the next key, or NULL */
    bool alarming; /* it is an error */
    bool warned;   /* that quitting stops the work */
    bool quitting;
} Desk;

/* Opens the first screen. */
void desk_init(Desk *desk, Sitting *sitting, Terminal *terminal);
/* Cancels all work and waits for it. */
void desk_clear(Desk *desk);

Screen *desk_screen(const Desk *desk);
void desk_say(Desk *desk, bool alarming, const char *format, ...) G_GNUC_PRINTF(3, 4);

void desk_open_tab(Desk *desk, size_t tab);
/* A line that the user typed, or one that a row leads to, which inherits from its screen. */
void desk_run_typed(Desk *desk, const char *line);
void desk_run_link(Desk *desk, const char *line);
/* Runs `export` on what the screen shows. Takes the invocation. */
void desk_export(Desk *desk, Invocation *export);
/* Shows a result that needed no task. Takes the invocation. */
void desk_show(Desk *desk, Invocation *invocation, Result *result);
/* Runs the screen's command again; with the key's option changed, unless that is NULL. */
void desk_reload(Desk *desk, const ViewKey *key, const char *value);
/* Shows the hits of a text. With `again` they take the place of those on view. Only a search that
 * is `final` goes into the history. */
void desk_search(Desk *desk, const char *text, bool again, bool final);
void desk_go_back(Desk *desk);

/* The newest task that the user is waiting for, or NULL. */
Task *desk_busy(const Desk *desk);
/* Takes in what finished tasks have made. Returns whether that changes what is on view. */
bool desk_collect(Desk *desk);
/* Starts what the screen in view now needs: a preview, a reload, a look at the workspace. */
void desk_tend(Desk *desk);

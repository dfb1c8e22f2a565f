/* The workbench's state: a stack of screens, and the commands running behind them. It belongs to
 * the thread that draws, and never waits for a command. */
#pragma once

#include "tui/prompt.h"
#include "tui/screen.h"
#include "views/view.h"

typedef enum {
    PROMPT_FOR_COMMAND,
    PROMPT_FOR_FILTER,
    PROMPT_FOR_SEARCH,
    PROMPT_FOR_FILE,
    PROMPT_TO_REPLACE,
    PROMPT_TO_CONFIRM,
    PROMPT_FOR_ARGUMENT
} PromptMode;

typedef struct {
    Interpreter *interpreter; /* has the defaults and the history; runs nothing but completion */
    Terminal *terminal;
    GPtrArray *stack;   /* of Screen, the one in view last; never empty */
    Screen *tabs[TABS]; /* where each digit leads; these outlive their place in the stack */

    GPtrArray *workers; /* of Worker, oldest first */
    GPtrArray
        *idle_interpreters; /* of Interpreter: their workspaces are open, for the next tasks */
    int wake_fd;            /* an eventfd that tasks write to as they end */
    Worker *poller;         /* at whether the workspace has changed, or NULL */
    double next_poll;
    bool simulated;

    Prompt *prompt; /* or NULL */
    PromptMode prompt_mode;
    char
        *prompt_saved; /* the filter to go back to, the search on view, or what awaits the answer */

    char *status;         /* shown until the next key, or NULL */
    bool status_is_error; /* it is an error */
    bool quit_warned;     /* that quitting stops the work */
    bool quitting;
} Workbench;

/* Opens the first screen. */
void workbench_init(Workbench *workbench, Interpreter *interpreter, Terminal *terminal);
/* Cancels all work and waits for it. */
void workbench_clear(Workbench *workbench);

Screen *workbench_screen(const Workbench *workbench);
void workbench_set_status(Workbench *workbench, bool is_error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

void workbench_open_tab(Workbench *workbench, size_t tab);
/* A line that the user typed, or one that a row leads to, which inherits from its screen. */
void workbench_run_typed(Workbench *workbench, const char *line);
void workbench_run_link(Workbench *workbench, const char *line);
/* Runs `export` on what the screen shows. Takes the invocation. */
void workbench_export(Workbench *workbench, Invocation *export);
/* Shows a result that needed no task. Takes the invocation. */
void workbench_show(Workbench *workbench, Invocation *invocation, Result *result);
/* Runs the screen's command again; with the key's option changed, unless that is NULL. */
void workbench_reload(Workbench *workbench, const ViewKey *key, const char *value);
/* Shows the hits of a text. With `again` they take the place of those on view. Only a search that
 * is `final` goes into the history. */
void workbench_search(Workbench *workbench, const char *text, bool again, bool final);
void workbench_go_back(Workbench *workbench);

/* The newest task that the user is waiting for, or NULL. */
Worker *workbench_awaited_worker(const Workbench *workbench);
/* Takes in what finished tasks have made. Returns whether that changes what is on view. */
bool workbench_collect_results(Workbench *workbench);
/* Starts what the screen in view now needs: a preview, a reload, a look at the workspace. */
void workbench_tick(Workbench *workbench);

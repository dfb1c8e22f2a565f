/* The workbench's state: a stack of screens, and the workers that run commands for them. Only the
 * UI thread touches this state, and that thread never waits for a command.
 *
 * The event loop (event_loop.c) calls workbench_init(), and then repeats:
 * workbench_collect_results(); the key bindings, which call the other functions here; drawing;
 * workbench_tick(). */
#pragma once

#include "tui/prompt.h"
#include "tui/view.h"

/* What the open prompt asks for. The comments say what `prompt_saved` holds meanwhile. */
typedef enum {
    PROMPT_FOR_COMMAND,
    PROMPT_FOR_FILTER,  /* the filter to restore if the user cancels */
    PROMPT_FOR_SEARCH,  /* the text whose hits are on view, or NULL */
    PROMPT_FOR_FILE,    /* the default name of the file to export to */
    PROMPT_TO_REPLACE,  /* the answer to PROMPT_FOR_FILE */
    PROMPT_TO_CONFIRM,  /* the command line to run on a yes */
    PROMPT_FOR_ARGUMENT /* the command line without its last word */
} PromptMode;

typedef struct {
    Interpreter *interpreter; /* has the defaults and the history; runs only completion and help */
    const ViewTable *views;
    Terminal *terminal;
    GPtrArray *stack;   /* of Screen, the one in view last; never empty */
    Screen *tabs[TABS]; /* the screen of each digit, or NULL; kept when it leaves the stack */

    GPtrArray *workers;           /* of Worker, oldest first */
    GPtrArray *idle_interpreters; /* of Interpreter, with open workspaces, for reuse */
    int wake_fd;                  /* an eventfd that each worker writes to as it ends */
    Worker *poller;               /* is checking whether the workspace has changed, or NULL */
    double next_poll;             /* by clock_seconds() */
    WorkspaceFacts facts;         /* as of the last poll */

    Prompt *prompt; /* or NULL */
    PromptMode prompt_mode;
    char *prompt_saved; /* see PromptMode */

    char *status; /* a message that is shown until the next key, or NULL */
    bool status_is_error;
    bool quit_warned; /* the user has been told that quitting stops a running command */
    bool quitting;
} Workbench;

/* Opens the first tab. The other arguments are borrowed until workbench_clear(). */
void workbench_init(Workbench *workbench, Interpreter *interpreter, const ViewTable *views,
                    Terminal *terminal);
/* Cancels all workers, waits for them, and frees the screens. */
void workbench_clear(Workbench *workbench);

/* The screen in view. */
Screen *workbench_screen(const Workbench *workbench);
void workbench_set_status(Workbench *workbench, bool is_error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* invocation_parse_line() with the workbench's commands. Returns NULL if `line` is NULL or wrong.
 */
Invocation *workbench_parse(const Workbench *workbench, const char *line);

/* Goes to the screen of a digit, from 1. If that screen is in view already, it starts afresh. */
void workbench_open_tab(Workbench *workbench, size_t tab);
/* Runs a command line that the user typed. It inherits the interpreter's global options. */
void workbench_run_typed(Workbench *workbench, const char *line);
/* Runs the command line behind a row or a key. It inherits the screen's global options. */
void workbench_run_link(Workbench *workbench, const char *line);
/* The same, but its result takes the place of the screen's, as in a walk through a graph. */
void workbench_follow_link(Workbench *workbench, const char *line);
/* Clears the segment or, without one, runs the screen's command again without its condition. */
void workbench_clear_condition(Workbench *workbench);
/* Runs an exporting command on the result that is on the screen. Takes the invocation. */
void workbench_export(Workbench *workbench, Invocation *export);
/* Opens a screen on a result that is already made. Takes the invocation, and refs the result. */
void workbench_show(Workbench *workbench, Invocation *invocation, Result *result);
/* Runs the screen's command again. Unless `key` is NULL, its option is set to `value` first. */
void workbench_reload(Workbench *workbench, const ViewKey *key, const char *value);
/* Searches for `text`. With `again` the hits replace those on view; otherwise they get a new
 * screen. Only a `final` search goes into the history. */
void workbench_search(Workbench *workbench, const char *text, bool again, bool final);
void workbench_go_back(Workbench *workbench);

/* The worker whose progress the status line shows and that Ctrl-C cancels, or NULL. */
Worker *workbench_awaited_worker(const Workbench *workbench);
/* Hands the results of finished workers to their screens. Returns whether to redraw. */
bool workbench_collect_results(Workbench *workbench);
/* Starts what the screen in view needs: a reload, a preview, or a poll of the workspace. */
void workbench_tick(Workbench *workbench);

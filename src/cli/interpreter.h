/* A run of commands, one at a time: a command line's one, a script's, or a prompt's. It keeps the
 * workspace open between them. */
#pragma once

#include "cli/invocation.h"
#include "data/result.h"
#include "store/workspace.h"
#include "util/object_cache.h"

#define DEFAULT_WORKSPACE "actlex.db"

typedef struct Interpreter Interpreter;

/* What the shell does for commands. Either function may be NULL. */
typedef struct {
    /* Shows the result of a script's line. */
    bool (*print_result)(const Invocation *invocation, const Result *result, void *data,
                         GError **error);
    /* Reads commands until the user has had enough. */
    bool (*run_repl)(Interpreter *interpreter, void *data, GError **error);
    void *data;
    bool can_confirm;  /* someone is at a terminal, so a command may fail with ERROR_UNCONFIRMED */
    bool stdin_in_use; /* standard input is the user's keyboard, and no log */
} Frontend;

struct Interpreter {
    Invocation *defaults; /* the global options that every command inherits */
    Frontend frontend;
    GPtrArray *history;       /* of char *: the lines that have succeeded */
    Workspace *workspace;     /* the last one used, or NULL */
    char *workspace_path;     /* its path as it was given */
    ObjectCache *cache;       /* may be shared with other sittings */
    size_t script_depth;      /* of scripts within scripts */
    Result *displayed_result; /* if set, what `export` writes instead of running its command;
                                 borrowed */
};

/* `launch` is the command line that began it. `shelf` is NULL for one of its own. */
Interpreter *interpreter_new(const Invocation *launch, Frontend frontend, ObjectCache *cache);
void interpreter_free(Interpreter *interpreter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Interpreter, interpreter_free)

/* Runs a command, which first inherits the defaults. The caller unrefs the result, and should
 * count one that has problems as a failure. */
Result *interpreter_run(Interpreter *interpreter, Invocation *invocation, Job *job, GError **error);
/* Adds a line to the history, unless the command is about the sitting itself. */
void interpreter_add_history(Interpreter *interpreter, const Invocation *invocation);

/* The workspace that a command would use. */
const char *interpreter_workspace_path(const Interpreter *interpreter,
                                       const Invocation *invocation);
/* Opens it, or keeps it open. The sitting owns it. */
Workspace *interpreter_open_workspace(Interpreter *interpreter, const char *path,
                                      WorkspaceAccess access, Job *job, GError **error);

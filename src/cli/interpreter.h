/* The command interpreter. Every command runs through one, whether it comes from the command line,
 * a script, the REPL or the workbench. Between commands an interpreter keeps the workspace open,
 * and holds the global options, the command history and a cache of expensive objects.
 *
 * One thread uses an interpreter at a time. The workbench has one for each running command, and
 * they share their cache. */
#pragma once

#include "cli/condition.h"
#include "cli/parser.h"
#include "data/result.h"
#include "store/contents.h"
#include "util/object_cache.h"

#define NO_REVISION (-1)

typedef struct Interpreter Interpreter;

/* What the user interface does for commands. Either function may be NULL. */
typedef struct {
    /* Shows the result of one line of a script. */
    bool (*print_result)(const Invocation *invocation, const Result *result, void *data,
                         GError **error);
    /* Reads and runs commands until the user quits. */
    bool (*run_repl)(Interpreter *interpreter, void *data, GError **error);
    void *data;        /* passed to both functions */
    bool can_confirm;  /* someone is at a terminal, so a command may fail with ERROR_UNCONFIRMED */
    bool stdin_in_use; /* standard input carries keys or commands, so no log can be read from it */
    bool has_screens;  /* tables in a job's partial results are shown */
} Frontend;

struct Interpreter {
    const CommandTable *commands;
    Invocation *defaults; /* the global options that every command inherits */
    GPtrArray *segment;   /* the terms of a condition that every command must meet, or NULL */
    char *segment_path;   /* of the workspace that the segment is for */
    Frontend frontend;
    GPtrArray *history;   /* of char *: the command lines that have succeeded */
    Workspace *workspace; /* the last one used, or NULL */
    char *workspace_path; /* the path of `workspace`, as the user gave it */
    ObjectCache *cache;
    size_t script_depth; /* how many scripts are running, one inside the other */
    /* The result on the workbench's screen, or NULL. A command that exports a table writes this
     * result instead of computing it again. Borrowed. */
    Result *displayed_result;
};

/* The global options of `launch` become the defaults. Pass a NULL `cache` for a private one. */
Interpreter *interpreter_new(const CommandTable *commands, const Invocation *launch,
                             Frontend frontend, ObjectCache *cache);
void interpreter_free(Interpreter *interpreter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Interpreter, interpreter_free)

/* Runs a command, after adding the defaults to `invocation`. The command is run again if another
 * program changed the sessions meanwhile, or on the CPU if the GPU failed. The caller unrefs the
 * result, and should count a result that has problems as a failure. */
Result *interpreter_run(Interpreter *interpreter, Invocation *invocation, Job *job, GError **error);
/* Adds the invocation to the history, unless its command has `skips_history` set. */
void interpreter_add_history(Interpreter *interpreter, const Invocation *invocation);

/* The segment's terms, if there is one for the invocation's workspace; otherwise NULL. */
const GPtrArray *interpreter_segment(const Interpreter *interpreter, const Invocation *invocation);
/* Sets the segment of the workspace at `path`, or clears it if `terms` is NULL. Keeps a reference
 * to the terms, which must not change afterwards. */
void interpreter_set_segment(Interpreter *interpreter, GPtrArray *terms, const char *path);

/* The path of the workspace that the invocation would use. */
const char *interpreter_workspace_path(const Interpreter *interpreter,
                                       const Invocation *invocation);
/* Opens the workspace at `path`, or returns the open one. The interpreter owns the workspace. */
Workspace *interpreter_open_workspace(Interpreter *interpreter, const char *path,
                                      WorkspaceAccess access, Job *job, GError **error);

typedef struct {
    int64_t token;     /* the workspace_cache_token() at which the rest was read */
    bool simulated;    /* some sessions are */
    unsigned contents; /* Content bits */
} WorkspaceFacts;

/* Brings interpreter_revision() and `facts` up to date with the invocation's workspace, without
 * running a command. */
void interpreter_poll_workspace(Interpreter *interpreter, const Invocation *invocation, Job *job,
                                WorkspaceFacts *facts);
/* The revision of the sessions as last seen, or NO_REVISION if no workspace is open. */
int64_t interpreter_revision(const Interpreter *interpreter);

/* A run of commands, one at a time: a command line's one, a script's, or a prompt's. It keeps the
 * workspace open between them. */
#pragma once

#include "base/result.h"
#include "base/shelf.h"
#include "commands/invocation.h"
#include "store/workspace.h"

#define DEFAULT_WORKSPACE "actlex.db"

typedef struct Sitting Sitting;

/* What the shell does for commands. Either function may be NULL. */
typedef struct {
    /* Shows the result of a script's line. */
    bool (*deliver)(const Invocation *invocation, const Result *result, void *data, GError **error);
    /* Reads commands until the user has had enough. */
    bool (*converse)(Sitting *sitting, void *data, GError **error);
    void *data;
    bool asks;       /* someone is at a terminal, so a command may fail with ERROR_UNCONFIRMED */
    bool owns_input; /* standard input is the user's keyboard, and no log */
} Front;

struct Sitting {
    Invocation *defaults; /* the global options that every command inherits */
    Front front;
    GPtrArray *history;   /* of char *: the lines that have succeeded */
    Workspace *workspace; /* the last one used, or NULL */
    char *opened_as;      /* its path as it was given */
    Shelf *shelf;         /* may be shared with other sittings */
    size_t depth;         /* of scripts within scripts */
    Result *shown; /* if set, what `export` writes instead of running its command; borrowed */
};

/* `launch` is the command line that began it. `shelf` is NULL for one of its own. */
Sitting *sitting_new(const Invocation *launch, Front front, Shelf *shelf);
void sitting_free(Sitting *sitting);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sitting, sitting_free)

/* Runs a command, which first inherits the defaults. The caller unrefs the result, and should
 * count one that has problems as a failure. */
Result *sitting_run(Sitting *sitting, Invocation *invocation, Job *job, GError **error);
/* Adds a line to the history, unless the command is about the sitting itself. */
void sitting_remember(Sitting *sitting, const Invocation *invocation);

/* The workspace that a command would use. */
const char *sitting_path(const Sitting *sitting, const Invocation *invocation);
/* Opens it, or keeps it open. The sitting owns it. */
Workspace *sitting_open(Sitting *sitting, const char *path, WorkspaceAccess access, Job *job,
                        GError **error);

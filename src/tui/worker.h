/* A worker runs one command on a thread of its own, so that the workbench stays responsive. The
 * order of calls is: worker_new(); set any optional fields; worker_start(); wait until `done`; read
 * the outcome; worker_free(). Until `done`, the UI thread may use only `job`, and read
 * `invocation->command`. */
#pragma once

#include "cli/interpreter.h"

#include <stdatomic.h>

typedef struct {
    Invocation *invocation;   /* if it has no command, the worker only polls the workspace */
    Interpreter *interpreter; /* borrowed; no other thread uses it meanwhile */
    Job *job;                 /* for progress and cancelling */
    int wake_fd;              /* an eventfd, written to at the end */

    /* Optional. */
    bool add_to_history;      /* a success goes into the interpreter's history */
    Result *displayed_result; /* for the Interpreter's field of that name; owned */

    /* Set by worker_start(). */
    double started;        /* by clock_seconds() */
    size_t history_before; /* the length of the interpreter's history at the start */
    GThread *thread;

    /* The outcome. */
    atomic_bool done;
    Result *result;
    GError *error;
    int64_t revision;     /* of the sessions that the command saw, or NO_REVISION */
    WorkspaceFacts facts; /* a poll starts from the last ones, and brings them up to date */
} Worker;

/* Takes the invocation, which must have inherited its global options already. */
Worker *worker_new(Invocation *invocation, Interpreter *interpreter, int wake_fd);
void worker_start(Worker *worker);
/* Joins the thread. The interpreter may then be used again. */
void worker_free(Worker *worker);

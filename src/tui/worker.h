/* One command running on a thread of its own, in a sitting that nothing else uses meanwhile. */
#pragma once

#include "cli/interpreter.h"

#include <stdatomic.h>

#define NO_REVISION (-1)

typedef struct {
    Invocation *invocation; /* without a command, the task only looks at the workspace */
    Interpreter *interpreter;
    Job *job;
    double started;
    size_t history_before;    /* lines that the sitting had */
    bool add_to_history;      /* a success goes into its history */
    Result *displayed_result; /* what `export` is to write, or NULL */
    int wake_fd;              /* an eventfd, written to at the end */
    GThread *thread;
    atomic_bool done;
    /* To be read once it is done. */
    Result *result;
    GError *error;
    int64_t revision; /* of the sessions that it saw */
    bool simulated;   /* some of those are; only a look finds this out */
} Worker;

/* Takes the invocation, which has inherited all that it should. The task starts once its other
 * fields are set. */
Worker *worker_new(Invocation *invocation, Interpreter *interpreter, int wake_fd);
void worker_start(Worker *worker);
/* Waits for it to end. The sitting is the caller's again. */
void worker_free(Worker *worker);

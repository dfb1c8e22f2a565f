#include "tui/worker.h"

#include <sys/eventfd.h>

Worker *worker_new(Invocation *invocation, Interpreter *interpreter, int wake_fd)
{
    Worker *worker = g_new0(Worker, 1);
    worker->invocation = invocation;
    worker->interpreter = interpreter;
    worker->job = job_new();
    worker->wake_fd = wake_fd;

    return worker;
}

static void *run(void *data)
{
    Worker *worker = data;
    Interpreter *interpreter = worker->interpreter;
    interpreter->displayed_result = worker->displayed_result;
    if (worker->invocation->command)
        worker->result =
            interpreter_run(interpreter, worker->invocation, worker->job, &worker->error);
    else
        interpreter_poll_workspace(interpreter, worker->invocation, worker->job, &worker->facts);
    if (worker->result && worker->add_to_history && worker->result->problems->len == 0)
        interpreter_add_history(interpreter, worker->invocation);
    worker->revision = interpreter_revision(interpreter);
    worker->done = true;
    eventfd_write(worker->wake_fd, 1);
    return NULL;
}

void worker_start(Worker *worker)
{
    worker->started = clock_seconds();
    worker->history_before = worker->interpreter->history->len;
    worker->thread = g_thread_new("worker", run, worker);
}

void worker_free(Worker *worker)
{
    g_thread_join(worker->thread);
    invocation_free(worker->invocation);
    job_free(worker->job);
    g_clear_pointer(&worker->displayed_result, result_unref);
    g_clear_pointer(&worker->result, result_unref);
    g_clear_error(&worker->error);
    g_free(worker);
}

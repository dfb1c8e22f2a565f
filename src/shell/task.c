#include "shell/task.h"

#include "store/query.h"

#include <sys/eventfd.h>

Task *task_new(Invocation *invocation, Sitting *sitting, int wake)
{
    Task *task = g_new0(Task, 1);
    task->invocation = invocation;
    task->sitting = sitting;
    task->job = job_new();
    task->wake = wake;
    task->revision = NO_REVISION;
    return task;
}

static void look(Task *task)
{
    Workspace *workspace =
        sitting_open(task->sitting, sitting_path(task->sitting, task->invocation),
                     WORKSPACE_EXISTING, task->job, NULL);
    if (!workspace)
        return;
    workspace_enter(workspace, task->job);
    task->simulated = query_number(workspace, "workspace.has_simulated", NO_VALUES) > 0;
    workspace_leave(workspace, NULL);
}

static void *run(void *data)
{
    Task *task = data;
    Sitting *sitting = task->sitting;
    sitting->shown = task->shown;
    if (task->invocation->command)
        task->result = sitting_run(sitting, task->invocation, task->job, &task->error);
    else
        look(task);
    if (task->result && task->remembered && task->result->problems->len == 0)
        sitting_remember(sitting, task->invocation);
    if (sitting->workspace)
        task->revision = workspace_revision(sitting->workspace);
    task->done = true;
    eventfd_write(task->wake, 1);
    return NULL;
}

void task_start(Task *task)
{
    task->started = clock_seconds();
    task->history_before = task->sitting->history->len;
    task->thread = g_thread_new("task", run, task);
}

void task_free(Task *task)
{
    g_thread_join(task->thread);
    invocation_free(task->invocation);
    job_free(task->job);
    g_clear_pointer(&task->shown, result_unref);
    g_clear_pointer(&task->result, result_unref);
    g_clear_error(&task->error);
    g_free(task);
}

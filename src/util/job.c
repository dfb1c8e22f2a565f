#include "util/job.h"

#include "util/thread_pool.h"

#include <stdatomic.h>

struct Job {
    atomic_bool cancelled;
    atomic_size_t threads;
    _Atomic DeviceChoice device;
    atomic_uint_fast64_t done; /* units finished in the current stage */
    GMutex mutex;              /* guards the fields below */
    Result *partial_result;
    char *stage;
    uint64_t total;
    double started;
};

Job *job_new(void)
{
    Job *job = g_new0(Job, 1);
    g_mutex_init(&job->mutex);
    return job;
}

void job_free(Job *job)
{
    g_clear_pointer(&job->partial_result, result_unref);
    g_mutex_clear(&job->mutex);
    g_free(job->stage);
    g_free(job);
}

double clock_seconds(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

void job_begin_stage(Job *job, uint64_t total, const char *format, ...)
{
    g_mutex_lock(&job->mutex);
    g_free(job->stage);
    va_list arguments;
    va_start(arguments, format);
    job->stage = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    job->total = total;
    job->done = 0;
    job->started = clock_seconds();
    g_mutex_unlock(&job->mutex);
}

void job_rename_stage(Job *job, const char *stage)
{
    g_mutex_lock(&job->mutex);
    g_free(job->stage);
    job->stage = g_strdup(stage);
    g_mutex_unlock(&job->mutex);
}

JobStage job_current_stage(Job *job)
{
    g_mutex_lock(&job->mutex);
    JobStage stage = {
        .done = job->done, .total = job->total, .seconds = clock_seconds() - job->started};
    g_strlcpy(stage.name, job->stage ? job->stage : "", sizeof stage.name);
    g_mutex_unlock(&job->mutex);
    return stage;
}

void job_resume_stage(Job *job, const JobStage *stage)
{
    g_mutex_lock(&job->mutex);
    g_free(job->stage);
    job->stage = g_strdup(stage->name);
    job->total = stage->total;
    job->done = stage->done;
    job->started = clock_seconds() - stage->seconds;
    g_mutex_unlock(&job->mutex);
}

void job_set_partial_result(Job *job, Result *result)
{
    g_mutex_lock(&job->mutex);
    g_autoptr(Result) earlier = job->partial_result;
    for (size_t i = 0; earlier && i < earlier->notes->len; i++)
        g_ptr_array_insert(result->notes, (int)i, g_strdup(earlier->notes->pdata[i]));
    job->partial_result = result;
    g_mutex_unlock(&job->mutex);
}

void job_note(Job *job, const char *format, ...)
{
    Result *result = result_new();
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(result->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    job_set_partial_result(job, result);
}

Result *job_take_partial_result(Job *job)
{
    g_mutex_lock(&job->mutex);
    Result *result = g_steal_pointer(&job->partial_result);
    g_mutex_unlock(&job->mutex);
    return result;
}

void job_advance(Job *job, uint64_t units)
{
    job->done += units;
}

JobProgress job_progress(Job *job)
{
    JobStage stage = job_current_stage(job);
    JobProgress progress = {.fraction = -1, .seconds_left = -1};
    /* What follows a finished stage has another name, and a size that nobody has given. */
    bool is_finished = *stage.name && stage.total > 0 && stage.done >= stage.total;
    g_strlcpy(progress.stage, is_finished ? "working" : stage.name, sizeof progress.stage);
    if (is_finished || stage.total == 0)
        return progress;
    progress.fraction = MIN(1.0, (double)stage.done / (double)stage.total);
    if (stage.seconds > 0.5 && progress.fraction > 0.02)
        progress.seconds_left = stage.seconds * (1 - progress.fraction) / progress.fraction;
    return progress;
}

void job_cancel(Job *job)
{
    job->cancelled = true;
}

bool job_cancelled(const Job *job)
{
    return job->cancelled;
}

bool job_check(const Job *job, GError **error)
{
    return !job->cancelled || fail_as(error, ERROR_CANCELLED, "cancelled");
}

void job_set_threads(Job *job, size_t threads)
{
    job->threads = threads;
}

size_t job_threads(const Job *job)
{
    return job->threads ? job->threads : g_get_num_processors();
}

void job_set_device(Job *job, DeviceChoice device)
{
    job->device = device;
}

DeviceChoice job_device(const Job *job)
{
    return job->device;
}

typedef struct {
    const Job *job;
    void (*work)(size_t index, void *data);
    void *data;
} CancellableLoop;

static void run_unless_cancelled(size_t index, size_t thread UNUSED, void *data)
{
    const CancellableLoop *loop = data;
    if (!loop->job->cancelled)
        loop->work(index, loop->data);
}

bool job_parallel(Job *job, size_t count, void (*work)(size_t index, void *data), void *data,
                  GError **error)
{
    ThreadPool *pool = thread_pool_new(MIN(job_threads(job), MAX(count, 1)));
    thread_pool_run(pool, count, run_unless_cancelled, &(CancellableLoop){job, work, data});
    thread_pool_free(pool);
    return job_check(job, error);
}

/* A job is one running command, shared by the threads that do its work and the thread that displays
 * it. It carries the progress, partial results, the request to cancel, and how many threads and
 * which device the work may use.
 *
 * Workers call job_begin_stage() and job_advance(), and poll job_check(); the display polls
 * job_progress() and job_take_partial_result(). Every function may be called from any thread, and
 * job_advance() and job_check() are cheap enough for inner loops. */
#pragma once

#include "data/result.h"

typedef struct Job Job;

enum { STAGE_NAME_SIZE = 96 };

typedef struct {
    char stage[STAGE_NAME_SIZE]; /* what is being done; empty before the first stage */
    double fraction;             /* 0..1, or negative when the size is unknown */
    double seconds_left;         /* negative until it can be estimated */
} JobProgress;

Job *job_new(void);
void job_free(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)

/* Starts a stage of `total` units of work, or of unknown size if `total` is 0. */
void job_begin_stage(Job *job, uint64_t total, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Changes the stage's name, and keeps its progress. */
void job_rename_stage(Job *job, const char *stage);
void job_advance(Job *job, uint64_t units);
JobProgress job_progress(Job *job);

/* A stage as it stood at one moment. */
typedef struct {
    char name[STAGE_NAME_SIZE];
    uint64_t done, total;
    double seconds; /* spent in it so far */
} JobStage;

/* To nest stages, take the current one, call the work that may begin others, and then resume it. */
JobStage job_current_stage(Job *job);
void job_resume_stage(Job *job, const JobStage *stage);

/* Offers what there is to show so far, and takes ownership of `result`. Its tables replace those of
 * an earlier partial result that nobody has taken; the notes of both are kept. */
void job_set_partial_result(Job *job, Result *result);
/* Offers a partial result that is just one note. */
void job_note(Job *job, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The latest partial result, or NULL if there is none since the last call. The caller unrefs it. */
Result *job_take_partial_result(Job *job);

void job_cancel(Job *job);
bool job_cancelled(const Job *job);
/* Returns false and sets `error` once the job is cancelled. */
bool job_check(const Job *job, GError **error);

/* 0 means one thread for each processor, which is the default. */
void job_set_threads(Job *job, size_t threads);
size_t job_threads(const Job *job);

/* Which device the user asked for. tensor/device_select.h acts on it. */
typedef enum { DEVICE_AUTO, DEVICE_CPU, DEVICE_CUDA } DeviceChoice;
void job_set_device(Job *job, DeviceChoice device);
DeviceChoice job_device(const Job *job);

/* A parallel for: calls `work` for each index below `count` on the job's threads, and waits. After
 * a cancel it skips the remaining indices and fails as job_check() does. Each call starts its own
 * threads; for many short loops, keep a ThreadPool instead. */
bool job_parallel(Job *job, size_t count, void (*work)(size_t index, void *data), void *data,
                  GError **error);

/* Seconds on a monotonic clock. */
double clock_seconds(void);

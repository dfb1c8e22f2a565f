/* One piece of work, shared by the threads that do it and the one that watches:
 * its progress, the request to cancel it, and the threads and device that it may use.
 * Every function here may be called from any thread. */
#pragma once

#include "data/result.h"

typedef struct Job Job;

typedef struct {
    char stage[96];      /* what is being done; empty before the first stage */
    double fraction;     /* 0..1, or negative when the size is unknown */
    double seconds_left; /* negative until it can be estimated */
} JobProgress;

Job *job_new(void);
void job_free(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)

/* Starts a stage of `total` units, or of unknown size if that is 0. */
void job_begin_stage(Job *job, uint64_t total, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Changes what the stage is called, and nothing else. */
void job_rename_stage(Job *job, const char *stage);
void job_advance(Job *job, uint64_t units);
JobProgress job_progress(Job *job);

/* What there is to show so far. Its tables take the place of the last ones published, and its notes
 * join any that nobody has taken. This takes the result. */
void job_set_partial_result(Job *job, Result *interim);
/* Publishes one note. */
void job_note(Job *job, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* NULL if there is nothing new. The caller unrefs it. */
Result *job_take_partial_result(Job *job);

void job_cancel(Job *job);
bool job_cancelled(const Job *job);
/* Returns false and sets `error` once the job is cancelled. */
bool job_check(const Job *job, GError **error);

/* 0 means one thread for each processor, which is the default. */
void job_set_threads(Job *job, size_t threads);
size_t job_threads(const Job *job);

typedef enum { DEVICE_AUTO, DEVICE_CPU, DEVICE_CUDA } DeviceChoice;
void job_set_device(Job *job, DeviceChoice device);
DeviceChoice job_device(const Job *job);

/* Calls `work` for each index below `count` on the job's threads, and waits. After a
 * cancel the remaining indices are left out, and the result is job_check()'s. */
bool job_parallel(Job *job, size_t count, void (*work)(size_t index, void *data), void *data,
                  GError **error);

/* Seconds on a clock that only goes forward. */
double clock_seconds(void);

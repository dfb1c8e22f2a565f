/* The program's parallel for. A pool's threads stay ready between loops, so a loop costs only
 * microseconds to start. One thread at a time uses a pool, and takes part in its loops. It needs no
 * GLib, because the tensor back ends use it. job_parallel() adds cancelling. */
#pragma once

#include "util/compat.h"

typedef struct ThreadPool ThreadPool;

/* `threads` is at least 1 and includes the caller, so 1 starts none. If the system refuses more
 * threads, the pool is smaller. The caller frees it with thread_pool_free(). */
ThreadPool *thread_pool_new(size_t threads);
void thread_pool_free(ThreadPool *pool);
size_t thread_pool_size(const ThreadPool *pool);

/* Calls `work` for each index below `count`, in no fixed order, and waits. `thread` is below
 * thread_pool_size(); calls with the same `thread` never overlap, so it can index scratch memory.
 */
typedef void ThreadPoolWork(size_t index, size_t thread, void *data);
void thread_pool_run(ThreadPool *pool, size_t count, ThreadPoolWork *work, void *data);

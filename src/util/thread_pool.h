/* Threads that stay ready for many small loops, where job_parallel() would spend longer starting
 * threads than working. One thread at a time uses a pool, and takes part in its loops. */
#pragma once

#include "util/compat.h"

typedef struct ThreadPool ThreadPool;

/* `threads` counts the caller, so 1 starts none. */
ThreadPool *thread_pool_new(size_t threads);
void thread_pool_free(ThreadPool *pool);
size_t thread_pool_size(const ThreadPool *pool);

/* Calls `work` for each index below `count`, and waits. `thread` is below thread_pool_size(), and
 * no two calls with the same one overlap. */
typedef void ThreadPoolWork(size_t index, size_t thread, void *data);
void thread_pool_run(ThreadPool *pool, size_t count, ThreadPoolWork *work, void *data);

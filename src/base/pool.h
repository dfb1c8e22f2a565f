/* Threads that stay ready for many small loops, where job_parallel() would spend longer starting
 * threads than working. One thread at a time uses a pool, and takes part in its loops. */
#pragma once

#include "base/plain.h"

typedef struct Pool Pool;

/* `threads` counts the caller, so 1 starts none. */
Pool *pool_new(size_t threads);
void pool_free(Pool *pool);
size_t pool_threads(const Pool *pool);

/* Calls `work` for each index below `count`, and waits. `thread` is below pool_threads(), and no
 * two calls with the same one overlap. */
typedef void PoolWork(size_t index, size_t thread, void *data);
void pool_run(Pool *pool, size_t count, PoolWork *work, void *data);

#include "base/pool.h"

#include <stdatomic.h>

enum { WAKEFUL_US = 100 }; /* how long a thread polls before it sleeps */

struct Pool {
    GThread **helpers;
    size_t threads;
    atomic_size_t started; /* helpers that have taken their number */
    GMutex mutex;
    GCond changed;         /* one of the two counts below has */
    atomic_size_t rounds;  /* loops begun */
    atomic_size_t arrived; /* helpers that have finished a loop, over all loops */
    PoolWork *work;        /* NULL tells the helpers to end */
    void *data;
    size_t count;
    atomic_size_t next;
};

static void await(Pool *pool, const atomic_size_t *counter, size_t wanted)
{
    for (int64_t until = g_get_monotonic_time() + WAKEFUL_US; g_get_monotonic_time() < until;)
        if (*counter >= wanted)
            return;
    g_mutex_lock(&pool->mutex);
    while (*counter < wanted)
        g_cond_wait(&pool->changed, &pool->mutex);
    g_mutex_unlock(&pool->mutex);
}

static void announce(Pool *pool, atomic_size_t *counter)
{
    g_mutex_lock(&pool->mutex);
    ++*counter;
    g_mutex_unlock(&pool->mutex);
    g_cond_broadcast(&pool->changed);
}

static void take_indices(Pool *pool, size_t thread)
{
    for (size_t i = pool->next++; i < pool->count; i = pool->next++)
        pool->work(i, thread, pool->data);
}

static void *help(void *data)
{
    Pool *pool = data;
    size_t thread = ++pool->started;
    for (size_t round = 1;; round++) {
        await(pool, &pool->rounds, round);
        if (!pool->work)
            return NULL;
        take_indices(pool, thread);
        announce(pool, &pool->arrived);
    }
}

Pool *pool_new(size_t threads)
{
    Pool *pool = g_new0(Pool, 1);
    pool->threads = threads;
    pool->helpers = g_new(GThread *, threads);
    g_mutex_init(&pool->mutex);
    g_cond_init(&pool->changed);
    for (size_t i = 1; i < threads; i++)
        pool->helpers[i] = g_thread_new("pool", help, pool);
    return pool;
}

void pool_free(Pool *pool)
{
    pool->work = NULL;
    announce(pool, &pool->rounds);
    for (size_t i = 1; i < pool->threads; i++)
        g_thread_join(pool->helpers[i]);
    g_mutex_clear(&pool->mutex);
    g_cond_clear(&pool->changed);
    g_free(pool->helpers);
    g_free(pool);
}

size_t pool_threads(const Pool *pool)
{
    return pool->threads;
}

void pool_run(Pool *pool, size_t count, PoolWork *work, void *data)
{
    bool shared = count > 1 && pool->threads > 1;
    pool->work = work;
    pool->data = data;
    pool->count = count;
    pool->next = 0;
    if (shared)
        announce(pool, &pool->rounds);
    take_indices(pool, 0);
    if (shared)
        await(pool, &pool->arrived, pool->rounds * (pool->threads - 1));
}

#include "util/thread_pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

enum { WAKEFUL_US = 100 }; /* how long a thread polls before it sleeps */

struct ThreadPool {
    pthread_t *helpers;
    size_t threads;
    atomic_size_t started; /* helpers that have taken their number */
    pthread_mutex_t mutex;
    pthread_cond_t changed; /* one of the two counts below has */
    atomic_size_t rounds;   /* loops begun */
    atomic_size_t arrived;  /* helpers that have finished a loop, over all loops */
    ThreadPoolWork *work;   /* NULL tells the helpers to end */
    void *data;
    size_t count;
    atomic_size_t next;
};

static int64_t microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void await(ThreadPool *pool, const atomic_size_t *counter, size_t wanted)
{
    for (int64_t until = microseconds() + WAKEFUL_US; microseconds() < until;)
        if (*counter >= wanted)
            return;
    pthread_mutex_lock(&pool->mutex);
    while (*counter < wanted)
        pthread_cond_wait(&pool->changed, &pool->mutex);
    pthread_mutex_unlock(&pool->mutex);
}

static void announce(ThreadPool *pool, atomic_size_t *counter)
{
    pthread_mutex_lock(&pool->mutex);
    ++*counter;
    pthread_mutex_unlock(&pool->mutex);
    pthread_cond_broadcast(&pool->changed);
}

static void take_indices(ThreadPool *pool, size_t thread)
{
    for (size_t i = pool->next++; i < pool->count; i = pool->next++)
        pool->work(i, thread, pool->data);
}

static void *help(void *data)
{
    ThreadPool *pool = data;
    size_t thread = ++pool->started;
    for (size_t round = 1;; round++) {
        await(pool, &pool->rounds, round);
        if (!pool->work)
            return NULL;
        take_indices(pool, thread);
        announce(pool, &pool->arrived);
    }
}

ThreadPool *thread_pool_new(size_t threads)
{
    ThreadPool *pool = abort_if_null(malloc(sizeof(ThreadPool)));
    *pool = (ThreadPool){.helpers = abort_if_null(calloc(threads, sizeof(pthread_t))),
                         .threads = 1,
                         .mutex = PTHREAD_MUTEX_INITIALIZER,
                         .changed = PTHREAD_COND_INITIALIZER};
    while (pool->threads < threads &&
           pthread_create(&pool->helpers[pool->threads], NULL, help, pool) == 0)
        pool->threads++;
    return pool;
}

void thread_pool_free(ThreadPool *pool)
{
    pool->work = NULL;
    announce(pool, &pool->rounds);
    for (size_t i = 1; i < pool->threads; i++)
        pthread_join(pool->helpers[i], NULL);
    pthread_mutex_destroy(&pool->mutex);
    pthread_cond_destroy(&pool->changed);
    free(pool->helpers);
    free(pool);
}

size_t thread_pool_size(const ThreadPool *pool)
{
    return pool->threads;
}

void thread_pool_run(ThreadPool *pool, size_t count, ThreadPoolWork *work, void *data)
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

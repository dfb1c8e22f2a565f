#include "util/thread_pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

enum { SPIN_MICROSECONDS = 100 }; /* how long a thread polls before it sleeps */

struct ThreadPool {
    pthread_t *workers; /* from index 1; thread 0 is the caller */
    size_t threads;
    atomic_size_t started; /* workers that have taken their thread number */
    pthread_mutex_t mutex;
    pthread_cond_t changed; /* signalled when `loops` or `finished` grows */
    atomic_size_t loops;    /* loops begun */
    atomic_size_t joined;   /* how often a worker has joined a loop, over all loops */
    atomic_size_t finished; /* and how often one has left again */
    atomic_bool is_open;    /* a worker that joins may read the fields below */
    atomic_bool is_closing; /* the workers are to exit */
    ThreadPoolWork *work;   /* of the current loop */
    void *data;
    size_t count;
    atomic_size_t next; /* the first index that no thread has taken */
};

static int64_t microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Waits until `counter` reaches `wanted`. It spins first, because waking from sleep takes longer
 * than many of the loops do. */
static void wait_until(ThreadPool *pool, const atomic_size_t *counter, size_t wanted)
{
    for (int64_t until = microseconds() + SPIN_MICROSECONDS; microseconds() < until;)
        if (*counter >= wanted)
            return;
    pthread_mutex_lock(&pool->mutex);
    while (*counter < wanted)
        pthread_cond_wait(&pool->changed, &pool->mutex);
    pthread_mutex_unlock(&pool->mutex);
}

static void increment(ThreadPool *pool, atomic_size_t *counter)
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

static void *worker_main(void *data)
{
    ThreadPool *pool = data;
    size_t thread = ++pool->started;
    for (size_t seen = 0;;) {
        wait_until(pool, &pool->loops, seen + 1);
        seen = pool->loops;
        if (pool->is_closing)
            return NULL;
        pool->joined++;
        if (pool->is_open)
            take_indices(pool, thread);
        increment(pool, &pool->finished);
    }
}

ThreadPool *thread_pool_new(size_t threads)
{
    ThreadPool *pool = abort_if_null(malloc(sizeof(ThreadPool)));
    *pool = (ThreadPool){.workers = abort_if_null(calloc(threads, sizeof(pthread_t))),
                         .threads = 1,
                         .mutex = PTHREAD_MUTEX_INITIALIZER,
                         .changed = PTHREAD_COND_INITIALIZER};
    while (pool->threads < threads &&
           pthread_create(&pool->workers[pool->threads], NULL, worker_main, pool) == 0)
        pool->threads++;
    return pool;
}

void thread_pool_free(ThreadPool *pool)
{
    pool->is_closing = true;
    increment(pool, &pool->loops);
    for (size_t i = 1; i < pool->threads; i++)
        pthread_join(pool->workers[i], NULL);
    pthread_mutex_destroy(&pool->mutex);
    pthread_cond_destroy(&pool->changed);
    free(pool->workers);
    free(pool);
}

size_t thread_pool_size(const ThreadPool *pool)
{
    return pool->threads;
}

void thread_pool_run(ThreadPool *pool, size_t count, ThreadPoolWork *work, void *data)
{
    bool parallel = count > 1 && pool->threads > 1;
    pool->work = work;
    pool->data = data;
    pool->count = count;
    pool->next = 0;
    if (!parallel) {
        take_indices(pool, 0);
        return;
    }
    pool->is_open = true;
    increment(pool, &pool->loops);
    take_indices(pool, 0);
    pool->is_open = false;
    /* Only the workers that have joined are waited for. On a busy machine the others may not run
     * for milliseconds. */
    size_t joined = 0;
    do {
        joined = pool->joined;
        wait_until(pool, &pool->finished, joined);
    } while (pool->joined != joined);
}

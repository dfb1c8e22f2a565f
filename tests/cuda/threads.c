#include "tests/cuda/threads.h"

#include "tensor/cuda/kernels.h"

#include <stdio.h>
#include <ucontext.h>

/* The C library's swapcontext() makes a system call each time, and a test switches a hundred
 * million times. The compiler's own jumps do not, but ASan must not take them for exceptions. */
#define SWITCHES __attribute__((noinline, no_sanitize("address", "undefined")))

enum { STACK_BYTES = 64 << 10 };

typedef void *Jump[5];
typedef enum { ENDED, AT_BARRIER, AT_EXCHANGE } Waiting;

typedef struct {
    Jump jump;
    Waiting waiting;
    int barrier_id;
    LaneData data;
} Thread;

Triple thread_index, block_index, grid_size;

static struct {
    const HostKernel *kernel;
    const void *arguments;
    Jump scheduler;
    Thread threads[BLOCK];
    LaneData exchanged[WARP];
    bool voted;
    size_t blocks; /* so far */
} gpu;

static SWITCHES void jump_to(Jump to)
{
    __builtin_longjmp(to, 1);
}

static SWITCHES void save_and_jump(Jump from, Jump to)
{
    if (!__builtin_setjmp(from))
        jump_to(to);
}

/* A caller that could see the function would count on its leaving some registers alone. */
static void (*const volatile switch_thread)(Jump from, Jump to) = save_and_jump;

static void wait_as(Waiting waiting, int barrier_id, LaneData data)
{
    Thread *thread = &gpu.threads[thread_index.x];
    thread->waiting = waiting;
    thread->barrier_id = barrier_id;
    thread->data = data;
    switch_thread(thread->jump, gpu.scheduler);
}

bool block_barrier(bool vote, int barrier_id)
{
    wait_as(AT_BARRIER, barrier_id, (LaneData){vote});
    return gpu.voted;
}

const LaneData *warp_exchange(LaneData data)
{
    wait_as(AT_EXCHANGE, 0, data);
    return gpu.exchanged;
}

static void thread_main(void)
{
    for (;;) {
        wait_as(ENDED, 0, (LaneData){0});
        gpu.kernel->call(gpu.arguments);
    }
}

static SWITCHES void start_thread(void)
{
    static char stacks[BLOCK][STACK_BYTES];
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stacks[thread_index.x], .ss_size = STACK_BYTES};
    makecontext(&context, thread_main, 0);
    if (!__builtin_setjmp(gpu.scheduler))
        setcontext(&context);
}

static void (*const volatile start)(void) = start_thread;

static void assert_converged(const Thread *threads, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (threads[i].waiting == threads->waiting && threads[i].barrier_id == threads->barrier_id)
            continue;
        (void)fprintf(stderr, "thread %td of block %u diverges from thread %td\n",
                      threads + i - gpu.threads, block_index.x, threads - gpu.threads);
        abort();
    }
}

static unsigned in_turn(unsigned index, unsigned count)
{
    return gpu.blocks % 2 ? count - 1 - index : index;
}

static void run_warp(unsigned first)
{
    const Thread *lanes = &gpu.threads[first];
    do {
        for (unsigned i = 0; i < WARP; i++) {
            thread_index.x = first + in_turn(i, WARP);
            switch_thread(gpu.scheduler, gpu.threads[thread_index.x].jump);
        }
        assert_converged(lanes, WARP);
        for (size_t i = 0; i < WARP; i++)
            gpu.exchanged[i] = lanes[i].data;
    } while (lanes->waiting == AT_EXCHANGE);
}

static void run_block(void)
{
    do {
        for (unsigned i = 0; i < WARPS; i++)
            run_warp(in_turn(i, WARPS) * WARP);
        assert_converged(gpu.threads, BLOCK);
        gpu.voted = false;
        for (size_t i = 0; i < BLOCK; i++)
            gpu.voted |= gpu.threads[i].data.word != 0;
    } while (gpu.threads->waiting == AT_BARRIER);
    gpu.blocks++;
}

void threads_run(const HostKernel *kernel, Triple grid, const void *arguments)
{
    for (thread_index.x = 0; !gpu.kernel && thread_index.x < BLOCK; thread_index.x++)
        start();
    gpu.kernel = kernel;
    gpu.arguments = arguments;
    grid_size = grid;
    for (block_index.z = 0; block_index.z < grid.z; block_index.z++)
        for (block_index.y = 0; block_index.y < grid.y; block_index.y++)
            for (block_index.x = 0; block_index.x < grid.x; block_index.x++)
                run_block();
}

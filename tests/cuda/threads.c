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
    int place;
    uint32_t word;
} Thread;

Triple thread_index, block_index, grid_size;

static struct {
    const HostKernel *kernel;
    const void *arguments;
    Jump scheduler;
    Thread threads[BLOCK];
    uint32_t exchanged[WARP];
    bool voted;
    size_t blocks; /* so far */
} card;

static SWITCHES void leap(Jump to)
{
    __builtin_longjmp(to, 1);
}

static SWITCHES void save_and_leap(Jump from, Jump to)
{
    if (!__builtin_setjmp(from))
        leap(to);
}

/* A caller that could see the function would count on its leaving some registers alone. */
static void (*const volatile pass)(Jump from, Jump to) = save_and_leap;

static void wait_as(Waiting waiting, int place, uint32_t word)
{
    Thread *thread = &card.threads[thread_index.x];
    thread->waiting = waiting;
    thread->place = place;
    thread->word = word;
    pass(thread->jump, card.scheduler);
}

bool threads_meet(bool vote, int place)
{
    wait_as(AT_BARRIER, place, vote);
    return card.voted;
}

const uint32_t *lanes_exchange(uint32_t word)
{
    wait_as(AT_EXCHANGE, 0, word);
    return card.exchanged;
}

static void live(void)
{
    for (;;) {
        wait_as(ENDED, 0, 0);
        card.kernel->call(card.arguments);
    }
}

static SWITCHES void start_thread(void)
{
    static char stacks[BLOCK][STACK_BYTES];
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stacks[thread_index.x], .ss_size = STACK_BYTES};
    makecontext(&context, live, 0);
    if (!__builtin_setjmp(card.scheduler))
        setcontext(&context);
}

static void (*const volatile start)(void) = start_thread;

static void insist_on_meeting(const Thread *threads, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (threads[i].waiting == threads->waiting && threads[i].place == threads->place)
            continue;
        (void)fprintf(stderr, "thread %td of block %u parts from thread %td\n",
                      threads + i - card.threads, block_index.x, threads - card.threads);
        abort();
    }
}

static unsigned in_turn(unsigned index, unsigned count)
{
    return card.blocks % 2 ? count - 1 - index : index;
}

static void run_warp(unsigned first)
{
    const Thread *lanes = &card.threads[first];
    do {
        for (unsigned i = 0; i < WARP; i++) {
            thread_index.x = first + in_turn(i, WARP);
            pass(card.scheduler, card.threads[thread_index.x].jump);
        }
        insist_on_meeting(lanes, WARP);
        for (size_t i = 0; i < WARP; i++)
            card.exchanged[i] = lanes[i].word;
    } while (lanes->waiting == AT_EXCHANGE);
}

static void run_block(void)
{
    do {
        for (unsigned i = 0; i < WARPS; i++)
            run_warp(in_turn(i, WARPS) * WARP);
        insist_on_meeting(card.threads, BLOCK);
        card.voted = false;
        for (size_t i = 0; i < BLOCK; i++)
            card.voted |= card.threads[i].word != 0;
    } while (card.threads->waiting == AT_BARRIER);
    card.blocks++;
}

void threads_run(const HostKernel *kernel, Triple grid, const void *arguments)
{
    for (thread_index.x = 0; !card.kernel && thread_index.x < BLOCK; thread_index.x++)
        start();
    card.kernel = kernel;
    card.arguments = arguments;
    grid_size = grid;
    for (block_index.z = 0; block_index.z < grid.z; block_index.z++)
        for (block_index.y = 0; block_index.y < grid.y; block_index.y++)
            for (block_index.x = 0; block_index.x < grid.x; block_index.x++)
                run_block();
}

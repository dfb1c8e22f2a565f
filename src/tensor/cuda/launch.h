/* A queue of kernel launches, which go to the stream together.
 *
 * A small network's training step is some fifty kernels, each of which runs for about as long as
 * the host takes to launch it. Every step has the same kernels, with other arguments. So a step is
 * launched as a CUDA graph, which is built once and then only has its arguments changed. */
#pragma once

#include "tensor/cuda/kernels.h"

#include <cuda_runtime_api.h>

enum { MAX_QUEUED_LAUNCHES = 256, CACHED_GRAPHS = 4 };

#define ARGUMENTS_MEMBER(name, Arguments) Arguments name;

typedef struct {
    void (*kernel)(void);
    dim3 grid;
    union {
        EACH_KERNEL(ARGUMENTS_MEMBER)
    } arguments;
} Launch;

/* A chain of kernels, each of which waits for the one before it. */
typedef struct {
    cudaGraph_t graph; /* NULL if this entry of the cache is unused */
    cudaGraphExec_t executable;
    size_t count;
    void (*kernels[MAX_QUEUED_LAUNCHES])(void);
    cudaGraphNode_t nodes[MAX_QUEUED_LAUNCHES];
} KernelGraph;

/* Starts as all zeros. To queue a launch, fill in `launches[count++]`. */
typedef struct {
    Launch launches[MAX_QUEUED_LAUNCHES];
    size_t count;
    KernelGraph graphs[CACHED_GRAPHS];
    size_t graphs_built; /* the oldest graph makes way for a new one */
} LaunchQueue;

/* Both send the queued launches to the stream, and empty the queue. The second uses a graph, and is
 * for kernels that are likely to come again in the same order. */
cudaError_t launch_queue_flush(LaunchQueue *queue, cudaStream_t stream);
cudaError_t launch_queue_flush_as_graph(LaunchQueue *queue, cudaStream_t stream);
/* Frees the graphs. */
void launch_queue_clear(LaunchQueue *queue);

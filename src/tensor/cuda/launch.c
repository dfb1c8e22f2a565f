#include "tensor/cuda/launch.h"

enum { MIN_GRAPH_KERNELS = 8 }; /* fewer are launched as fast one by one */

static const dim3 block_size = {BLOCK, 1, 1};

cudaError_t launch_queue_flush(LaunchQueue *queue, cudaStream_t stream)
{
    cudaError_t status = cudaSuccess;
    for (size_t i = 0; i < queue->count && status == cudaSuccess; i++) {
        Launch *launch = &queue->launches[i];
        void *arguments = &launch->arguments;
        status = cudaLaunchKernel((const void *)launch->kernel, launch->grid, block_size,
                                  &arguments, 0, stream);
    }
    queue->count = 0;
    return status;
}

static void graph_clear(KernelGraph *graph)
{
    if (graph->executable)
        cudaGraphExecDestroy(graph->executable);
    if (graph->graph)
        cudaGraphDestroy(graph->graph);
    *graph = (KernelGraph){0};
}

void launch_queue_clear(LaunchQueue *queue)
{
    for (size_t i = 0; i < CACHED_GRAPHS; i++)
        graph_clear(&queue->graphs[i]);
}

/* `arguments` must last as long as the result. */
static struct cudaKernelNodeParams node_for(Launch *launch, void **arguments)
{
    *arguments = &launch->arguments;
    return (struct cudaKernelNodeParams){.func = (void *)launch->kernel,
                                         .gridDim = launch->grid,
                                         .blockDim = block_size,
                                         .kernelParams = arguments};
}

static cudaError_t graph_build(KernelGraph *graph, LaunchQueue *queue)
{
    graph_clear(graph);
    cudaError_t status = cudaGraphCreate(&graph->graph, 0);
    for (size_t i = 0; i < queue->count && status == cudaSuccess; i++) {
        void *arguments = NULL;
        struct cudaKernelNodeParams node = node_for(&queue->launches[i], &arguments);
        graph->kernels[graph->count++] = queue->launches[i].kernel;
        status = cudaGraphAddKernelNode(&graph->nodes[i], graph->graph,
                                        i > 0 ? &graph->nodes[i - 1] : NULL, i > 0, &node);
    }
    return status == cudaSuccess
               ? cudaGraphInstantiateWithFlags(&graph->executable, graph->graph, 0)
               : status;
}

/* Earlier launches of the graph that have yet to run keep their own arguments. */
static cudaError_t graph_update(KernelGraph *graph, LaunchQueue *queue)
{
    cudaError_t status = cudaSuccess;
    for (size_t i = 0; i < queue->count && status == cudaSuccess; i++) {
        void *arguments = NULL;
        struct cudaKernelNodeParams node = node_for(&queue->launches[i], &arguments);
        status = cudaGraphExecKernelNodeSetParams(graph->executable, graph->nodes[i], &node);
    }
    return status;
}

/* The cached graph that has the queued kernels, or NULL. */
static KernelGraph *find_graph(LaunchQueue *queue)
{
    for (KernelGraph *graph = queue->graphs; graph < queue->graphs + CACHED_GRAPHS; graph++) {
        bool same = graph->count == queue->count;
        for (size_t i = 0; same && i < queue->count; i++)
            same = graph->kernels[i] == queue->launches[i].kernel;
        if (same)
            return graph;
    }
    return NULL;
}

cudaError_t launch_queue_flush_as_graph(LaunchQueue *queue, cudaStream_t stream)
{
    if (queue->count < MIN_GRAPH_KERNELS)
        return launch_queue_flush(queue, stream);
    KernelGraph *cached = find_graph(queue);
    KernelGraph *graph = cached ? cached : &queue->graphs[queue->graphs_built++ % CACHED_GRAPHS];
    cudaError_t status = cached ? graph_update(graph, queue) : graph_build(graph, queue);
    queue->count = 0;
    return status == cudaSuccess ? cudaGraphLaunch(graph->executable, stream) : status;
}

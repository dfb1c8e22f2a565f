#include "tests/cuda/runtime.h"

#include "tensor/cuda/cuda_device.h"
#include "tests/cuda/threads.h"

#include <glib.h>
#include <stdio.h>

enum { MAX_ARGUMENTS = 384, MAX_BLOCKS_DOWN = 65535 };

typedef struct {
    void (*work)(const void *arguments);
    _Alignas(16) char arguments[MAX_ARGUMENTS];
} Work;

struct CUstream_st {
    GArray *queue; /* of Work */
};

static struct {
    GRecMutex mutex;
    GTree *ends; /* each allocation's end, keyed by its start */
    size_t used, launches;
    bool broken;
} gpu;

#define LOCKED g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&gpu.mutex)

static size_t setting(const char *name, size_t fallback)
{
    return g_getenv(name) ? g_ascii_strtoull(g_getenv(name), NULL, 10) : fallback;
}

static size_t all_bytes(void)
{
    return RESERVE_BYTES + (setting("EMULATED_SPARE_MB", 4096) << 20);
}

static cudaError_t current_status(void)
{
    LOCKED;
    return gpu.broken ? cudaErrorLaunchFailure : cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    *count = 1;
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *driverVersion)
{
    *driverVersion = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device UNUSED)
{
    *prop = (struct cudaDeviceProp){.name = "Emulated GPU",
                                    .totalGlobalMem = all_bytes(),
                                    .major = (int)setting("EMULATED_MAJOR", 8)};
    return cudaSuccess;
}

cudaError_t cudaGetLastError(void)
{
    return current_status();
}

const char *cudaGetErrorString(cudaError_t error)
{
    if (error == cudaErrorLaunchFailure)
        return "unspecified launch failure";
    return error == cudaErrorMemoryAllocation ? "out of memory" : "invalid argument";
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    LOCKED;
    *total = all_bytes();
    *free = *total - gpu.used;
    return current_status();
}

static int descending(const void *a, const void *b)
{
    return ((uintptr_t)a < (uintptr_t)b) - ((uintptr_t)a > (uintptr_t)b);
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    LOCKED;
    if (gpu.broken || gpu.used + size > all_bytes())
        return gpu.broken ? current_status() : cudaErrorMemoryAllocation;
    gpu.ends = gpu.ends ? gpu.ends : g_tree_new(descending);
    *devPtr = memset(g_malloc(size), 0xff, size);
    g_tree_insert(gpu.ends, *devPtr, (char *)*devPtr + size);
    gpu.used += size;
    return cudaSuccess;
}

cudaError_t cudaFree(void *devPtr)
{
    LOCKED;
    if (devPtr) {
        gpu.used -= (size_t)((char *)g_tree_lookup(gpu.ends, devPtr) - (char *)devPtr);
        g_assert_true(g_tree_remove(gpu.ends, devPtr));
    }
    g_free(devPtr);
    return current_status();
}

bool is_on_gpu(const void *memory, size_t bytes)
{
    LOCKED;
    GTreeNode *node = gpu.ends ? g_tree_lower_bound(gpu.ends, memory) : NULL;
    return node && (uintptr_t)memory + bytes <= (uintptr_t)g_tree_node_value(node);
}

cudaError_t cudaMallocHost(void **ptr, size_t size)
{
    *ptr = g_malloc(size);
    return cudaSuccess;
}

cudaError_t cudaFreeHost(void *ptr)
{
    g_free(ptr);
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned int flags UNUSED)
{
    if (current_status() != cudaSuccess)
        return current_status();
    *pStream = g_new(struct CUstream_st, 1);
    (*pStream)->queue = g_array_new(false, false, sizeof(Work));
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    LOCKED;
    g_array_unref(stream->queue);
    g_free(stream);
    FILE *tally = g_getenv("EMULATED_TALLY") ? fopen(g_getenv("EMULATED_TALLY"), "ae") : NULL;
    if (tally) {
        (void)fprintf(tally, "%zu\n", gpu.launches);
        (void)fclose(tally);
    }
    return current_status();
}

cudaError_t stream_queue(cudaStream_t stream, void (*work)(const void *arguments),
                         const void *arguments, size_t size)
{
    Work item = {work, {0}};
    g_assert_cmpuint(size, <=, sizeof item.arguments);
    memcpy(item.arguments, arguments, size);
    g_array_append_val(stream->queue, item);
    return current_status();
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    LOCKED;
    for (size_t i = 0; i < stream->queue->len && !gpu.broken; i++)
        g_array_index(stream->queue, Work, i).work(g_array_index(stream->queue, Work, i).arguments);
    g_array_set_size(stream->queue, 0);
    return current_status();
}

typedef struct {
    void *to;
    const void *from; /* or NULL, to fill */
    size_t bytes;
    int fill_byte;
} Copy;

static void copy(const void *arguments)
{
    const Copy *own = arguments;
    if (own->from)
        memcpy(own->to, own->from, own->bytes);
    else
        memset(own->to, own->fill_byte, own->bytes);
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    if (count > 0 && (is_on_gpu(dst, count) == (kind == cudaMemcpyDeviceToHost) ||
                      is_on_gpu(src, count) == (kind == cudaMemcpyHostToDevice)))
        return cudaErrorInvalidValue;
    return stream_queue(stream, copy, &(Copy){dst, src, count, 0}, sizeof(Copy));
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream)
{
    return is_on_gpu(devPtr, count)
               ? stream_queue(stream, copy, &(Copy){devPtr, NULL, count, value}, sizeof(Copy))
               : cudaErrorInvalidValue;
}

typedef struct {
    const HostKernel *kernel;
    Triple grid;
    _Alignas(16) char arguments[MAX_ARGUMENTS - 32];
} HostLaunch;

static void launch(const void *arguments)
{
    const HostLaunch *own = arguments;
    gpu.broken = ++gpu.launches > setting("EMULATED_LAUNCHES", SIZE_MAX);
    if (!gpu.broken && gpu.launches != setting("EMULATED_LOSS", 0))
        threads_run(own->kernel, own->grid, own->arguments);
}

/* False if a GPU would refuse the launch. */
static bool prepare_launch(const struct cudaKernelNodeParams *given, HostLaunch *own)
{
    dim3 grid = given->gridDim;
    dim3 block = given->blockDim;
    *own = (HostLaunch){host_kernel(given->func), {grid.x, grid.y, grid.z}, {0}};
    if (!own->kernel || own->kernel->size > sizeof own->arguments || given->sharedMemBytes > 0 ||
        block.x != BLOCK || block.y * block.z != 1 || grid.x == 0 || grid.y == 0 || grid.z == 0 ||
        grid.x > INT32_MAX || MAX(grid.y, grid.z) > MAX_BLOCKS_DOWN)
        return false;
    memcpy(own->arguments, given->kernelParams[0], own->kernel->size);
    return true;
}

cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                             size_t sharedMem, cudaStream_t stream)
{
    struct cudaKernelNodeParams given = {(void *)func,        gridDim, blockDim,
                                         (unsigned)sharedMem, args,    NULL};
    HostLaunch own;
    return prepare_launch(&given, &own) ? stream_queue(stream, launch, &own, sizeof own)
                                        : cudaErrorInvalidValue;
}

/* A graph must be a chain. Its executable form shares its nodes. */
struct CUgraphNode_st {
    HostLaunch launch;
};

struct CUgraph_st {
    GPtrArray *nodes;
};

struct CUgraphExec_st {
    GPtrArray *nodes;
};

cudaError_t cudaGraphCreate(cudaGraph_t *pGraph, unsigned int flags UNUSED)
{
    *pGraph = g_new(struct CUgraph_st, 1);
    (*pGraph)->nodes = g_ptr_array_new_with_free_func(g_free);
    return cudaSuccess;
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *pGraphNode, cudaGraph_t graph,
                                   const cudaGraphNode_t *pDependencies, size_t numDependencies,
                                   const struct cudaKernelNodeParams *pNodeParams)
{
    size_t before = graph->nodes->len;
    bool follows_last = numDependencies == MIN(before, 1) &&
                        (before == 0 || *pDependencies == graph->nodes->pdata[before - 1]);
    *pGraphNode = g_new(struct CUgraphNode_st, 1);
    g_ptr_array_add(graph->nodes, *pGraphNode);
    return follows_last && prepare_launch(pNodeParams, &(*pGraphNode)->launch)
               ? cudaSuccess
               : cudaErrorInvalidValue;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                          unsigned long long flags UNUSED)
{
    *pGraphExec = g_new(struct CUgraphExec_st, 1);
    (*pGraphExec)->nodes = g_ptr_array_ref(graph->nodes);
    return cudaSuccess;
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t hGraphExec, cudaGraphNode_t node,
                                             const struct cudaKernelNodeParams *pNodeParams)
{
    return g_ptr_array_find(hGraphExec->nodes, node, NULL) &&
                   prepare_launch(pNodeParams, &node->launch)
               ? cudaSuccess
               : cudaErrorInvalidValue;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream)
{
    for (size_t i = 0; i < graphExec->nodes->len; i++)
        stream_queue(stream, launch, graphExec->nodes->pdata[i], sizeof(HostLaunch));
    return current_status();
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec)
{
    g_ptr_array_unref(graphExec->nodes);
    g_free(graphExec);
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    g_ptr_array_unref(graph->nodes);
    g_free(graph);
    return cudaSuccess;
}

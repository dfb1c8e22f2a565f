/* What the CUDA back end's files share: a stream, its memory, and launching kernels. Operations are
 * queued and return at once. Errors are sticky: the first one is kept, and nothing
 * more is queued after it. */
#pragma once

#include "tensor/cuda/cublas.h"
#include "tensor/cuda/launch.h"

enum { RESERVE_BYTES = 768 << 20 }; /* memory that tensors leave free, for scratch and for cuBLAS */

enum { BUSY_BLOCKS = 160 }; /* that keep a large GPU busy; split-K never makes more */

/* Gemm.partials and Gemm.arrivals, for each product of a launch. */
typedef struct {
    float partials[MAX_GEMMS][BUSY_BLOCKS * TILE * TILE];
    uint32_t arrivals[MAX_GEMMS][BUSY_BLOCKS];
} SplitKMemory;

enum { MAX_WORKERS = 6 }; /* more threads would only queue for the GPU */

typedef struct {
    Device device;
    BackendOps ops;      /* what `device.ops` points to */
    cudaStream_t stream; /* call cuda_flush() before using it */
    LaunchQueue queue;
    Cublas cublas;
    cublasHandle_t blas; /* NULL until the first product that needs cuBLAS */
    char *staging;       /* pinned host memory, through which all copies pass */
    size_t staged;       /* how many bytes of `staging` the stream may still read */
    float *scratch;
    size_t scratch_size;
    /* The input of the last packed product, while `scratch` holds it in bfloat16; or else NULL. */
    const float *rounded_input;
    Device *workers[MAX_WORKERS]; /* the first is the device itself; others open on demand */
    size_t worker_count;
    SplitKMemory *split_k;    /* on the GPU */
    FixedMessage name, error; /* `error` is empty until something fails */
} CudaDevice;

static inline CudaDevice *cuda_of(Device *device)
{
    return (CudaDevice *)device;
}

/* NULL for an absent tensor. */
static inline float *data_of(Tensor tensor)
{
    return tensor.storage ? (float *)tensor.storage + tensor.offset : NULL;
}

static inline const uint32_t *indices_of(Tensor tensor)
{
    return (const uint32_t *)data_of(tensor);
}

static inline uint32_t rows_of(Tensor tensor)
{
    return (uint32_t)tensor.rows;
}

static inline uint32_t width_of(Tensor tensor)
{
    return (uint32_t)tensor.columns;
}

static inline bool cuda_ok(const CudaDevice *gpu)
{
    return gpu->error.text[0] == '\0';
}

/* Both record a failure, with the `activity` in which it happened, and return cuda_ok(). */
bool cuda_fail(CudaDevice *gpu, const char *activity, const char *reason);
bool cuda_check(CudaDevice *gpu, const char *activity, cudaError_t status);

/* Scratch memory on the GPU, valid until the next call; NULL after a failure. Growing it waits for
 * the stream. */
float *cuda_scratch(CudaDevice *gpu, size_t elements);
/* Within the GPU's memory. */
void cuda_copy(CudaDevice *gpu, float *to, const float *from, size_t elements);

/* Sends the queued kernels to the stream, and returns cuda_ok(). */
bool cuda_flush(CudaDevice *gpu);
/* Also waits for them. */
bool cuda_synchronise(CudaDevice *gpu);
/* As cuda_flush(), for a training step that will come again (see launch.h). */
void cuda_end_step(CudaDevice *gpu);

/* The number of blocks in each dimension. */
typedef struct {
    size_t x, y;
} LaunchGrid;

#define BLOCKS(count) ((LaunchGrid){(count), 1})
#define THREADS(count) BLOCKS(ceil_div((count), BLOCK))

/* Queues a kernel, with a copy of its arguments. Does nothing for an empty grid. */
void cuda_launch(CudaDevice *gpu, void (*kernel)(void), LaunchGrid grid, const void *arguments,
                 size_t size);

/* Defines launch_NAME(gpu, grid, arguments) for each kernel. */
#define DEFINE_LAUNCH(name, Arguments)                                                             \
    static inline void launch_##name(CudaDevice *gpu, LaunchGrid grid, Arguments arguments)        \
    {                                                                                              \
        cuda_launch(gpu, (void (*)(void))(name), grid, &arguments, sizeof arguments);              \
    }
EACH_KERNEL(DEFINE_LAUNCH)

/* Adds `count` partial sums to two tensors (see SumPartialsArgs). `second` may be absent. */
static inline void cuda_sum_partials(CudaDevice *gpu, const float *partials, size_t count,
                                     Tensor first, Tensor second)
{
    size_t size = tensor_size(first) + tensor_size(second);
    launch_sum_partials_kernel(gpu, BLOCKS(ceil_div(size, WARP)),
                               (SumPartialsArgs){partials, data_of(first), data_of(second),
                                                 (uint32_t)count, (uint32_t)tensor_size(first),
                                                 (uint32_t)size});
}

/* Each file fills in its own part of the table. */
void cuda_add_memory_ops(BackendOps *ops);
void cuda_add_row_ops(BackendOps *ops);
void cuda_add_gemm_ops(BackendOps *ops);
void cuda_add_packed_ops(BackendOps *ops);
void cuda_add_attention_ops(BackendOps *ops);

/* Creates the stream and its own memory. False, with `gpu->error` set, if that fails. */
bool cuda_open_stream(CudaDevice *gpu);
void cuda_close_stream(CudaDevice *gpu);

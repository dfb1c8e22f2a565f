/* What the CUDA back end's files share: a stream, its memory, and launching. The first failure is
 * kept as the card's fault, and nothing is started after it. */
#pragma once

#include "tensor/cuda/cublas.h"
#include "tensor/cuda/kernels.h"

#include <cuda_runtime_api.h>

enum { RESERVE_BYTES = 768 << 20 }; /* that tensors leave free, for scratch and for cuBLAS */

typedef struct {
    Device device;
    cudaStream_t stream;
    Cublas cublas;
    cublasHandle_t blas; /* NULL until it is needed */
    char *staging;       /* pinned; writes queue in it */
    size_t staged;       /* bytes of it that the stream may still read */
    float *scratch;
    size_t scratch_size;
    FixedMessage name, error; /* the latter is empty while all is well */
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

static inline bool cuda_ok(const CudaDevice *card)
{
    return card->error.text[0] == '\0';
}

/* Keeps a failure. Both return cuda_ok(). */
bool cuda_fail(CudaDevice *card, const char *doing, const char *reason);
bool cuda_check(CudaDevice *card, const char *doing, cudaError_t status);

/* Room that lasts until the next call, or NULL. */
float *cuda_scratch(CudaDevice *card, size_t cells);
void cuda_copy(CudaDevice *card, float *to, const float *from, size_t cells);

typedef struct {
    size_t x, y, z;
} LaunchGrid;

#define BLOCKS(count) ((LaunchGrid){(count), 1, 1})

/* Does nothing for an empty grid. */
void cuda_launch(CudaDevice *card, const char *name, void (*kernel)(void), LaunchGrid grid,
                 void *arguments);

/* launch_NAME(card, grid, arguments), for each kernel. */
#define DEFINE_LAUNCH(name, Arguments)                                                             \
    static inline void launch_##name(CudaDevice *card, LaunchGrid grid, Arguments arguments)       \
    {                                                                                              \
        cuda_launch(card, #name, (void (*)(void))(name), grid, &arguments);                        \
    }
EACH_KERNEL(DEFINE_LAUNCH)

/* Adds `count` parts to two tensors, of which the second may be absent. */
static inline void cuda_sum_partials(CudaDevice *card, const float *parts, size_t count,
                                     Tensor first, Tensor second)
{
    size_t cells = tensor_size(first) + tensor_size(second);
    launch_sum_parts(card, BLOCKS(ceil_div(cells, WARP)),
                     (SummedParts){parts, data_of(first), data_of(second), (uint32_t)count,
                                   (uint32_t)tensor_size(first), (uint32_t)cells});
}

/* Each file fills in its own operations. */
void memory_operations(BackendOps *operations);
void row_operations(BackendOps *operations);
void product_operations(BackendOps *operations);
void attention_operations(BackendOps *operations);

/* False, with a fault, if the stream and its staging cannot be had. */
bool memory_open(CudaDevice *card);
void memory_close(CudaDevice *card);

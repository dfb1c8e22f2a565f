/* What the CUDA back end's files share: a stream, its memory, and launching. The first failure is
 * kept as the card's fault, and nothing is started after it. */
#pragma once

#include "compute/cuda/cublas.h"
#include "compute/cuda/kernels.h"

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
    size_t scratch_cells;
    Words name, fault; /* the latter is empty while all is well */
} Card;

static inline Card *card_of(Device *device)
{
    return (Card *)device;
}

/* NULL for an absent tensor. */
static inline float *cells_of(Tensor tensor)
{
    return tensor.storage ? (float *)tensor.storage + tensor.offset : NULL;
}

static inline const uint32_t *indices_of(Tensor tensor)
{
    return (const uint32_t *)cells_of(tensor);
}

static inline uint32_t rows_of(Tensor tensor)
{
    return (uint32_t)tensor.rows;
}

static inline uint32_t width_of(Tensor tensor)
{
    return (uint32_t)tensor.columns;
}

static inline bool card_works(const Card *card)
{
    return card->fault.text[0] == '\0';
}

/* Keeps a failure. Both return card_works(). */
bool card_fail(Card *card, const char *doing, const char *reason);
bool card_accept(Card *card, const char *doing, cudaError_t status);

/* Room that lasts until the next call, or NULL. */
float *card_scratch(Card *card, size_t cells);
void card_copy(Card *card, float *to, const float *from, size_t cells);

typedef struct {
    size_t x, y, z;
} Grid;

#define BLOCKS(count) ((Grid){(count), 1, 1})

/* Does nothing for an empty grid. */
void card_launch(Card *card, const char *name, void (*kernel)(void), Grid grid, void *arguments);

/* launch_NAME(card, grid, arguments), for each kernel. */
#define DEFINE_LAUNCH(name, Arguments)                                                             \
    static inline void launch_##name(Card *card, Grid grid, Arguments arguments)                   \
    {                                                                                              \
        card_launch(card, #name, (void (*)(void))(name), grid, &arguments);                        \
    }
EACH_KERNEL(DEFINE_LAUNCH)

/* Adds `count` parts to two tensors, of which the second may be absent. */
static inline void card_sum_parts(Card *card, const float *parts, size_t count, Tensor first,
                                  Tensor second)
{
    size_t cells = tensor_cells(first) + tensor_cells(second);
    launch_sum_parts(card, BLOCKS(pieces_of(cells, WARP)),
                     (SummedParts){parts, cells_of(first), cells_of(second), (uint32_t)count,
                                   (uint32_t)tensor_cells(first), (uint32_t)cells});
}

/* Each file fills in its own operations. */
void memory_operations(Operations *operations);
void row_operations(Operations *operations);
void product_operations(Operations *operations);
void attention_operations(Operations *operations);

/* False, with a fault, if the stream and its staging cannot be had. */
bool memory_open(Card *card);
void memory_close(Card *card);

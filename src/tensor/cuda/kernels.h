/* The card's kernels and what each takes. They are written in the part of CUDA that is also C, so
 * that the tests can run the same source on the host.
 *
 * Every block has BLOCK threads. No kernel adds atomically, so a seed gives one result on one kind
 * of card. None takes more than a float's alignment for granted. */
#pragma once

#include "tensor/dropout.h"

enum { WARP = 32, WARPS = 4, BLOCK = WARP * WARPS };

/* A block for each BLOCK cells. */

typedef struct {
    float *values, *gradients, *means, *variances;
    size_t count;
    float keep, pace, correction, beta1, beta2, epsilon;
} AdamCells;

typedef struct {
    float *gate, *in, *out;
    const float *of_out; /* NULL going forward */
    size_t count;
    bool gelu;
} GateCells;

/* A warp for each row. */

/* to[r] = from[indices[r]], or with `scatter` to[indices[r]] = from[r]. */
typedef struct {
    const float *from;
    const uint32_t *indices;
    float *to;
    uint32_t rows, width;
    bool scatter, add;
} MovedRows;

typedef struct {
    float *cells;
    const float *turns;
    uint32_t rows, width, head_width;
    float direction;
} TurnedRows;

typedef struct {
    const float *in, *gain, *bias;
    float *normal; /* comes in as the branch */
    float *scales, *out;
    uint32_t rows, width;
    DropoutMask mask;
    float epsilon;
} NormedRows;

/* A block for each row. */

/* To bfloat16, with zeros to the end of the stride. */
typedef struct {
    const float *from;
    uint16_t *to;
    uint32_t width, stride;
} RoundedRows;

typedef struct {
    float *cells;
    const float *bias; /* or NULL */
    uint32_t width;
    bool gelu;
} FinishedRows;

typedef struct {
    const float *in, *gain;
    const float *of_out; /* NULL going forward */
    float *out;          /* going backward, the gradient of `in` */
    uint32_t width;
    float epsilon;
} RmsRows;

/* Without labels, the softmax alone. */
typedef struct {
    float *logits;
    const uint32_t *labels;
    const float *emphases; /* or NULL */
    float *losses;
    uint32_t classes;
    float smoothing, weight;
} EntropyRows;

/* A block for each row of `to` across, and any number down, which share its columns. */

typedef struct {
    const float *from;
    const uint32_t *indices;
    float *to;
    uint32_t count, width;
} CollectedRows;

/* The same, with a block for each sequence. */
typedef struct {
    float *rows, *means;
    const uint32_t *starts;
    uint32_t width;
    bool backward;
} MeanRows;

enum { SLAB = 32 }; /* rows of a layer norm, that one block takes backward */

/* Each block leaves a part: the gradient of the gain, and then that of the bias. */
typedef struct {
    NormedRows norm;
    float *of_out, *of_branch, *parts;
} NormedSlabs;

/* Adds up parts that lie one after another: their first cells into `first`, and the rest into
 * `second`. A block for each WARP cells. */
typedef struct {
    const float *parts;
    float *first, *second;
    uint32_t count, first_cells, cells;
} SummedParts;

enum { TILE = 64, TILE_DEPTH = 16 };

/* Cell (i, k) is at i * along + k * deep. One of those is 1. */
typedef struct {
    const float *cells;
    const float *opened; /* or NULL. Where this is not positive, the cell counts as 0. */
    uint32_t along, deep;
} Factor;

/* out(r, c) = scale * the sum over k of a(r, k) * b(c, k). The grid is rows by columns in tiles, by
 * shares of the depth. */
typedef struct {
    Factor a, b;
    float *out;
    const float *bias; /* or NULL */
    uint32_t rows, columns, depth;
    uint32_t share; /* of the depth; a multiple of TILE_DEPTH */
    float scale;
    bool add, rectify;
    bool in_parts;    /* each share leaves a part: its product, and then the sum of each row of a */
    DropoutMask mask; /* with `rectify` */
} TiledProduct;

/* Attention of either kind. The grid is sequences times heads of keys, by any number that share a
 * sequence's rows. */
typedef struct {
    const float *queries, *keys, *values;
    float *out;
    const float *of_out;
    float *of_queries, *of_keys, *of_values; /* laid out as those are, and apart from them */
    float *notes;                            /* two for each head of each query, going backward */
    const uint32_t *starts;                  /* or NULL, and then there are strands */
    const AttentionSequence *strands;
    const float *distances; /* or NULL */
    uint32_t query_row, key_row, out_row;
    uint32_t key_heads, group; /* the latter is how many heads of queries share one of those */
    uint32_t width, window, reach;
    float scale;
    DropoutMask mask;
} AttendedRows;

#define EACH_KERNEL(X)                                                                             \
    X(step_adamw, AdamCells)                                                                       \
    X(open_gates, GateCells)                                                                       \
    X(move_rows, MovedRows)                                                                        \
    X(turn_rows, TurnedRows)                                                                       \
    X(norm_rows, NormedRows)                                                                       \
    X(round_rows, RoundedRows)                                                                     \
    X(finish_rows, FinishedRows)                                                                   \
    X(rms_rows, RmsRows)                                                                           \
    X(entropy_rows, EntropyRows)                                                                   \
    X(collect_rows, CollectedRows)                                                                 \
    X(mean_rows, MeanRows)                                                                         \
    X(norm_slabs_backward, NormedSlabs)                                                            \
    X(sum_parts, SummedParts)                                                                      \
    X(multiply_tiles, TiledProduct)                                                                \
    X(attend_rows, AttendedRows)                                                                   \
    X(attend_back_to_queries, AttendedRows)                                                        \
    X(attend_back_to_keys, AttendedRows)

/* To the host a kernel is a function, whose address the runtime knows it by. */
#ifdef __CUDACC__
#define KERNEL extern "C" __global__ __launch_bounds__(BLOCK)
#else
#define KERNEL
#endif
#define DECLARE_KERNEL(name, Arguments) KERNEL void name(Arguments op);
EACH_KERNEL(DECLARE_KERNEL)

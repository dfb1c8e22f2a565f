/* The CUDA kernels and their arguments. But for one tensor-core instruction (kernel_mma.h), the
 * kernels are written in the part of CUDA that is also C, so that the tests can run the same source
 * on the host (tests/cuda). device.h defines the operations that they implement.
 *
 * Every block has BLOCK threads; each comment below says how a kernel's grid maps to its work.
 * Every sum has a fixed order, so one seed gives one result on one kind of GPU. No kernel assumes
 * more than a float's alignment. */
#pragma once

#include "tensor/dropout.h"

enum { WARP = 32, WARPS = 4, BLOCK = WARP * WARPS };

/* The matrices that a tensor core multiplies, and how many lanes share each of their rows. */
enum { FRAGMENT_ROWS = 16, FRAGMENT_COLUMNS = 8, ROW_LANES = 4 };

/* A thread for each element. `from` may be pinned host memory. */
typedef struct {
    const uint32_t *from;
    uint32_t *to;
    size_t count;
} CopyArgs;

/* A thread for each element. */
typedef struct {
    float *values, *gradients, *first_moments, *second_moments;
    size_t count;
    float decay_factor; /* 1 - learning rate * weight decay */
    float step_size;    /* the learning rate, with the first moment's bias correction */
    float correction;   /* the bias correction of the second moment's square root */
    float beta1, beta2, epsilon;
} AdamWArgs;

/* A thread for each element. */
typedef struct {
    const float *in;
    float *out;
    float *gradient; /* NULL for the forward pass */
    size_t count;
} GeluArgs;

/* A thread for each element. */
typedef struct {
    float *gate, *up, *out;
    const float *d_out; /* NULL for the forward pass */
    size_t count;
    bool gelu;
} GluArgs;

/* to[r] = from[indices[r]], or with `scatter` to[indices[r]] = from[r]. A thread for each
 * element. */
typedef struct {
    const float *from;
    const uint32_t *indices;
    float *to;
    uint32_t rows, width;
    bool scatter, add;
} GatherScatterArgs;

/* A warp for each row. */
typedef struct {
    float *data;
    const float *cos_sin;
    uint32_t rows, width, head_dim;
    float direction; /* 1, or -1 for the inverse */
} RopeArgs;

/* A warp for each row. */
typedef struct {
    const float *in, *weight, *bias;
    float *normalised; /* holds the branch before the forward pass */
    float *rstd, *out;
    uint32_t rows, width;
    DropoutMask mask;
    float epsilon;
} LayerNormArgs;

enum { NORM_BLOCK_ROWS = 16 };

/* A block for each NORM_BLOCK_ROWS rows. Each block writes one partial sum to `partials`: the
 * gradient of the weight, and then that of the bias. */
typedef struct {
    LayerNormArgs norm;
    float *d_out, *d_branch, *partials;
} LayerNormBackwardArgs;

/* Rounds rows to bfloat16, and pads them with zeros to `stride`. A block for each row. */
typedef struct {
    const float *from;
    uint16_t *to;
    uint32_t width, stride;
} ToBfloat16Args;

/* The epilogue of a product that cuBLAS has computed. A block for each row. */
typedef struct {
    float *data;
    const float *bias; /* or NULL */
    uint32_t width;
    bool gelu;
} BiasGeluArgs;

/* A block for each row. */
typedef struct {
    const float *in, *weight;
    const float *d_out; /* NULL for the forward pass */
    float *out;         /* in the backward pass, the gradient of `in`, which is added to */
    uint32_t width;
    float epsilon;
} RmsNormArgs;

/* Without `labels`, only the softmax. A block for each row. */
typedef struct {
    float *logits;
    const uint32_t *labels;
    const float *row_weights; /* or NULL */
    float *losses;            /* receives one for each row */
    uint32_t classes;
    float smoothing, weight;
} CrossEntropyArgs;

/* to[indices[r]] += from[r], for `count` rows. The grid's x is a row of `to`, and any number of
 * blocks in y share its columns. */
typedef struct {
    const float *from;
    const uint32_t *indices;
    float *to;
    uint32_t count, width;
} GatherBackwardArgs;

/* The grid's x is a sequence, and any number of blocks in y share its columns. */
typedef struct {
    float *rows, *means; /* in the backward pass, their gradients */
    const uint32_t *cu_seqlens;
    uint32_t width;
    bool backward;
} MeanPoolArgs;

/* Sums `count` consecutive partial sums of `size` elements. Adds the first `first_size` elements of
 * the result to `first`, and the rest to `second`. A block for each WARP elements. */
typedef struct {
    const float *partials;
    float *first, *second;
    uint32_t count, first_size, size;
} SumPartialsArgs;

enum { TILE = 32, TILE_DEPTH = 64, MAX_GEMMS = 2 };

/* Element (i, k) is data[i * i_stride + k * k_stride]. One of the strides is 1. */
typedef struct {
    const float *data;
    uint32_t i_stride, k_stride;
} GemmOperand;

/* out(r, c) = scale * the sum over k of a(r, k) * b(c, k). A block has a TILE × TILE tile of the
 * output, and one of `splits` ranges of k (split-K). */
typedef struct {
    GemmOperand a, b;
    const float *relu_mask; /* or NULL; where it is not positive, the element of `a` counts as 0 */
    const float *bias;      /* or NULL */
    float *out;
    /* May be NULL. One more column of `out`, as if `b` had a last row of ones: a bias's gradient.
     */
    float *row_sums;
    float *partials;    /* for split-K: room for a tile for each block */
    uint32_t *arrivals; /* for split-K: a zero for each tile of the output */
    uint32_t rows, columns, depth;
    uint32_t tiles_across, splits;
    uint32_t split_depth; /* the length of a range of k, a multiple of TILE_DEPTH */
    float scale;
    bool add, relu;
    DropoutMask mask; /* applies only with `relu` */
} Gemm;

/* The grid's y is a product, and its x is at least as long as that product has blocks. */
typedef struct {
    Gemm gemms[MAX_GEMMS];
} GemmArgs;

enum {
    ATTENTION_BLOCK_ROWS = WARPS * FRAGMENT_ROWS, /* query heads or keys, at one time */
    RECIPROCAL_BITS = 31,
};

/* The grid's x is sequence * kv_heads + key-value head, and any number of blocks in y share that
 * sequence's rows. */
typedef struct {
    const float *queries, *keys, *values;
    float *out;
    const float *d_out;
    float *d_queries, *d_keys, *d_values; /* laid out as the inputs, which they must not overlap */
    float *softmax_stats; /* the backward pass's scratch: two floats for each head of each query */
    const AttentionSequence *sequences;
    const float *relative_bias; /* or NULL; a row has 2 * max_distance + 1 columns */
    uint32_t query_stride, kv_stride, out_stride;
    uint32_t kv_heads;
    uint32_t group;            /* the query heads that share one key-value head */
    uint32_t group_reciprocal; /* 2^RECIPROCAL_BITS / group, rounded up: a GPU divides slowly */
    uint32_t head_dim, window, max_distance;
    float scale;
    DropoutMask mask;
} AttentionArgs;

/* Calls X(kernel, type of its argument) for every kernel. */
#define EACH_KERNEL(X)                                                                             \
    X(copy_kernel, CopyArgs)                                                                       \
    X(adamw_kernel, AdamWArgs)                                                                     \
    X(gelu_kernel, GeluArgs)                                                                       \
    X(glu_kernel, GluArgs)                                                                         \
    X(gather_scatter_kernel, GatherScatterArgs)                                                    \
    X(rope_kernel, RopeArgs)                                                                       \
    X(layer_norm_kernel, LayerNormArgs)                                                            \
    X(layer_norm_backward_kernel, LayerNormBackwardArgs)                                           \
    X(to_bfloat16_kernel, ToBfloat16Args)                                                          \
    X(bias_gelu_kernel, BiasGeluArgs)                                                              \
    X(rms_norm_kernel, RmsNormArgs)                                                                \
    X(cross_entropy_kernel, CrossEntropyArgs)                                                      \
    X(gather_backward_kernel, GatherBackwardArgs)                                                  \
    X(mean_pool_kernel, MeanPoolArgs)                                                              \
    X(sum_partials_kernel, SumPartialsArgs)                                                        \
    X(gemm_kernel, GemmArgs)                                                                       \
    X(attention_kernel, AttentionArgs)                                                             \
    X(attention_d_queries_kernel, AttentionArgs)                                                   \
    X(attention_d_keys_kernel, AttentionArgs)

/* To host code a kernel is a function, whose address identifies it to the CUDA runtime. */
#ifdef __CUDACC__
#define KERNEL extern "C" __global__ __launch_bounds__(BLOCK, 4) /* at most 128 registers */
#else
#define KERNEL
#endif
#define DECLARE_KERNEL(name, Arguments) KERNEL void name(Arguments op);
EACH_KERNEL(DECLARE_KERNEL)

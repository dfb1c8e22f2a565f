/* The CPU's kernels: inner loops over plain arrays, on one thread. They are written once, in the
 * kernel_*.h files, with GCC's vector extensions. avx512.c, avx2.c and their like each compile them
 * for one instruction set, which gives one CpuKernels table. Strides count floats. */
#pragma once

#include "tensor/cpu/cpu.h"
#include "tensor/dropout.h"

enum {
    MAX_PANEL = 64, /* the widest PANEL (kernel_simd.h) of any kernel set */
    CPU_ALIGNMENT = 64,
    SPARSE_COLUMNS = 64, /* see CpuKernels.sparse_gemm */
};

/* Element (r, c) is data[r * row_stride + c * column_stride]. */
typedef struct {
    const float *data;
    size_t row_stride, column_stride;
} StridedMatrix;

/* What is done to a product's elements as they are stored, in this order. */
typedef struct {
    bool add;          /* add the output's old contents */
    const float *bias; /* one for each column, or NULL */
    bool relu;         /* apply ReLU, and then `mask` */
    DropoutMask mask;  /* indexed by an element's offset in the output */
} Epilogue;

/* out (rows × columns) = a (rows × depth) · b (depth × columns). One of b's strides is 1. */
typedef struct {
    StridedMatrix a, b;
    float *out;
    size_t out_stride;
    size_t rows, columns, depth;
    Epilogue epilogue;
} Gemm;

/* The part of an Attention that concerns one sequence and one key-value head. */
typedef struct {
    AttentionSequence sequence;
    size_t key_count;           /* over all the sequence's segments */
    const float *queries;       /* the group's first head in the sequence's first query */
    const float *keys, *values; /* this head in row 0, which the segments count from */
    size_t query_stride, kv_stride, out_stride;
    size_t heads; /* the query heads that share this key-value head */
    size_t head_dim, window;
    float scale;
    const float *relative_bias; /* the row of the group's first head, or NULL */
    size_t max_distance;        /* a row of `relative_bias` has 2 * max_distance + 1 columns */
    bool use_dropout;
    DropoutMask mask; /* indexed by key * key_count + the query's position */
    float *scratch;   /* attention_scratch_size() floats, aligned */
} HeadGroup;

static inline size_t attention_scratch_size(size_t max_keys, size_t head_dim)
{
    size_t padded = head_dim + MAX_PANEL;
    return MAX_PANEL * (2 * max_keys + 4 * padded) + 2 * max_keys * padded;
}

/* A block of a PackedLinear: `rows` rows, and the columns from `first` to `end` - 1. */
typedef struct {
    const float *inputs; /* from quantize_inputs */
    size_t rows, depth;
    const float *panels; /* all the packed weights */
    size_t first, end;   /* `first` is a multiple of MAX_PANEL */
    const float *bias;   /* or NULL */
    bool gelu, add;
    float *out;
    size_t out_stride;
} PackedGemm;

/* The kernels for packed weights in one type of integer. */
typedef struct {
    /* The 32-bit words that a quantized row of weights, or of inputs, takes. */
    size_t (*weight_words)(size_t columns);
    size_t (*input_words)(size_t columns);
    /* Packs `data` as rows `first` and on of the weights. In both of these, `scratch` has `columns`
     * floats and then a row of input_words(). */
    void (*quantize_weights)(float *panels, size_t first, size_t rows, size_t columns,
                             const float *data, float *scratch);
    void (*quantize_inputs)(const float *in, size_t rows, size_t columns, float *to,
                            float *scratch);
    void (*multiply)(const PackedGemm *gemm);
} PackedKernels;

/* The columns of 8-bit weights. */
enum {
    INT8_BLOCK = 64,            /* they are a multiple of this */
    MIN_INT8_COLUMNS = 256,     /* smaller networks are quick anyway, and keep their precision */
    MAX_INT8_COLUMNS = 1 << 16, /* with more, a 32-bit sum could overflow */
};

/* Some rows of a ResidualLayerNorm. */
typedef struct {
    size_t rows, width;
    const float *weight;
    float *normalised; /* holds the branch before the forward pass */
    float *rstd;
    DropoutMask mask;
} LayerNormRows;

/* device.h defines the operations that these implement. */
struct CpuKernels {
    const char *name;
    size_t lanes; /* floats in a vector */

    void (*gemm)(const Gemm *gemm);
    /* Skips the zeros of `a`, and leaves out the bias and ReLU. One of a's strides is 1. The
     * columns are a multiple of SPARSE_COLUMNS, and so is the depth if a's rows are contiguous.
     * NULL where it would be no faster. */
    void (*sparse_gemm)(const Gemm *gemm);
    /* Applies only the bias, ReLU and dropout, to a product that has had none. */
    void (*epilogue)(const Gemm *gemm);
    /* Adds the columns' sums of `d_out` to `d_bias`. If `relu_out` is not NULL, first takes `d_out`
     * back through dropout and ReLU, in place; `scale` is that of the dropout mask. */
    void (*bias_relu_backward)(float *d_out, const float *relu_out, float scale, size_t rows,
                               size_t columns, float *d_bias);
    /* to[c][r] = scale * from[r][c]. */
    void (*transpose)(float *to, size_t to_stride, const float *from, size_t from_stride,
                      size_t rows, size_t columns, float scale);
    const PackedKernels *int16;
    const PackedKernels *int8; /* NULL where it would be no faster */

    /* `out`, `d_out` and `d_queries` point to the group's first head in the sequence's first query;
     * `d_keys` and `d_values` point to this head in the sequence's first key. */
    void (*attention)(const HeadGroup *group, float *out);
    /* For an Attention with `single_queries`: `group` is a sequence's first, and this does all its
     * `kv_heads` groups. `group->scratch` has a float for each key and query head. */
    void (*single_query_attention)(const HeadGroup *group, size_t kv_heads, float *out);
    void (*attention_backward)(const HeadGroup *group, const float *d_out, float *d_queries,
                               float *d_keys, float *d_values);

    void (*layer_norm)(const LayerNormRows *norm, const float *in, const float *bias, float epsilon,
                       float *out);
    void (*layer_norm_backward)(const LayerNormRows *norm, float *d_out, float *d_branch,
                                float *d_weight, float *d_bias);
    /* to = scale * from, plus the old contents of `to` if `add`. */
    void (*add_scaled)(float *to, bool add, const float *from, float scale, size_t count);
    void (*adamw)(const AdamW *step, float *values, float *gradients, float *first_moments,
                  float *second_moments, size_t count);

    /* The rest take one row. */

    /* row = scale * softmax(row) - shift. Returns the logits' logsumexp, and gives their sum. */
    float (*softmax)(float *row, size_t count, float scale, float shift, float *logit_sum);
    void (*rms_norm)(const float *in, const float *weight, size_t width, float epsilon, float *out);
    void (*rms_norm_backward)(const float *in, const float *weight, size_t width, float epsilon,
                              const float *d_out, float *d_in);
    void (*gelu)(const float *in, size_t width, float *out);
    void (*gelu_backward)(const float *in, size_t width, float *gradient);
    void (*glu)(const float *gate, const float *up, size_t width, bool gelu, float *out);
    void (*glu_backward)(float *gate, float *up, size_t width, bool gelu, const float *d_out);
    /* `direction` is 1, or -1 for the inverse. */
    void (*rope)(float *row, size_t width, const float *cos_sin, size_t head_dim, float direction);
};

extern const CpuKernels avx512_vnni_kernels, avx512_kernels, avx2_kernels, portable_kernels;

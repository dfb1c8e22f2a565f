/* The CPU's inner loops, over plain arrays and on one thread. They are written once, in the
 * kernel_*.h files, with vectors of whatever width the file that includes those defines. */
#pragma once

#include "tensor/cpu/cpu.h"
#include "tensor/dropout.h"

/* A matrix in any order: cell (r, c) is at cells[r * row + c * column]. */
typedef struct {
    const float *data;
    size_t row_stride, column_stride;
} StridedMatrix;

/* What is done to a product on its way out. */
typedef struct {
    bool add;          /* to what is there */
    const float *bias; /* or NULL */
    bool relu;         /* and then apply the mask, whose cells are numbered as those of `out` */
    DropoutMask mask;
} Epilogue;

/* out = a · b. One of b's strides is 1. */
typedef struct {
    StridedMatrix a, b;
    float *out;
    size_t out_stride;
    size_t rows, columns, depth;
    Epilogue epilogue;
} Gemm;

/* One head of one sequence. */
typedef struct {
    const float *queries, *keys, *values;
    size_t in_row, out_row; /* strides */
    size_t length, width;
    DropoutMask mask;
    float *scratch; /* of head_scratch() cells, aligned */
} AttentionHead;

enum { MAX_PANEL = 64, CPU_ALIGNMENT = 64 };

static inline size_t head_scratch(size_t length, size_t width)
{
    size_t padded = width + MAX_PANEL;
    return MAX_PANEL * (2 * length + 4 * padded) + 2 * length * padded;
}

/* The heads of one strand that share a head of keys. */
typedef struct {
    float *queries;            /* the backward pass overwrites these three */
    float *keys, *values;      /* the first of all strands' */
    const RowRange *runs;      /* KV_SEGMENTS of them */
    size_t query_row, key_row; /* strides */
    size_t count, length;      /* of queries, and of keys */
    size_t heads, width, window;
    float scale;
    const float *distances; /* of its first head, or NULL */
    size_t reach;           /* of those, either way */
    float *scratch;         /* of head_scratch() cells, aligned */
} HeadGroup;

/* Columns `first` to `end` of a FrozenLinear; `first` starts a panel. */
typedef struct {
    const float *in;
    size_t rows, depth;
    const float *panels;
    size_t first, end;
    const float *bias; /* or NULL */
    bool gelu, add;
    float *out;
    size_t out_stride;
    float *scratch; /* of packed_row_stride() cells for each row */
} PackedGemm;

enum { BLOCK_PAIRS = 48 }; /* of a frozen row, that share a scale */

static inline size_t packed_pairs(size_t columns)
{
    return (columns + 31) / 32 * 16;
}

/* The cells that a frozen row takes: its pairs and its scales. */
static inline size_t packed_row_size(size_t columns)
{
    return packed_pairs(columns) + (packed_pairs(columns) + BLOCK_PAIRS - 1) / BLOCK_PAIRS;
}

/* An odd number of cache lines, so that neighbouring rows do not compete for the cache. */
static inline size_t packed_row_stride(size_t columns)
{
    return ((packed_row_size(columns) + 15) / 16 | 1) * 16;
}

/* Rows of a layer norm; see AddNorm. */
typedef struct {
    size_t rows, width;
    const float *weight;
    float *normalised; /* comes in as the branch */
    float *rstd;
    DropoutMask mask;
} LayerNormRows;

struct CpuKernels {
    const char *name;
    bool tuned; /* its product is a match for a BLAS */
    void (*gemm)(const Gemm *product);
    /* What `finish` does after adding, to a product that was made elsewhere. */
    void (*epilogue)(const Gemm *product);
    /* Masks a gradient in place by a rectified output, if there is one, and sums its columns. */
    void (*bias_relu_backward)(float *gradient, const float *rectified, float scale, size_t rows,
                               size_t columns, float *sums);
    void (*attend)(const AttentionHead *head, float *out);
    /* `of_queries` is laid out as the head's queries are, with keys and values beside them. */
    void (*attend_backward)(const AttentionHead *head, const float *of_out, float *of_queries);
    void (*layer_norm)(const LayerNormRows *norm, const float *in, const float *bias, float epsilon,
                       float *out);
    void (*layer_norm_backward)(const LayerNormRows *norm, float *of_out, float *of_branch,
                                float *of_gain, float *of_bias);
    /* to = keep * to + scale * from, where `keep` is 0 or 1. */
    void (*add_scaled)(float *to, bool keep, const float *from, float scale, size_t count);
    /* Turns logits into `scale` times their probabilities, less `shift`. Returns the logarithm of
     * the sum of their exponentials, and puts their plain sum in `sum`. */
    float (*softmax)(float *row, size_t count, float scale, float shift, float *sum);
    void (*adamw)(const AdamW *step, float *values, float *gradients, float *means,
                  float *variances, size_t count);
    void (*transpose)(float *to, size_t to_row, const float *from, size_t from_row, size_t rows,
                      size_t columns, float scale);
    /* Puts rows among frozen weights. `scratch` has packed_row_size() cells. */
    void (*quantize)(float *panels, size_t first, size_t rows, size_t columns, const float *cells,
                     float *scratch);
    void (*packed_gemm)(const PackedGemm *product);

    /* These take one row. */
    void (*rms_norm)(const float *in, const float *gain, size_t width, float epsilon, float *out);
    void (*rms_norm_backward)(const float *in, const float *gain, size_t width, float epsilon,
                              const float *of_out, float *of_in);
    void (*glu)(const float *gate, const float *in, size_t width, bool gelu, float *out);
    void (*glu_backward)(float *gate, float *in, size_t width, bool gelu, const float *of_out);
    /* `direction` is 1 or -1. */
    void (*rope)(float *row, size_t width, const float *turns, size_t head_width, float direction);
    /* `out` and `of_out` are laid out as the queries are. */
    void (*attend_strand)(const HeadGroup *group, float *out);
    void (*attend_strand_backward)(const HeadGroup *group, const float *of_out);
};

extern const CpuKernels avx512_vnni_kernels, avx512_kernels, avx2_kernels, portable_kernels;

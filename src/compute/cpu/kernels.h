/* The CPU's inner loops, over plain arrays and on one thread. They are written once, in the
 * kernel_*.h files, with vectors of whatever width the file that includes those defines. */
#pragma once

#include "compute/cpu/cpu.h"

/* A Dropout, ready to use. Cell i is kept if hash(i + seed) is at least `threshold`. */
typedef struct {
    uint32_t seed, threshold;
    float scale; /* of what is kept; 1 where nothing is dropped */
} Mask;

/* A matrix in any order: cell (r, c) is at cells[r * row + c * column]. */
typedef struct {
    const float *cells;
    size_t row, column;
} Strided;

/* What is done to a product on its way out. */
typedef struct {
    bool add;          /* to what is there */
    const float *bias; /* or NULL */
    bool rectify;      /* and then apply the mask, whose cells are numbered as those of `out` */
    Mask mask;
} Finish;

/* out = a · b. One of b's strides is 1. */
typedef struct {
    Strided a, b;
    float *out;
    size_t out_row;
    size_t rows, columns, depth;
    Finish finish;
} Product;

/* One head of one sequence. */
typedef struct {
    const float *queries, *keys, *values;
    size_t in_row, out_row; /* strides */
    size_t length, width;
    Mask mask;
    float *scratch; /* of head_scratch() cells, aligned */
} Head;

enum { WIDEST_PANEL = 64, CPU_ALIGNMENT = 64 };

static inline size_t head_scratch(size_t length, size_t width)
{
    size_t padded = width + WIDEST_PANEL;
    return WIDEST_PANEL * (2 * length + 4 * padded) + 2 * length * padded;
}

/* Columns `first` to `end` of a FrozenLinear; `first` starts a panel. */
typedef struct {
    const float *in;
    size_t rows, depth;
    const float *panels;
    size_t first, end;
    const float *bias; /* or NULL */
    bool gelu;
    float *out;
    size_t out_row;
    float *scratch; /* of frozen_pairs() + FROZEN_MARGIN cells for each row */
} FrozenProduct;

enum { FROZEN_MARGIN = 16 };

/* The cells that a frozen row takes, besides its scale. */
static inline size_t frozen_pairs(size_t columns)
{
    return (columns + 31) / 32 * 16;
}

/* Rows of a layer norm; see AddNorm. */
typedef struct {
    size_t rows, width;
    const float *gain;
    float *normal; /* comes in as the branch */
    float *scales;
    Mask mask;
} NormRows;

struct Kernels {
    const char *name;
    bool tuned; /* its product is a match for a BLAS */
    void (*product)(const Product *product);
    /* What `finish` does after adding, to a product that was made elsewhere. */
    void (*finish)(const Product *product);
    /* Masks a gradient in place by a rectified output, if there is one, and sums its columns. */
    void (*sum_gradient)(float *gradient, const float *rectified, float scale, size_t rows,
                         size_t columns, float *sums);
    void (*attend)(const Head *head, float *out);
    /* `of_queries` is laid out as the head's queries are, with keys and values beside them. */
    void (*attend_backward)(const Head *head, const float *of_out, float *of_queries);
    void (*add_norm)(const NormRows *norm, const float *in, const float *bias, float epsilon,
                     float *out);
    void (*add_norm_backward)(const NormRows *norm, float *of_out, float *of_branch, float *of_gain,
                              float *of_bias);
    /* to = keep * to + scale * from, where `keep` is 0 or 1. */
    void (*add_scaled)(float *to, bool keep, const float *from, float scale, size_t count);
    /* Turns logits into `scale` times their probabilities, less `shift`. Returns the logarithm of
     * the sum of their exponentials, and puts their plain sum in `sum`. */
    float (*softmax)(float *row, size_t count, float scale, float shift, float *sum);
    void (*adamw)(const AdamW *step, float *values, float *gradients, float *means,
                  float *variances, size_t count);
    /* Puts rows among frozen weights. `scratch` has frozen_pairs() cells. */
    void (*freeze)(float *panels, size_t first, size_t rows, size_t columns, const float *cells,
                   float *scratch);
    void (*frozen_product)(const FrozenProduct *product);
};

extern const Kernels avx512_vnni_kernels, avx512_kernels, avx2_kernels, portable_kernels;

/* The tensor engine: one table of operations, which each back end fills in.
 *
 * Tensors belong to a device. Nothing outside its back end touches their memory: numbers go in by
 * `write` and come out by `read`, which also waits for the operations before it. One thread at a
 * time uses a device. Results do not depend on how many threads the device has.
 *
 * Sequences are packed end to end, a row a token, with no padding; `starts` is a tensor of the
 * index of each one's first row, and then of the total.
 *
 * A backward operation takes its forward one's arguments, as that left them. It adds to the
 * gradients of parameters, and sets those of inputs unless it says otherwise. */
#pragma once

#include "base/error.h"

typedef struct Device Device;
typedef struct Storage Storage;

/* A matrix of floats, or of uint32_t indices, row after row. Absent where `storage` is NULL. */
typedef struct {
    Storage *storage;
    size_t offset; /* in cells */
    size_t rows, columns;
} Tensor;

static inline size_t tensor_cells(Tensor tensor)
{
    return tensor.rows * tensor.columns;
}

/* Its first rows. */
static inline Tensor tensor_top(Tensor tensor, size_t rows)
{
    tensor.rows = rows;
    return tensor;
}

typedef struct {
    Tensor value, gradient;
} Parameter;

/* Which cells are dropped follows from the seed and their place, so nothing is stored. */
typedef struct {
    float rate; /* 0 for none */
    uint32_t seed;
} Dropout;

/* out = the rows of `table` that `indices` name; added to `out` if `add`. */
typedef struct {
    Parameter table;
    Tensor indices, out;
    bool add;
} Gather;

/* out = in · weight' + bias; with `rectify`, dropout(relu()) of that. */
typedef struct {
    Parameter weight, bias; /* a row of weights for each column of `out` */
    Tensor in, out;
    bool rectify;
    Dropout dropout;
} Linear;

/* Weights that are never trained, in the form that the device multiplies fastest. That may round a
 * product's cell by 1e-4 of its two rows' lengths multiplied. */
typedef struct {
    Storage *storage;
    size_t rows, columns;
} Frozen;

/* out = in · weight' + bias; with `gelu`, GELU of that. It has no backward pass. */
typedef struct {
    Frozen weight; /* `out` has a column for each of its first rows */
    Tensor bias;   /* may be absent */
    Tensor in, out;
    bool gelu;
} FrozenLinear;

/* out = layer norm of (in + dropout(branch)). Going forward overwrites `branch` with what the
 * backward pass needs. */
typedef struct {
    Parameter gain, bias;
    Tensor in, branch, out;
    Tensor scales; /* also for the backward pass: one a row */
    Dropout dropout;
    float epsilon;
} AddNorm;

/* Scaled dot-product attention within each sequence, with dropout on its weights. */
typedef struct {
    Tensor in; /* queries, keys and values side by side, each as wide as `out` */
    Tensor starts, out;
    size_t heads;
    size_t longest; /* at least the length of any sequence */
    Dropout dropout;
} Attention;

/* out = the mean of each sequence's rows, or zero where it has none. */
typedef struct {
    Tensor in, starts, out;
} Mean;

/* Adds `weight` times the rows' summed cross entropy to the one cell of `loss`, and overwrites
 * the logits with its gradient. */
typedef struct {
    Tensor logits, labels, loss;
    float smoothing, weight;
} CrossEntropy;

/* One step of AdamW, which leaves the gradient zero. */
typedef struct {
    Parameter parameter;
    Tensor mean, variance; /* of the gradient; zero before the first step */
    float rate, decay, beta1, beta2, epsilon;
    uint64_t step; /* from 1 */
} AdamW;

typedef struct {
    /* Zeroed; NULL if there is no room. */
    Storage *(*allocate)(Device *device, size_t cells);
    void (*release)(Device *device, Storage *storage);
    void (*write)(Device *device, Tensor tensor, const void *cells);
    void (*read)(Device *device, Tensor tensor, void *cells);
    Storage *(*allocate_frozen)(Device *device, size_t rows, size_t columns);
    void (*write_frozen)(Device *device, Frozen frozen, size_t first, size_t rows,
                         const float *cells);

    void (*frozen_linear)(Device *device, const FrozenLinear *linear);
    void (*gather)(Device *device, const Gather *gather);
    void (*gather_backward)(Device *device, const Gather *gather, Tensor of_out);
    void (*linear)(Device *device, const Linear *linear);
    /* Overwrites `of_out`. `of_in` may be absent, and with `add` is added to. */
    void (*linear_backward)(Device *device, const Linear *linear, Tensor of_out, Tensor of_in,
                            bool add);
    void (*add_norm)(Device *device, const AddNorm *norm);
    /* `of_out` becomes the gradient of `in`. */
    void (*add_norm_backward)(Device *device, const AddNorm *norm, Tensor of_out, Tensor of_branch);
    void (*attention)(Device *device, const Attention *attention);
    void (*attention_backward)(Device *device, const Attention *attention, Tensor of_out,
                               Tensor of_in);
    void (*mean)(Device *device, const Mean *mean);
    void (*mean_backward)(Device *device, const Mean *mean, Tensor of_out, Tensor of_in);
    void (*softmax)(Device *device, Tensor rows);
    void (*cross_entropy)(Device *device, const CrossEntropy *entropy);
    void (*adamw)(Device *device, const AdamW *adamw);

    /* What it is and which kernels it runs, in words. The caller frees it. */
    char *(*describe)(Device *device);
    void (*close)(Device *device);
} Operations;

/* A back end's own state follows this. */
struct Device {
    const Operations *run;
    size_t rows_at_once; /* how many tokens it works on best; a larger batch is taken in parts */
};

static inline void device_close(Device *device)
{
    device->run->close(device);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Device, device_close)

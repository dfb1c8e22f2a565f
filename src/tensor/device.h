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
 * gradients of parameters, and sets those of inputs unless it says otherwise.
 *
 * A card can fail at any time. It then does nothing more, and what is read from it is not a number:
 * ask `fault` before keeping anything that was read. */
#pragma once

#include "util/compat.h"

typedef struct Device Device;
typedef struct Storage Storage;

/* A matrix of floats, or of uint32_t indices, row after row. Absent where `storage` is NULL. */
typedef struct {
    Storage *storage;
    size_t offset; /* in cells */
    size_t rows, columns;
} Tensor;

static inline size_t tensor_size(Tensor tensor)
{
    return tensor.rows * tensor.columns;
}

/* Its first rows. */
static inline Tensor tensor_first_rows(Tensor tensor, size_t rows)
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
    bool relu;
    Dropout dropout;
} Linear;

/* Weights that are never trained, in the form that the device multiplies fastest. That may round a
 * product's cell by 1e-4 of its two rows' lengths multiplied. */
typedef struct {
    Storage *storage;
    size_t rows, columns;
    bool needs_transpose; /* it has a backward pass, and must be written in one go */
    bool coarse; /* it and its inputs may be rounded to bfloat16, which is ten times as rough */
} PackedWeights;

/* out = in · weight' + bias; with `gelu`, which has no backward pass and no `add`, GELU of that. */
typedef struct {
    PackedWeights weight; /* `out` has a column for each of its first rows */
    Tensor bias;          /* may be absent */
    Tensor in, out;
    bool gelu;
    bool add; /* to `out` */
} PackedLinear;

/* LoRA: narrow = scale * in · down', and out += narrow · up. Both have a row for each rank. */
typedef struct {
    Parameter a, b;
    Tensor in, hidden, out;
    float scale;
} Lora;

/* out = gain * each row of `in` over its root mean square. */
typedef struct {
    Tensor weight, in, out;
    float epsilon;
} RmsNorm;

/* out = SiLU(gate) * in; with `gelu`, by the tanh form of GELU. */
typedef struct {
    Tensor gate, up, out;
    bool gelu;
} Glu;

/* That form is x times the sigmoid of GELU_TANH_SCALE * (x + GELU_TANH_CUBIC * x^3). */
#define GELU_TANH_SCALE 1.59576912F
#define GELU_TANH_CUBIC 0.044715F

/* Rotary positions. Turns each head of each row in place, pairing its two halves. */
typedef struct {
    Tensor cos_sin; /* as wide as a head: for each row the cosines, and then the sines */
    Tensor rows;
    bool inverse; /* the other way, which is also the backward pass */
} Rope;

/* The rows of `out` that `indices` name = those of `in`. */
typedef struct {
    Tensor in, indices, out;
} Scatter;

/* Rows `first` and on. */
typedef struct {
    uint32_t first, count;
} RowRange;

enum { KV_SEGMENTS = 3 };

/* A sequence of a CachedAttention. Its keys and values lie in runs, so that sequences that start
 * alike can share the earlier ones. Its queries belong to the last of them. */
typedef struct {
    RowRange queries, keys[KV_SEGMENTS];
} AttentionSequence;

enum { NON_CAUSAL = 0 };

/* Attention within strands. Neighbouring heads of the queries share one of the keys and values, if
 * those are narrower. */
typedef struct {
    Tensor queries, keys, values, out;
    Tensor sequences; /* a AttentionSequence in each row */
    size_t head_dim;
    /* How many keys a query sees, back from its own and below 2^31; or NON_CAUSAL, for which the
     * keys need not be of the same tokens. */
    size_t window;
    size_t max_keys; /* at least the keys of any strand */
    float scale;     /* of the scores */
    /* May be absent. A row for each head, added to its scores: the middle column where a key is the
     * query's own, and those after it for earlier keys. The outermost stand for any further. */
    Tensor relative_bias;
} CachedAttention;

/* out = layer norm of (in + dropout(branch)). Going forward overwrites `branch` with what the
 * backward pass needs. */
typedef struct {
    Parameter weight, bias;
    Tensor in, branch, out;
    Tensor rstd; /* also for the backward pass: one a row */
    Dropout dropout;
    float epsilon;
} ResidualLayerNorm;

/* Scaled dot-product attention within each sequence, with dropout on its weights. */
typedef struct {
    Tensor in; /* queries, keys and values side by side, each as wide as `out` */
    Tensor cu_seqlens, out;
    size_t heads;
    size_t max_keys; /* at least the length of any sequence */
    Dropout dropout;
} Attention;

/* out = the mean of each sequence's rows, or zero where it has none. */
typedef struct {
    Tensor in, cu_seqlens, out;
} MeanPool;

/* Adds `weight` times the rows' summed cross entropy to the one cell of `loss`, and overwrites
 * the logits with its gradient. */
typedef struct {
    Tensor logits, labels, loss;
    float label_smoothing, weight;
    Tensor row_weights; /* a further weight for each row; may be absent */
} CrossEntropy;

/* One step of AdamW, which leaves the gradient zero. */
typedef struct {
    Parameter parameter;
    Tensor first_moment, second_moment; /* of the gradient; zero before the first step */
    float learning_rate, weight_decay, beta1, beta2, epsilon;
    uint64_t step; /* from 1 */
} AdamW;

typedef struct {
    /* Zeroed; NULL if there is no room. */
    Storage *(*allocate)(Device *device, size_t cells);
    void (*release)(Device *device, Storage *storage);
    void (*write)(Device *device, Tensor tensor, const void *cells);
    void (*read)(Device *device, Tensor tensor, void *cells);
    void (*clear)(Device *device, Tensor tensor);
    Storage *(*allocate_packed)(Device *device, PackedWeights shape);
    void (*write_packed)(Device *device, PackedWeights frozen, size_t first, size_t rows,
                         const float *cells);

    void (*packed_linear)(Device *device, const PackedLinear *linear);
    /* With `add`, `of_in` is added to. */
    void (*packed_linear_backward)(Device *device, PackedWeights weight, Tensor of_out,
                                   Tensor of_in, bool add);
    void (*lora)(Device *device, const Lora *low_rank);
    /* Overwrites `narrow`. `of_in` is added to, and may be absent. */
    void (*lora_backward)(Device *device, const Lora *low_rank, Tensor of_out, Tensor of_in);
    void (*rms_norm)(Device *device, const RmsNorm *norm);
    /* Adds to `of_in`. */
    void (*rms_norm_backward)(Device *device, const RmsNorm *norm, Tensor of_out, Tensor of_in);
    void (*glu)(Device *device, const Glu *gate);
    /* Overwrites `gate` and `in` with their gradients. */
    void (*glu_backward)(Device *device, const Glu *gate, Tensor of_out);
    void (*rope)(Device *device, const Rope *rotation);
    void (*scatter)(Device *device, const Scatter *scatter);
    void (*cached_attention)(Device *device, const CachedAttention *attention);
    /* Overwrites the queries, keys and values with their gradients. Each strand must have all its
     * keys in its last run, and to itself. */
    void (*cached_attention_backward)(Device *device, const CachedAttention *attention,
                                      Tensor of_out);
    void (*gather)(Device *device, const Gather *gather);
    void (*gather_backward)(Device *device, const Gather *gather, Tensor of_out);
    void (*linear)(Device *device, const Linear *linear);
    /* Overwrites `of_out`. `of_in` may be absent, and with `add` is added to. */
    void (*linear_backward)(Device *device, const Linear *linear, Tensor of_out, Tensor of_in,
                            bool add);
    void (*layer_norm)(Device *device, const ResidualLayerNorm *norm);
    /* `of_out` becomes the gradient of `in`. */
    void (*layer_norm_backward)(Device *device, const ResidualLayerNorm *norm, Tensor of_out,
                                Tensor of_branch);
    void (*attention)(Device *device, const Attention *attention);
    void (*attention_backward)(Device *device, const Attention *attention, Tensor of_out,
                               Tensor of_in);
    void (*mean_pool)(Device *device, const MeanPool *mean);
    void (*mean_pool_backward)(Device *device, const MeanPool *mean, Tensor of_out, Tensor of_in);
    void (*softmax)(Device *device, Tensor rows);
    void (*cross_entropy)(Device *device, const CrossEntropy *entropy);
    void (*adamw)(Device *device, const AdamW *adamw);

    /* The bytes that could be allocated now, and about those that frozen weights take. */
    uint64_t (*free_bytes)(Device *device);
    uint64_t (*packed_bytes)(PackedWeights shape);
    /* Why it has stopped working, or NULL. This waits for the operations before it. */
    const char *(*sync_error)(Device *device);
    /* What it is and which kernels it runs. */
    FixedMessage (*describe)(Device *device);
    void (*close)(Device *device);
} BackendOps;

/* A back end's own state follows this. */
struct Device {
    const BackendOps *ops;
    size_t
        micro_batch_rows; /* how many tokens it works on best; a larger batch is taken in parts */
    bool is_gpu;
};

static inline void device_close(Device *device)
{
    device->ops->close(device);
}

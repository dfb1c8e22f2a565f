/* The tensor engine's interface: one table of eager operations, which each back end (cpu/, cuda/)
 * fills in. There is no graph and no autograd; a network calls the backward operations itself.
 * device_select.h opens a device, and arena.h allocates tensors on it.
 *
 * Only a back end touches its tensors' memory. Values go in by `write`, and come out by `read`,
 * which first waits for all earlier operations. One thread at a time uses a device. Results do not
 * depend on how many threads the device has.
 *
 * A batch of sequences is packed end to end, one row for each token, with no padding.
 *
 * A backward operation takes the forward operation's struct, as the forward call left it. `d_x` is
 * the gradient of the loss with respect to `x`. Gradients of parameters are added to; gradients of
 * inputs are overwritten, unless the operation says otherwise. In formulas, ' means transposed.
 *
 * A GPU can fail at any time. It then runs nothing more, and `read` gives NaNs: call `sync_error`
 * before keeping anything that was read. */
#pragma once

#include "util/compat.h"

typedef struct Device Device;
typedef struct Storage Storage; /* an allocation on a device; opaque outside its back end */

/* A view of a row-major matrix of 32-bit elements: floats, or uint32_t indices. An optional tensor
 * is "absent" if `storage` is NULL. */
typedef struct {
    Storage *storage;
    size_t offset; /* in elements, from the start of the storage */
    size_t rows, columns;
} Tensor;

/* The number of elements. */
static inline size_t tensor_size(Tensor tensor)
{
    return tensor.rows * tensor.columns;
}

static inline Tensor tensor_first_rows(Tensor tensor, size_t rows)
{
    tensor.rows = rows;
    return tensor;
}

/* A trainable tensor. */
typedef struct {
    Tensor value, gradient;
} Parameter;

/* The mask is a hash of the seed and each element's index (dropout.h), so it is never stored. */
typedef struct {
    float rate; /* the probability of dropping an element; 0 for no dropout */
    uint32_t seed;
} Dropout;

/* Embedding look-up: out[r] = table[indices[r]]. */
typedef struct {
    Parameter table;
    Tensor indices, out;
    bool add; /* add to `out` instead of overwriting it */
} Gather;

/* out[indices[r]] = in[r]. */
typedef struct {
    Tensor in, indices, out;
} Scatter;

/* A trainable dense layer: out = in · weight' + bias. */
typedef struct {
    Parameter weight, bias; /* `weight` has a row for each column of `out` */
    Tensor in, out;
    bool relu; /* apply ReLU and then `dropout` to the result */
    Dropout dropout;
} Linear;

/* How roughly a device may store and multiply packed weights. The errors are those of one output
 * element, relative to the product of the norms of its input row and its weight row. */
typedef enum {
    WEIGHTS_PRECISE, /* error below 1e-4: floats on a GPU, 16-bit integers on the CPU */
    WEIGHTS_BF16,    /* error below about 1e-3: a GPU rounds the weights and inputs to bfloat16 */
    /* For inference only. Error below about 3e-3: a CPU that multiplies 8-bit integers quickly
     * rounds the weights and inputs to those. Other devices treat it as WEIGHTS_BF16. */
    WEIGHTS_INT8,
} WeightFormat;

/* A frozen (never trained) weight matrix, in the layout that the device multiplies fastest. Fill in
 * all but `storage`, call `allocate_packed`, and then `write_packed`. */
typedef struct {
    Storage *storage;
    size_t rows, columns;
    WeightFormat format;
    bool has_backward; /* allows packed_linear_backward; all rows must be written in one call */
} PackedWeights;

/* A frozen dense layer: out = in · weight' + bias. */
typedef struct {
    PackedWeights weight; /* only its first `out.columns` rows are used */
    Tensor bias;          /* may be absent */
    Tensor in, out;
    bool gelu; /* apply the exact GELU; this excludes `add` and a backward pass */
    bool add;  /* add to `out` instead of overwriting it */
    /* A promise that the device's last packed product had this `in`, which has not changed since,
     * and weights of this format. The device may then skip converting it again. */
    bool same_input;
} PackedLinear;

/* Low-rank adaptation (LoRA): hidden = scale * in · a', and then out += hidden · b. */
typedef struct {
    Parameter a, b; /* both have `rank` rows, so `b` is the transpose of the usual B */
    Tensor in, hidden, out;
    float scale;
} Lora;

/* out = LayerNorm(in + dropout(branch)): the "add and norm" of a post-norm Transformer. */
typedef struct {
    Parameter weight, bias;
    Tensor in;
    Tensor branch; /* overwritten with the normalised sum, which the backward pass needs */
    Tensor out;
    Tensor rstd; /* receives 1 / standard deviation of each row, for the backward pass */
    Dropout dropout;
    float epsilon;
} ResidualLayerNorm;

/* Each row of `out` = weight * that row of `in` / its root mean square. `weight` is frozen. */
typedef struct {
    Tensor weight, in, out;
    float epsilon;
} RmsNorm;

/* out = GELU(in), in its exact form, as a step of its own so that it has a backward pass. */
typedef struct {
    Tensor in, out;
} Gelu;

/* A gated linear unit: out = SiLU(gate) * up (SwiGLU). */
typedef struct {
    Tensor gate, up, out;
    bool gelu; /* use the tanh approximation of GELU in place of SiLU (GeGLU) */
} Glu;

/* GELU's tanh approximation is x * sigmoid(GELU_TANH_SCALE * (x + GELU_TANH_CUBIC * x^3)). */
#define GELU_TANH_SCALE 1.59576912F
#define GELU_TANH_CUBIC 0.044715F

/* Rotary position embedding (RoPE), in place. Column c of each head is paired with the column half
 * a head further on. */
typedef struct {
    Tensor cos_sin; /* as wide as a head: each row's cosines, and then its sines */
    Tensor rows;
    bool inverse; /* rotate the other way, which is also the backward pass */
} Rope;

/* `count` consecutive rows of a tensor. */
typedef struct {
    uint32_t first, count;
} RowRange;

enum { KV_SEGMENTS = 3 };

/* Where one sequence's queries, keys and values lie. The keys and values are the concatenation of
 * the segments, so sequences can share a prefix in a KV cache. The queries belong to the sequence's
 * last tokens. Any segment may be empty. */
typedef struct {
    RowRange queries, keys[KV_SEGMENTS];
} AttentionSequence;

enum {
    ATTENTION_SEQUENCE_COLUMNS = sizeof(AttentionSequence) / sizeof(uint32_t),
    NON_CAUSAL = 0, /* as Attention.window: every query sees every key of its sequence */
};

/* Multi-head scaled dot-product attention within each sequence of a batch. It serves self- and
 * cross-attention, with or without a KV cache. No back end stores the matrix of scores. */
typedef struct {
    /* These may all be one tensor, the output of a fused QKV projection. `keys` and `values` have
     * the same number of columns. */
    Tensor queries, keys, values;
    size_t key_column, value_column; /* where the first head starts in `keys` and in `values` */
    Tensor out;                      /* a row for each query, heads * head_dim wide */
    Tensor sequences;                /* an AttentionSequence in each row */
    size_t heads, head_dim;
    size_t kv_heads; /* divides `heads`; fewer means grouped-query attention */
    /* NON_CAUSAL, or how many keys a query sees, counting back from its own token (a causal sliding
     * window; INT32_MAX for plain causal attention). */
    size_t window;
    size_t max_keys; /* an upper bound on the keys of any one sequence */
    float scale;     /* multiplies the scores */
    /* May be absent. A row for each head, added to its scores (as in T5). The middle column is for
     * a distance of 0, and later columns are for earlier keys. Longer distances are clamped. */
    Tensor relative_bias;
    /* A promise that each sequence has one query, and that there is no dropout or backward pass.
     * The device may then sum in another order. */
    bool single_queries;
    bool use_dropout; /* apply `dropout` to the attention weights; needs kv_heads == heads */
    Dropout dropout;
} Attention;

/* Laid out as Attention's three inputs. Either they are those inputs, which are then overwritten,
 * or they do not overlap them. */
typedef struct {
    Tensor queries, keys, values;
} AttentionGradients;

/* out[s] = the mean of the rows of sequence s, or zero if it is empty. */
typedef struct {
    Tensor in;
    Tensor cu_seqlens; /* cumulative lengths: each sequence's first row, and then the total */
    Tensor out;
} MeanPool;

/* Softmax cross-entropy, forward and backward at once. Adds `weight` times the sum of the rows'
 * losses to the single element of `loss`, and overwrites `logits` with their gradient. */
typedef struct {
    Tensor logits, labels, loss;
    float label_smoothing, weight;
    Tensor row_weights; /* a further factor for each row; may be absent */
} CrossEntropy;

/* One step of the AdamW optimiser. It also zeroes the gradient. */
typedef struct {
    Parameter parameter;
    Tensor first_moment, second_moment; /* of the gradient; zero before the first step */
    float learning_rate, weight_decay, beta1, beta2, epsilon;
    uint64_t step; /* counts from 1 */
} AdamW;

typedef struct {
    /* Both return zeroed memory, or NULL if there is not enough. `release` frees either kind. */
    Storage *(*allocate)(Device *device, size_t elements);
    Storage *(*allocate_packed)(Device *device, PackedWeights shape);
    void (*release)(Device *device, Storage *storage);
    /* Copy between the host's `data` and a whole tensor. */
    void (*write)(Device *device, Tensor tensor, const void *data);
    void (*read)(Device *device, Tensor tensor, void *data);
    void (*clear)(Device *device, Tensor tensor);
    /* Packs `rows` rows of floats into `weights`, starting at its row `first`. */
    void (*write_packed)(Device *device, PackedWeights weights, size_t first, size_t rows,
                         const float *data);

    void (*gather)(Device *device, const Gather *op);
    void (*gather_backward)(Device *device, const Gather *op, Tensor d_out);
    void (*scatter)(Device *device, const Scatter *op);
    void (*linear)(Device *device, const Linear *op);
    /* May overwrite `d_out`. `d_in` may be absent; with `add`, it is added to. */
    void (*linear_backward)(Device *device, const Linear *op, Tensor d_out, Tensor d_in, bool add);
    void (*packed_linear)(Device *device, const PackedLinear *op);
    /* With `add`, `d_in` is added to. */
    void (*packed_linear_backward)(Device *device, PackedWeights weight, Tensor d_out, Tensor d_in,
                                   bool add);
    void (*lora)(Device *device, const Lora *op);
    /* May overwrite `op->hidden`. `d_in` is added to, and may be absent. */
    void (*lora_backward)(Device *device, const Lora *op, Tensor d_out, Tensor d_in);
    void (*layer_norm)(Device *device, const ResidualLayerNorm *op);
    /* `d_out` becomes the gradient of `op->in`. */
    void (*layer_norm_backward)(Device *device, const ResidualLayerNorm *op, Tensor d_out,
                                Tensor d_branch);
    void (*rms_norm)(Device *device, const RmsNorm *op);
    /* `d_in` is added to. */
    void (*rms_norm_backward)(Device *device, const RmsNorm *op, Tensor d_out, Tensor d_in);
    void (*gelu)(Device *device, const Gelu *op);
    /* `d_out` becomes the gradient of `op->in`. */
    void (*gelu_backward)(Device *device, const Gelu *op, Tensor d_out);
    void (*glu)(Device *device, const Glu *op);
    /* Overwrites `op->gate` and `op->up` with their gradients. */
    void (*glu_backward)(Device *device, const Glu *op, Tensor d_out);
    void (*rope)(Device *device, const Rope *op);
    void (*attention)(Device *device, const Attention *op);
    /* Each sequence must have all its keys in its last segment, and share none of them. */
    void (*attention_backward)(Device *device, const Attention *op, Tensor d_out,
                               AttentionGradients d_in);
    void (*mean_pool)(Device *device, const MeanPool *op);
    void (*mean_pool_backward)(Device *device, const MeanPool *op, Tensor d_out, Tensor d_in);
    /* Of each row, in place. */
    void (*softmax)(Device *device, Tensor rows);
    void (*cross_entropy)(Device *device, const CrossEntropy *op);
    void (*adamw)(Device *device, const AdamW *op);

    /* How many bytes could be allocated now. */
    uint64_t (*free_bytes)(Device *device);
    /* About how many bytes `allocate_packed` would take. */
    uint64_t (*packed_bytes)(PackedWeights shape);
    /* Waits for all earlier operations. Returns why the device or one of its workers has failed, or
     * NULL if they work. */
    const char *(*sync_error)(Device *device);
    /* The hardware and the kernels in use, for people to read. */
    FixedMessage (*describe)(Device *device);
    /* For data_parallel.h: another device that shares this one's memory, and lasts as long. NULL
     * from the first `index` for which there is none; there is always a number 0. */
    Device *(*worker)(Device *device, size_t index);
    void (*close)(Device *device);
} BackendOps;

/* The first member of each back end's own struct. */
struct Device {
    const BackendOps *ops;
    /* How many tokens the device works on best. Networks split larger batches to this size. */
    size_t micro_batch_rows;
    bool is_gpu;
};

/* Release the device's tensors first. */
static inline void device_close(Device *device)
{
    device->ops->close(device);
}

/* Attention on the GPU: launches the kernels of kernel_attention.h. */
#include "tensor/cuda/cuda_device.h"

enum { MAX_BLOCKS_PER_HEAD = 1024 };

/* For `rows` query heads or keys over all sequences. The sequences' lengths are known only on the
 * GPU, so each gets enough blocks for three times the mean. The blocks of a longer
 * sequence loop. */
static LaunchGrid grid_for(const Attention *op, size_t rows)
{
    size_t sequences = op->sequences.rows;
    size_t blocks = sequences ? ceil_div(3 * rows, sequences * ATTENTION_BLOCK_ROWS) : 0;
    return (LaunchGrid){sequences * op->kv_heads, MIN(blocks, MAX_BLOCKS_PER_HEAD)};
}

static AttentionArgs arguments_for(const Attention *op)
{
    size_t group = op->heads / op->kv_heads;
    return (AttentionArgs){.queries = data_of(op->queries),
                           .keys = data_of(op->keys) + op->key_column,
                           .values = data_of(op->values) + op->value_column,
                           .out = data_of(op->out),
                           .sequences = (const AttentionSequence *)data_of(op->sequences),
                           .relative_bias = data_of(op->relative_bias),
                           .query_stride = width_of(op->queries),
                           .kv_stride = width_of(op->keys),
                           .out_stride = width_of(op->out),
                           .kv_heads = (uint32_t)op->kv_heads,
                           .group = (uint32_t)group,
                           .group_reciprocal = (uint32_t)ceil_div(1U << RECIPROCAL_BITS, group),
                           .head_dim = (uint32_t)op->head_dim,
                           .window = (uint32_t)op->window,
                           .max_distance = width_of(op->relative_bias) / 2,
                           .scale = op->scale,
                           .mask = attention_mask(op)};
}

static void attention(Device *device, const Attention *op)
{
    AttentionArgs args = arguments_for(op);
    launch_attention_kernel(cuda_of(device), grid_for(op, op->queries.rows * args.group), args);
}

/* Points the kernels to copies of the inputs, which it makes in `scratch`. */
static void copy_inputs(CudaDevice *gpu, const Attention *op, float *scratch, AttentionArgs *args)
{
    float *keys = scratch + tensor_size(op->queries);
    float *values = keys + tensor_size(op->keys);
    cuda_copy(gpu, scratch, data_of(op->queries), tensor_size(op->queries));
    cuda_copy(gpu, keys, data_of(op->keys), tensor_size(op->keys));
    cuda_copy(gpu, values, data_of(op->values), tensor_size(op->values));
    args->queries = scratch;
    args->keys = keys + op->key_column;
    args->values = values + op->value_column;
}

static void attention_backward(Device *device, const Attention *op, Tensor d_out,
                               AttentionGradients d_in)
{
    CudaDevice *gpu = cuda_of(device);
    AttentionArgs args = arguments_for(op);
    /* Both kernels read all the inputs, so they need copies if the gradients overwrite those. */
    bool in_place = data_of(d_in.queries) == data_of(op->queries);
    size_t copies =
        in_place ? tensor_size(op->queries) + tensor_size(op->keys) + tensor_size(op->values) : 0;
    float *scratch = cuda_scratch(gpu, copies + 2 * op->queries.rows * op->heads);
    if (!scratch)
        return;
    if (in_place)
        copy_inputs(gpu, op, scratch, &args);
    args.softmax_stats = scratch + copies;
    args.d_out = data_of(d_out);
    args.d_queries = data_of(d_in.queries);
    args.d_keys = data_of(d_in.keys) + op->key_column;
    args.d_values = data_of(d_in.values) + op->value_column;
    launch_attention_d_queries_kernel(gpu, grid_for(op, op->queries.rows * args.group), args);
    launch_attention_d_keys_kernel(gpu, grid_for(op, op->keys.rows), args);
}

void cuda_add_attention_ops(BackendOps *ops)
{
    ops->attention = attention;
    ops->attention_backward = attention_backward;
}

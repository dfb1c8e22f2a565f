/* Both kinds of attention, which are one to the kernels. */
#include "tensor/cuda/cuda_device.h"

#include <math.h>

enum { MAX_SHARERS = 1024 }; /* blocks, of one head */

/* The lengths are on the card, so each head gets blocks enough for one and a half times the mean.
 * Those of a longer sequence take several turns. */
static LaunchGrid grid_of(const AttendedRows *op, size_t sequences, size_t rows)
{
    size_t sharers = sequences ? ceil_div(3 * rows, 2 * sequences * WARP) : 0;
    return (LaunchGrid){sequences * op->key_heads, MIN(sharers, MAX_SHARERS), 1};
}

static size_t notes_for(const AttendedRows *op, size_t queries)
{
    return 2 * queries * op->key_heads * op->group;
}

static AttendedRows within_sequences(const Attention *op)
{
    uint32_t width = width_of(op->out);
    uint32_t heads = (uint32_t)op->heads;
    uint32_t head_width = width / heads;
    return (AttendedRows){.queries = data_of(op->in),
                          .keys = data_of(op->in) + width,
                          .values = data_of(op->in) + 2 * op->out.columns,
                          .out = data_of(op->out),
                          .starts = indices_of(op->cu_seqlens),
                          .query_row = 3 * width,
                          .key_row = 3 * width,
                          .out_row = width,
                          .key_heads = heads,
                          .group = 1,
                          .width = head_width,
                          .scale = 1 / sqrtf((float)head_width),
                          .mask = dropout_mask(op->dropout)};
}

static void attention(Device *device, const Attention *op)
{
    AttendedRows rows = within_sequences(op);
    launch_attend_rows(cuda_of(device),
                       grid_of(&rows, tensor_size(op->cu_seqlens) - 1, op->out.rows), rows);
}

static void attention_backward(Device *device, const Attention *op, Tensor of_out, Tensor of_in)
{
    CudaDevice *card = cuda_of(device);
    AttendedRows rows = within_sequences(op);
    rows.of_out = data_of(of_out);
    rows.of_queries = data_of(of_in);
    rows.of_keys = rows.of_queries + op->out.columns;
    rows.of_values = rows.of_keys + op->out.columns;
    rows.notes = cuda_scratch(card, notes_for(&rows, op->out.rows));
    LaunchGrid grid = grid_of(&rows, tensor_size(op->cu_seqlens) - 1, op->out.rows);
    launch_attend_back_to_queries(card, grid, rows);
    launch_attend_back_to_keys(card, grid, rows);
}

static AttendedRows within_strands(const CachedAttention *op)
{
    return (AttendedRows){.queries = data_of(op->queries),
                          .keys = data_of(op->keys),
                          .values = data_of(op->values),
                          .out = data_of(op->out),
                          .strands = (const AttentionSequence *)data_of(op->sequences),
                          .distances = data_of(op->relative_bias),
                          .query_row = width_of(op->queries),
                          .key_row = width_of(op->keys),
                          .out_row = width_of(op->queries),
                          .key_heads = (uint32_t)(op->keys.columns / op->head_dim),
                          .group = width_of(op->queries) / width_of(op->keys),
                          .width = (uint32_t)op->head_dim,
                          .window = (uint32_t)op->window,
                          .reach = width_of(op->relative_bias) / 2,
                          .scale = op->scale,
                          .mask = dropout_mask((Dropout){0})};
}

static void strand_attention(Device *device, const CachedAttention *op)
{
    AttendedRows rows = within_strands(op);
    launch_attend_rows(cuda_of(device),
                       grid_of(&rows, op->sequences.rows, op->queries.rows * rows.group), rows);
}

/* The gradients take the place of the inputs, so the kernels read copies. */
static void strand_attention_backward(Device *device, const CachedAttention *op, Tensor of_out)
{
    CudaDevice *card = cuda_of(device);
    AttendedRows rows = within_strands(op);
    size_t queries = tensor_size(op->queries);
    size_t keys = tensor_size(op->keys);
    float *copies = cuda_scratch(card, queries + 2 * keys + notes_for(&rows, op->queries.rows));
    if (!copies)
        return;
    cuda_copy(card, copies, rows.queries, queries);
    cuda_copy(card, copies + queries, rows.keys, keys);
    cuda_copy(card, copies + queries + keys, rows.values, keys);
    rows.queries = copies;
    rows.keys = copies + queries;
    rows.values = copies + queries + keys;
    rows.notes = copies + queries + 2 * keys;
    rows.of_out = data_of(of_out);
    rows.of_queries = data_of(op->queries);
    rows.of_keys = data_of(op->keys);
    rows.of_values = data_of(op->values);
    launch_attend_back_to_queries(
        card, grid_of(&rows, op->sequences.rows, op->queries.rows * rows.group), rows);
    launch_attend_back_to_keys(card, grid_of(&rows, op->sequences.rows, op->keys.rows), rows);
}

void attention_operations(BackendOps *operations)
{
    operations->attention = attention;
    operations->attention_backward = attention_backward;
    operations->cached_attention = strand_attention;
    operations->cached_attention_backward = strand_attention_backward;
}

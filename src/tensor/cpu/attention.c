/* Attention on the CPU. One unit of parallel work is one key-value head of one sequence, with the
 * query heads that share it; with `single_queries` it is some whole sequences. */
#include "tensor/cpu/cpu_device.h"
#include "util/random.h"

enum { UNITS_PER_THREAD = 4 }; /* with `single_queries` */

typedef struct {
    CpuDevice *cpu;
    const Attention *op;
    Tensor d_out; /* these two are for the backward pass */
    AttentionGradients d_in;
} AttentionLoop;

/* Where a unit's queries start in a tensor with a row for each query. */
static float *query_start(Tensor tensor, const HeadGroup *group, size_t kv_head)
{
    return row_of(tensor, group->sequence.queries.first) + kv_head * group->heads * group->head_dim;
}

static HeadGroup head_group(const AttentionLoop *loop, size_t index, size_t thread)
{
    const Attention *op = loop->op;
    size_t kv_head = index % op->kv_heads;
    HeadGroup group = {.keys = floats(op->keys) + op->key_column + kv_head * op->head_dim,
                       .values = floats(op->values) + op->value_column + kv_head * op->head_dim,
                       .query_stride = op->queries.columns,
                       .kv_stride = op->keys.columns,
                       .out_stride = op->out.columns,
                       .heads = op->heads / op->kv_heads,
                       .head_dim = op->head_dim,
                       .window = op->window,
                       .scale = op->scale,
                       .max_distance = op->relative_bias.columns / 2,
                       .use_dropout = op->use_dropout,
                       .mask = attention_mask(op),
                       .scratch = cpu_scratch(loop->cpu, thread)};
    memcpy(&group.sequence, row_of(op->sequences, index / op->kv_heads), sizeof group.sequence);
    group.queries = query_start(op->queries, &group, kv_head);
    for (size_t i = 0; i < KV_SEGMENTS; i++)
        group.key_count += group.sequence.keys[i].count;
    if (op->relative_bias.storage)
        group.relative_bias = row_of(op->relative_bias, kv_head * group.heads);
    group.mask.seed = (uint32_t)random_mix((uint64_t)group.mask.seed << 32 | index);
    return group;
}

static void forward_unit(size_t index, size_t thread, void *data)
{
    const AttentionLoop *loop = data;
    HeadGroup group = head_group(loop, index, thread);
    loop->cpu->kernels->attention(&group,
                                  query_start(loop->op->out, &group, index % loop->op->kv_heads));
}

static void backward_unit(size_t index, size_t thread, void *data)
{
    const AttentionLoop *loop = data;
    const Attention *op = loop->op;
    HeadGroup group = head_group(loop, index, thread);
    size_t kv_head = index % op->kv_heads;
    size_t first_key = group.sequence.keys[KV_SEGMENTS - 1].first;
    size_t column = kv_head * op->head_dim;
    loop->cpu->kernels->attention_backward(
        &group, query_start(loop->d_out, &group, kv_head),
        query_start(loop->d_in.queries, &group, kv_head),
        row_of(loop->d_in.keys, first_key) + op->key_column + column,
        row_of(loop->d_in.values, first_key) + op->value_column + column);
}

static void run_units(AttentionLoop loop, ThreadPoolWork *unit)
{
    const Attention *op = loop.op;
    cpu_reserve_scratch(loop.cpu, attention_scratch_size(op->max_keys, op->head_dim));
    thread_pool_run(loop.cpu->pool, op->sequences.rows * op->kv_heads, unit, &loop);
}

/* Neighbouring sequences may be beams that share keys, which should stay in one thread's cache. */
static size_t sequences_per_unit(const AttentionLoop *loop)
{
    return ceil_div(loop->op->sequences.rows, UNITS_PER_THREAD * thread_pool_size(loop->cpu->pool));
}

static void single_query_unit(size_t index, size_t thread, void *data)
{
    const AttentionLoop *loop = data;
    const Attention *op = loop->op;
    size_t count = sequences_per_unit(loop);
    for (size_t i = index * count; i < MIN((index + 1) * count, op->sequences.rows); i++) {
        HeadGroup group = head_group(loop, i * op->kv_heads, thread);
        loop->cpu->kernels->single_query_attention(&group, op->kv_heads,
                                                   query_start(op->out, &group, 0));
    }
}

static void attention(Device *device, const Attention *op)
{
    AttentionLoop loop = {.cpu = cpu_of(device), .op = op};
    if (!op->single_queries) {
        run_units(loop, forward_unit);
        return;
    }
    cpu_reserve_scratch(loop.cpu, op->heads * op->max_keys);
    thread_pool_run(loop.cpu->pool, ceil_div(op->sequences.rows, MAX(sequences_per_unit(&loop), 1)),
                    single_query_unit, &loop);
}

static void attention_backward(Device *device, const Attention *op, Tensor d_out,
                               AttentionGradients d_in)
{
    run_units((AttentionLoop){cpu_of(device), op, d_out, d_in}, backward_unit);
}

void cpu_add_attention_ops(BackendOps *ops)
{
    ops->attention = attention;
    ops->attention_backward = attention_backward;
}

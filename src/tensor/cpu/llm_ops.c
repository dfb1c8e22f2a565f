#include "tensor/cpu/llm_ops.h"

enum { SHARE_CELLS = 16384 }; /* that are worth another thread */

static float *row_of(Tensor tensor, size_t row)
{
    return floats(tensor) + row * tensor.columns;
}

/* An operation that treats each row by itself. */
typedef struct Rows Rows;
struct Rows {
    void (*work)(const Rows *rows, size_t row);
    const void *op;
    Tensor of_out, of_in;
    const CpuKernels *kernels;
    size_t count, piece;
};

static void run_piece(size_t index, size_t thread UNUSED, void *data)
{
    const Rows *rows = data;
    for (size_t r = index * rows->piece; r < MIN((index + 1) * rows->piece, rows->count); r++)
        rows->work(rows, r);
}

static void run_rows(Device *device, Tensor shape, Rows rows)
{
    rows.kernels = kernels_of(device);
    rows.count = shape.rows;
    rows.piece = ceil_div(SHARE_CELLS, shape.columns);
    thread_pool_run(((CpuDevice *)device)->pool, ceil_div(rows.count, rows.piece), run_piece,
                    &rows);
}

static void norm_row(const Rows *rows, size_t r)
{
    const RmsNorm *op = rows->op;
    if (rows->of_in.storage)
        rows->kernels->rms_norm_backward(row_of(op->in, r), floats(op->weight), op->in.columns,
                                         op->epsilon, row_of(rows->of_out, r),
                                         row_of(rows->of_in, r));
    else
        rows->kernels->rms_norm(row_of(op->in, r), floats(op->weight), op->in.columns, op->epsilon,
                                row_of(op->out, r));
}

void decoder_rms_norm_backward(Device *device, const RmsNorm *norm, Tensor of_out, Tensor of_in)
{
    run_rows(device, norm->in,
             (Rows){.work = norm_row, .op = norm, .of_out = of_out, .of_in = of_in});
}

void decoder_rms_norm(Device *device, const RmsNorm *norm)
{
    run_rows(device, norm->in, (Rows){.work = norm_row, .op = norm});
}

static void gate_row(const Rows *rows, size_t r)
{
    const Glu *op = rows->op;
    if (rows->of_out.storage)
        rows->kernels->glu_backward(row_of(op->gate, r), row_of(op->up, r), op->up.columns,
                                    op->gelu, row_of(rows->of_out, r));
    else
        rows->kernels->glu(row_of(op->gate, r), row_of(op->up, r), op->up.columns, op->gelu,
                           row_of(op->out, r));
}

void decoder_gate_backward(Device *device, const Glu *gate, Tensor of_out)
{
    run_rows(device, gate->up, (Rows){.work = gate_row, .op = gate, .of_out = of_out});
}

void decoder_gate(Device *device, const Glu *gate)
{
    run_rows(device, gate->up, (Rows){.work = gate_row, .op = gate});
}

static void rotate_row(const Rows *rows, size_t r)
{
    const Rope *op = rows->op;
    rows->kernels->rope(row_of(op->rows, r), op->rows.columns, row_of(op->cos_sin, r),
                        op->cos_sin.columns, op->inverse ? -1 : 1);
}

void decoder_rotate(Device *device, const Rope *rotation)
{
    run_rows(device, rotation->rows, (Rows){.work = rotate_row, .op = rotation});
}

void decoder_scatter(Device *device UNUSED, const Scatter *scatter)
{
    for (size_t r = 0; r < scatter->in.rows; r++)
        memcpy(row_of(scatter->out, index_at(scatter->indices, r)), row_of(scatter->in, r),
               scatter->in.columns * sizeof(float));
}

typedef struct {
    CpuDevice *cpu;
    const CachedAttention *op;
    Tensor of_out; /* absent going forward */
} Groups;

static void run_group(size_t index, size_t thread, void *data)
{
    const Groups *groups = data;
    const CachedAttention *op = groups->op;
    size_t key_heads = op->keys.columns / op->head_dim;
    size_t heads = op->queries.columns / op->keys.columns;
    size_t column = index % key_heads * op->head_dim;
    AttentionSequence strand;
    memcpy(&strand, row_of(op->sequences, index / key_heads), sizeof strand);
    size_t length = 0;
    for (size_t i = 0; i < KV_SEGMENTS; i++)
        length += strand.keys[i].count;
    HeadGroup group = {.queries = row_of(op->queries, strand.queries.first) + column * heads,
                       .keys = floats(op->keys) + column,
                       .values = floats(op->values) + column,
                       .runs = strand.keys,
                       .query_row = op->queries.columns,
                       .key_row = op->keys.columns,
                       .count = strand.queries.count,
                       .length = length,
                       .heads = heads,
                       .width = op->head_dim,
                       .window = op->window,
                       .scale = op->scale,
                       .distances = op->relative_bias.storage
                                        ? row_of(op->relative_bias, index % key_heads * heads)
                                        : NULL,
                       .reach = op->relative_bias.columns / 2,
                       .scratch = cpu_scratch(groups->cpu, thread)};
    const CpuKernels *kernels = groups->cpu->kernels;
    if (groups->of_out.storage)
        kernels->attend_strand_backward(&group, row_of(groups->of_out, strand.queries.first) +
                                                    column * heads);
    else
        kernels->attend_strand(&group, row_of(op->out, strand.queries.first) + column * heads);
}

void decoder_attention_backward(Device *device, const CachedAttention *attention, Tensor of_out)
{
    CpuDevice *cpu = (CpuDevice *)device;
    cpu_reserve_scratch(cpu, head_scratch(attention->max_keys, attention->head_dim));
    thread_pool_run(cpu->pool,
                    attention->sequences.rows * (attention->keys.columns / attention->head_dim),
                    run_group, &(Groups){cpu, attention, of_out});
}

void decoder_attention(Device *device, const CachedAttention *attention)
{
    decoder_attention_backward(device, attention, (Tensor){0});
}

#include "compute/cpu/decoder.h"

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
    const Kernels *kernels;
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
    rows.piece = pieces_of(SHARE_CELLS, shape.columns);
    pool_run(((Cpu *)device)->pool, pieces_of(rows.count, rows.piece), run_piece, &rows);
}

static void norm_row(const Rows *rows, size_t r)
{
    const RmsNorm *op = rows->op;
    if (rows->of_in.storage)
        rows->kernels->rms_norm_backward(row_of(op->in, r), floats(op->gain), op->in.columns,
                                         op->epsilon, row_of(rows->of_out, r),
                                         row_of(rows->of_in, r));
    else
        rows->kernels->rms_norm(row_of(op->in, r), floats(op->gain), op->in.columns, op->epsilon,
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
    const Gate *op = rows->op;
    if (rows->of_out.storage)
        rows->kernels->gate_backward(row_of(op->gate, r), row_of(op->in, r), op->in.columns,
                                     op->gelu, row_of(rows->of_out, r));
    else
        rows->kernels->gate(row_of(op->gate, r), row_of(op->in, r), op->in.columns, op->gelu,
                            row_of(op->out, r));
}

void decoder_gate_backward(Device *device, const Gate *gate, Tensor of_out)
{
    run_rows(device, gate->in, (Rows){.work = gate_row, .op = gate, .of_out = of_out});
}

void decoder_gate(Device *device, const Gate *gate)
{
    run_rows(device, gate->in, (Rows){.work = gate_row, .op = gate});
}

static void rotate_row(const Rows *rows, size_t r)
{
    const Rotation *op = rows->op;
    rows->kernels->rotate(row_of(op->rows, r), op->rows.columns, row_of(op->turns, r),
                          op->turns.columns, op->back ? -1 : 1);
}

void decoder_rotate(Device *device, const Rotation *rotation)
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
    Cpu *cpu;
    const StrandAttention *op;
    Tensor of_out; /* absent going forward */
} Groups;

static void run_group(size_t index, size_t thread, void *data)
{
    const Groups *groups = data;
    const StrandAttention *op = groups->op;
    size_t key_heads = op->keys.columns / op->head_width;
    size_t heads = op->queries.columns / op->keys.columns;
    size_t column = index % key_heads * op->head_width;
    Strand strand;
    memcpy(&strand, row_of(op->strands, index / key_heads), sizeof strand);
    size_t length = 0;
    for (size_t i = 0; i < STRAND_RUNS; i++)
        length += strand.keys[i].count;
    Group group = {.queries = row_of(op->queries, strand.queries.first) + column * heads,
                   .keys = floats(op->keys) + column,
                   .values = floats(op->values) + column,
                   .runs = strand.keys,
                   .query_row = op->queries.columns,
                   .key_row = op->keys.columns,
                   .count = strand.queries.count,
                   .length = length,
                   .heads = heads,
                   .width = op->head_width,
                   .window = op->window,
                   .scale = op->scale,
                   .distances = op->distances.storage
                                    ? row_of(op->distances, index % key_heads * heads)
                                    : NULL,
                   .reach = op->distances.columns / 2,
                   .scratch = cpu_scratch(groups->cpu, thread)};
    const Kernels *kernels = groups->cpu->kernels;
    if (groups->of_out.storage)
        kernels->attend_strand_backward(&group, row_of(groups->of_out, strand.queries.first) +
                                                    column * heads);
    else
        kernels->attend_strand(&group, row_of(op->out, strand.queries.first) + column * heads);
}

void decoder_attention_backward(Device *device, const StrandAttention *attention, Tensor of_out)
{
    Cpu *cpu = (Cpu *)device;
    cpu_reserve_scratch(cpu, head_scratch(attention->longest, attention->head_width));
    pool_run(cpu->pool, attention->strands.rows * (attention->keys.columns / attention->head_width),
             run_group, &(Groups){cpu, attention, of_out});
}

void decoder_attention(Device *device, const StrandAttention *attention)
{
    decoder_attention_backward(device, attention, (Tensor){0});
}

#include "tensor/cpu/packed.h"

enum { MAX_ROWS = 132, MIN_ROWS = 24 }; /* of `in`, for a thread to take at once */

static size_t cells_one_way(size_t rows, size_t columns)
{
    return chunk_size(rows, 1, MAX_PANEL) * packed_row_size(columns);
}

/* A reversible matrix is followed by its transpose. */
static PackedWeights reverse_of(PackedWeights frozen)
{
    return (PackedWeights){
        (Storage *)((float *)frozen.storage + cells_one_way(frozen.rows, frozen.columns)),
        frozen.columns, frozen.rows, false, false};
}

uint64_t frozen_bytes(PackedWeights shape)
{
    return sizeof(float) * (cells_one_way(shape.rows, shape.columns) +
                            (shape.needs_transpose ? cells_one_way(shape.columns, shape.rows) : 0));
}

Storage *frozen_allocate(Device *device, PackedWeights shape)
{
    return device->ops->allocate(device, frozen_bytes(shape) / sizeof(float));
}

typedef struct {
    CpuDevice *cpu;
    PackedWeights frozen;
    size_t first, rows;
    const float *cells;
    bool turned; /* the cells are the transpose of those rows */
} Writing;

static void write_piece(size_t index, size_t thread, void *data)
{
    const Writing *writing = data;
    const CpuKernels *kernels = writing->cpu->kernels;
    size_t done = index * MAX_PANEL;
    size_t rows = MIN(writing->rows - done, MAX_PANEL);
    size_t columns = writing->frozen.columns;
    float *scratch = cpu_scratch(writing->cpu, thread);
    float *room = scratch + packed_row_size(columns);
    if (writing->turned)
        kernels->transpose(room, columns, writing->cells + done, writing->rows, columns, rows, 1);
    kernels->quantize((float *)writing->frozen.storage, writing->first + done, rows, columns,
                      writing->turned ? room : writing->cells + done * columns, scratch);
}

static void write_one_way(Writing writing)
{
    size_t columns = writing.frozen.columns;
    cpu_reserve_scratch(writing.cpu,
                        packed_row_size(columns) + (writing.turned ? MAX_PANEL * columns : 0));
    thread_pool_run(writing.cpu->pool, ceil_div(writing.rows, MAX_PANEL), write_piece, &writing);
}

void frozen_write(Device *device, PackedWeights frozen, size_t first, size_t rows,
                  const float *cells)
{
    write_one_way((Writing){(CpuDevice *)device, frozen, first, rows, cells, false});
    if (frozen.needs_transpose)
        write_one_way(
            (Writing){(CpuDevice *)device, reverse_of(frozen), 0, frozen.columns, cells, true});
}

typedef struct {
    CpuDevice *cpu;
    const PackedLinear *linear;
    size_t rows, columns; /* of a piece */
    size_t across;        /* pieces */
} Division;

static void multiply_piece(size_t index, size_t thread, void *data)
{
    const Division *division = data;
    const PackedLinear *linear = division->linear;
    size_t row = index / division->across * division->rows;
    size_t column = index % division->across * division->columns;
    division->cpu->kernels->packed_gemm(
        &(PackedGemm){.in = floats(linear->in) + row * linear->in.columns,
                      .rows = MIN(linear->in.rows - row, division->rows),
                      .depth = linear->in.columns,
                      .panels = (const float *)linear->weight.storage,
                      .first = column,
                      .end = MIN(column + division->columns, linear->out.columns),
                      .bias = linear->bias.storage ? floats(linear->bias) : NULL,
                      .gelu = linear->gelu,
                      .add = linear->add,
                      .out = floats(linear->out) + row * linear->out.columns,
                      .out_stride = linear->out.columns,
                      .scratch = cpu_scratch(division->cpu, thread)});
}

void frozen_linear(Device *device, const PackedLinear *linear)
{
    CpuDevice *cpu = (CpuDevice *)device;
    size_t rows = linear->in.rows;
    size_t columns = linear->out.columns;
    if (rows == 0 || columns == 0)
        return;
    size_t threads = thread_pool_size(cpu->pool);
    bool by_rows = rows >= MIN_ROWS * threads;
    size_t down = chunk_size(ceil_div(rows, MAX_ROWS), 1, by_rows ? threads : 1);
    Division division = {cpu, linear, chunk_size(rows, down, 6),
                         chunk_size(columns, by_rows ? 1 : threads, MAX_PANEL), 0};
    division.across = ceil_div(columns, division.columns);
    cpu_reserve_scratch(cpu, division.rows * packed_row_stride(linear->in.columns));
    thread_pool_run(cpu->pool, ceil_div(rows, division.rows) * division.across, multiply_piece,
                    &division);
}

void frozen_linear_backward(Device *device, PackedWeights weight, Tensor of_out, Tensor of_in,
                            bool add)
{
    frozen_linear(
        device,
        &(PackedLinear){.weight = reverse_of(weight), .in = of_out, .out = of_in, .add = add});
}

#include "compute/cpu/frozen.h"

enum { MOST_ROWS = 132, FEWEST_ROWS = 24 }; /* of `in`, for a thread to take at once */

static size_t cells_one_way(size_t rows, size_t columns)
{
    return piece_size(rows, 1, WIDEST_PANEL) * frozen_cells(columns);
}

/* A reversible matrix is followed by its transpose. */
static Frozen reverse_of(Frozen frozen)
{
    return (Frozen){
        (Storage *)((float *)frozen.storage + cells_one_way(frozen.rows, frozen.columns)),
        frozen.columns, frozen.rows, false, false};
}

uint64_t frozen_bytes(Frozen shape)
{
    return sizeof(float) * (cells_one_way(shape.rows, shape.columns) +
                            (shape.reversible ? cells_one_way(shape.columns, shape.rows) : 0));
}

Storage *frozen_allocate(Device *device, Frozen shape)
{
    return device->run->allocate(device, frozen_bytes(shape) / sizeof(float));
}

typedef struct {
    Cpu *cpu;
    Frozen frozen;
    size_t first, rows;
    const float *cells;
    bool turned; /* the cells are the transpose of those rows */
} Writing;

static void write_piece(size_t index, size_t thread, void *data)
{
    const Writing *writing = data;
    const Kernels *kernels = writing->cpu->kernels;
    size_t done = index * WIDEST_PANEL;
    size_t rows = MIN(writing->rows - done, WIDEST_PANEL);
    size_t columns = writing->frozen.columns;
    float *scratch = cpu_scratch(writing->cpu, thread);
    float *room = scratch + frozen_cells(columns);
    if (writing->turned)
        kernels->transpose(room, columns, writing->cells + done, writing->rows, columns, rows, 1);
    kernels->freeze((float *)writing->frozen.storage, writing->first + done, rows, columns,
                    writing->turned ? room : writing->cells + done * columns, scratch);
}

static void write_one_way(Writing writing)
{
    size_t columns = writing.frozen.columns;
    cpu_reserve_scratch(writing.cpu,
                        frozen_cells(columns) + (writing.turned ? WIDEST_PANEL * columns : 0));
    pool_run(writing.cpu->pool, pieces_of(writing.rows, WIDEST_PANEL), write_piece, &writing);
}

void frozen_write(Device *device, Frozen frozen, size_t first, size_t rows, const float *cells)
{
    write_one_way((Writing){(Cpu *)device, frozen, first, rows, cells, false});
    if (frozen.reversible)
        write_one_way((Writing){(Cpu *)device, reverse_of(frozen), 0, frozen.columns, cells, true});
}

typedef struct {
    Cpu *cpu;
    const FrozenLinear *linear;
    size_t rows, columns; /* of a piece */
    size_t across;        /* pieces */
} Division;

static void multiply_piece(size_t index, size_t thread, void *data)
{
    const Division *division = data;
    const FrozenLinear *linear = division->linear;
    size_t row = index / division->across * division->rows;
    size_t column = index % division->across * division->columns;
    division->cpu->kernels->frozen_product(
        &(FrozenProduct){.in = floats(linear->in) + row * linear->in.columns,
                         .rows = MIN(linear->in.rows - row, division->rows),
                         .depth = linear->in.columns,
                         .panels = (const float *)linear->weight.storage,
                         .first = column,
                         .end = MIN(column + division->columns, linear->out.columns),
                         .bias = linear->bias.storage ? floats(linear->bias) : NULL,
                         .gelu = linear->gelu,
                         .add = linear->add,
                         .out = floats(linear->out) + row * linear->out.columns,
                         .out_row = linear->out.columns,
                         .scratch = cpu_scratch(division->cpu, thread)});
}

void frozen_linear(Device *device, const FrozenLinear *linear)
{
    Cpu *cpu = (Cpu *)device;
    size_t rows = linear->in.rows;
    size_t columns = linear->out.columns;
    if (rows == 0 || columns == 0)
        return;
    size_t threads = pool_threads(cpu->pool);
    bool by_rows = rows >= FEWEST_ROWS * threads;
    size_t down = piece_size(pieces_of(rows, MOST_ROWS), 1, by_rows ? threads : 1);
    Division division = {cpu, linear, piece_size(rows, down, 6),
                         piece_size(columns, by_rows ? 1 : threads, WIDEST_PANEL), 0};
    division.across = pieces_of(columns, division.columns);
    cpu_reserve_scratch(cpu, division.rows * frozen_stride(linear->in.columns));
    pool_run(cpu->pool, pieces_of(rows, division.rows) * division.across, multiply_piece,
             &division);
}

void frozen_linear_backward(Device *device, Frozen weight, Tensor of_out, Tensor of_in, bool add)
{
    frozen_linear(
        device,
        &(FrozenLinear){.weight = reverse_of(weight), .in = of_out, .out = of_in, .add = add});
}

#include "compute/cpu/frozen.h"

enum { MOST_ROWS = 132, FEWEST_ROWS = 24 }; /* of `in`, for a thread to take at once */

Storage *frozen_allocate(Device *device, size_t rows, size_t columns)
{
    return device->run->allocate(device,
                                 piece_size(rows, 1, WIDEST_PANEL) * (frozen_pairs(columns) + 1));
}

typedef struct {
    Cpu *cpu;
    Frozen frozen;
    size_t first, rows, piece;
    const float *cells;
} Writing;

static void write_piece(size_t index, size_t thread, void *data)
{
    const Writing *writing = data;
    size_t done = index * writing->piece;
    size_t columns = writing->frozen.columns;
    writing->cpu->kernels->freeze((float *)writing->frozen.storage, writing->first + done,
                                  MIN(writing->rows - done, writing->piece), columns,
                                  writing->cells + done * columns,
                                  cpu_scratch(writing->cpu, thread));
}

void frozen_write(Device *device, Frozen frozen, size_t first, size_t rows, const float *cells)
{
    Cpu *cpu = (Cpu *)device;
    cpu_reserve_scratch(cpu, frozen_pairs(frozen.columns));
    pool_run(cpu->pool, pieces_of(rows, WIDEST_PANEL), write_piece,
             &(Writing){cpu, frozen, first, rows, WIDEST_PANEL, cells});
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
    cpu_reserve_scratch(cpu, division.rows * (frozen_pairs(linear->in.columns) + FROZEN_MARGIN));
    pool_run(cpu->pool, pieces_of(rows, division.rows) * division.across, multiply_piece,
             &division);
}

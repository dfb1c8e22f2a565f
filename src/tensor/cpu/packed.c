/* Frozen weights on the CPU: packing them and multiplying by them, divided among the threads. Every
 * WeightFormat is stored as 16-bit integers, in the layout that kernel_packed.h describes. */
#include "tensor/cpu/cpu_device.h"

/* How many rows of the input a thread takes at once. */
enum { MIN_BLOCK_ROWS = 24, MAX_BLOCK_ROWS = 132, ROW_MULTIPLE = 6 };

/* The 32-bit words that one packed matrix takes. */
static size_t matrix_words(size_t rows, size_t columns)
{
    return chunk_size(rows, 1, MAX_PANEL) * packed_row_size(columns);
}

/* Weights with a backward pass are followed by a packed copy of their transpose. */
static PackedWeights transpose_of(PackedWeights weights)
{
    float *after = (float *)weights.storage + matrix_words(weights.rows, weights.columns);
    return (PackedWeights){
        .storage = (Storage *)after, .rows = weights.columns, .columns = weights.rows};
}

static uint64_t packed_bytes(PackedWeights shape)
{
    size_t transpose = shape.has_backward ? matrix_words(shape.columns, shape.rows) : 0;
    return sizeof(float) * (matrix_words(shape.rows, shape.columns) + transpose);
}

static Storage *allocate_packed(Device *device, PackedWeights shape)
{
    return device->ops->allocate(device, packed_bytes(shape) / sizeof(float));
}

/* Rows `first` to `first + rows - 1` of `weights`, to be filled from `data`. */
typedef struct {
    CpuDevice *cpu;
    PackedWeights weights;
    size_t first, rows;
    const float *data;
    bool transposed; /* `data` holds the transpose of those rows */
} Packing;

static void pack_chunk(size_t index, size_t thread, void *data)
{
    const Packing *packing = data;
    const CpuKernels *kernels = packing->cpu->kernels;
    size_t done = index * MAX_PANEL;
    size_t rows = MIN(packing->rows - done, MAX_PANEL);
    size_t columns = packing->weights.columns;
    float *scratch = cpu_scratch(packing->cpu, thread);
    const float *source = packing->data + done * columns;
    if (packing->transposed) {
        float *buffer = scratch + packed_row_size(columns);
        kernels->transpose(buffer, columns, packing->data + done, packing->rows, columns, rows, 1);
        source = buffer;
    }
    kernels->quantize((float *)packing->weights.storage, packing->first + done, rows, columns,
                      source, scratch);
}

static void pack(Packing packing)
{
    size_t columns = packing.weights.columns;
    cpu_reserve_scratch(packing.cpu,
                        packed_row_size(columns) + (packing.transposed ? MAX_PANEL * columns : 0));
    thread_pool_run(packing.cpu->pool, ceil_div(packing.rows, MAX_PANEL), pack_chunk, &packing);
}

static void write_packed(Device *device, PackedWeights weights, size_t first, size_t rows,
                         const float *data)
{
    pack((Packing){cpu_of(device), weights, first, rows, data, false});
    if (weights.has_backward)
        pack((Packing){cpu_of(device), transpose_of(weights), 0, weights.columns, data, true});
}

/* A PackedLinear whose output is cut into blocks, which are numbered row by row. */
typedef struct {
    CpuDevice *cpu;
    const PackedLinear *op;
    size_t block_rows, block_columns;
    size_t blocks_across;
} BlockedLinear;

static void multiply_block(size_t index, size_t thread, void *data)
{
    const BlockedLinear *blocked = data;
    const PackedLinear *op = blocked->op;
    size_t row = index / blocked->blocks_across * blocked->block_rows;
    size_t column = index % blocked->blocks_across * blocked->block_columns;
    blocked->cpu->kernels->packed_gemm(
        &(PackedGemm){.in = row_of(op->in, row),
                      .rows = MIN(op->in.rows - row, blocked->block_rows),
                      .depth = op->in.columns,
                      .panels = (const float *)op->weight.storage,
                      .first = column,
                      .end = MIN(column + blocked->block_columns, op->out.columns),
                      .bias = op->bias.storage ? floats(op->bias) : NULL,
                      .gelu = op->gelu,
                      .add = op->add,
                      .out = row_of(op->out, row),
                      .out_stride = op->out.columns,
                      .scratch = cpu_scratch(blocked->cpu, thread)});
}

/* Threads take different rows if there are enough, and different columns otherwise. */
static void packed_linear(Device *device, const PackedLinear *op)
{
    CpuDevice *cpu = cpu_of(device);
    size_t rows = op->in.rows;
    size_t columns = op->out.columns;
    if (rows == 0 || columns == 0)
        return;
    size_t threads = thread_pool_size(cpu->pool);
    size_t down = ceil_div(rows, MAX_BLOCK_ROWS);
    size_t across = threads;
    if (rows >= MIN_BLOCK_ROWS * threads) {
        down = chunk_size(down, 1, threads);
        across = 1;
    }
    BlockedLinear blocked = {.cpu = cpu,
                             .op = op,
                             .block_rows = chunk_size(rows, down, ROW_MULTIPLE),
                             .block_columns = chunk_size(columns, across, MAX_PANEL)};
    blocked.blocks_across = ceil_div(columns, blocked.block_columns);
    cpu_reserve_scratch(cpu, blocked.block_rows * packed_row_stride(op->in.columns));
    thread_pool_run(cpu->pool, ceil_div(rows, blocked.block_rows) * blocked.blocks_across,
                    multiply_block, &blocked);
}

static void packed_linear_backward(Device *device, PackedWeights weight, Tensor d_out, Tensor d_in,
                                   bool add)
{
    packed_linear(
        device,
        &(PackedLinear){.weight = transpose_of(weight), .in = d_out, .out = d_in, .add = add});
}

void cpu_add_packed_ops(BackendOps *ops)
{
    ops->packed_bytes = packed_bytes;
    ops->allocate_packed = allocate_packed;
    ops->write_packed = write_packed;
    ops->packed_linear = packed_linear;
    ops->packed_linear_backward = packed_linear_backward;
}

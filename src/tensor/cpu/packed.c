/* Frozen weights on the CPU: packing them and multiplying by them, divided among the threads. They
 * are stored as 16-bit integers (kernel_int16.h), or as 8-bit ones (kernel_int8.h) where their
 * format, their shape and the processor allow. */
#include "tensor/cpu/cpu_device.h"

enum {
    MIN_BLOCK_ROWS = 96, /* of the input, that repay a thread's reading all the weights */
    MAX_BLOCK_ROWS = 132,
    ROW_MULTIPLE = 6,
    QUANTIZED_ROWS = 12, /* that a thread quantizes at once */
};

static bool allows_int8(PackedWeights weights)
{
    return weights.format == WEIGHTS_INT8 && !weights.has_backward &&
           weights.columns % INT8_BLOCK == 0 && weights.columns >= MIN_INT8_COLUMNS &&
           weights.columns <= MAX_INT8_COLUMNS;
}

static const PackedKernels *kernels_for(const CpuKernels *kernels, PackedWeights weights)
{
    return kernels->int8 && allows_int8(weights) ? kernels->int8 : kernels->int16;
}

/* The 32-bit words that a matrix takes, without its transpose. */
static size_t matrix_words(const CpuKernels *kernels, PackedWeights weights)
{
    return chunk_size(weights.rows, 1, MAX_PANEL) *
           kernels_for(kernels, weights)->weight_words(weights.columns);
}

/* Weights with a backward pass are followed by a packed copy of their transpose. */
static PackedWeights transpose_of(const CpuKernels *kernels, PackedWeights weights)
{
    float *after = (float *)weights.storage + matrix_words(kernels, weights);
    return (PackedWeights){
        .storage = (Storage *)after, .rows = weights.columns, .columns = weights.rows};
}

static size_t packed_words(const CpuKernels *kernels, PackedWeights shape)
{
    PackedWeights transpose = {.rows = shape.columns, .columns = shape.rows};
    return matrix_words(kernels, shape) +
           (shape.has_backward ? matrix_words(kernels, transpose) : 0);
}

static uint64_t packed_bytes(PackedWeights shape)
{
    return sizeof(float) * packed_words(cpu_kernels(0), shape);
}

static Storage *allocate_packed(Device *device, PackedWeights shape)
{
    return device->ops->allocate(device, packed_words(kernels_of(device), shape));
}

/* The floats of scratch that quantizing a row takes. */
static size_t quantizing_scratch(const PackedKernels *kernels, size_t columns)
{
    return columns + kernels->input_words(columns);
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
    const PackedKernels *packed = kernels_for(kernels, packing->weights);
    size_t done = index * MAX_PANEL;
    size_t rows = MIN(packing->rows - done, MAX_PANEL);
    size_t columns = packing->weights.columns;
    float *scratch = cpu_scratch(packing->cpu, thread);
    const float *source = packing->data + done * columns;
    if (packing->transposed) {
        float *buffer = scratch + quantizing_scratch(packed, columns);
        kernels->transpose(buffer, columns, packing->data + done, packing->rows, columns, rows, 1);
        source = buffer;
    }
    packed->quantize_weights((float *)packing->weights.storage, packing->first + done, rows,
                             columns, source, scratch);
}

static void pack(Packing packing)
{
    size_t columns = packing.weights.columns;
    const PackedKernels *kernels = kernels_for(packing.cpu->kernels, packing.weights);
    cpu_reserve_scratch(packing.cpu, quantizing_scratch(kernels, columns) +
                                         (packing.transposed ? MAX_PANEL * columns : 0));
    thread_pool_run(packing.cpu->pool, ceil_div(packing.rows, MAX_PANEL), pack_chunk, &packing);
}

static void write_packed(Device *device, PackedWeights weights, size_t first, size_t rows,
                         const float *data)
{
    pack((Packing){cpu_of(device), weights, first, rows, data, false});
    if (weights.has_backward)
        pack((Packing){cpu_of(device), transpose_of(kernels_of(device), weights), 0,
                       weights.columns, data, true});
}

/* A PackedLinear whose output is cut into blocks, which are numbered row by row. */
typedef struct {
    CpuDevice *cpu;
    const PackedLinear *op;
    const PackedKernels *kernels;
    size_t block_rows, block_columns;
    size_t blocks_across;
    bool blocks_quantize; /* each block quantizes its own rows of the input */
} BlockedLinear;

static float *quantized_row(const BlockedLinear *blocked, size_t row)
{
    return blocked->cpu->quantized + row * blocked->kernels->input_words(blocked->op->in.columns);
}

/* Up to `rows` rows of the input, from `first` on. */
static void quantize_rows(const BlockedLinear *blocked, size_t first, size_t rows, size_t thread)
{
    Tensor in = blocked->op->in;
    blocked->kernels->quantize_inputs(row_of(in, first), MIN(in.rows - first, rows), in.columns,
                                      quantized_row(blocked, first),
                                      cpu_scratch(blocked->cpu, thread));
}

static void quantize_chunk(size_t index, size_t thread, void *data)
{
    quantize_rows(data, index * QUANTIZED_ROWS, QUANTIZED_ROWS, thread);
}

static void multiply_block(size_t index, size_t thread, void *data)
{
    const BlockedLinear *blocked = data;
    const PackedLinear *op = blocked->op;
    size_t row = index / blocked->blocks_across * blocked->block_rows;
    size_t column = index % blocked->blocks_across * blocked->block_columns;
    if (blocked->blocks_quantize)
        quantize_rows(blocked, row, blocked->block_rows, thread);
    blocked->kernels->multiply(
        &(PackedGemm){.inputs = quantized_row(blocked, row),
                      .rows = MIN(op->in.rows - row, blocked->block_rows),
                      .depth = op->in.columns,
                      .panels = (const float *)op->weight.storage,
                      .first = column,
                      .end = MIN(column + blocked->block_columns, op->out.columns),
                      .bias = op->bias.storage ? floats(op->bias) : NULL,
                      .gelu = op->gelu,
                      .add = op->add,
                      .out = row_of(op->out, row),
                      .out_stride = op->out.columns});
}

/* Threads take different rows if there are enough. Otherwise they take different columns, and rows
 * too if there are more threads than panels. */
static void cut_into_blocks(BlockedLinear *blocked)
{
    size_t rows = blocked->op->in.rows;
    size_t columns = blocked->op->out.columns;
    size_t threads = thread_pool_size(blocked->cpu->pool);
    size_t across = rows >= MIN_BLOCK_ROWS * threads ? 1 : threads;
    blocked->block_columns = chunk_size(columns, across, MAX_PANEL);
    blocked->blocks_across = ceil_div(columns, blocked->block_columns);
    size_t down = chunk_size(ceil_div(rows, MAX_BLOCK_ROWS), 1, threads / blocked->blocks_across);
    blocked->block_rows = chunk_size(rows, down, ROW_MULTIPLE);
}

static void packed_linear(Device *device, const PackedLinear *op)
{
    CpuDevice *cpu = cpu_of(device);
    size_t rows = op->in.rows;
    if (rows == 0 || op->out.columns == 0)
        return;
    BlockedLinear blocked = {cpu, op, .kernels = kernels_for(cpu->kernels, op->weight)};
    cut_into_blocks(&blocked);
    if (!op->same_input) {
        cpu_reserve_scratch(cpu, quantizing_scratch(blocked.kernels, op->in.columns));
        cpu_reserve_quantized(cpu, rows * blocked.kernels->input_words(op->in.columns));
        blocked.blocks_quantize = blocked.blocks_across == 1;
        if (!blocked.blocks_quantize)
            thread_pool_run(cpu->pool, ceil_div(rows, QUANTIZED_ROWS), quantize_chunk, &blocked);
    }
    thread_pool_run(cpu->pool, ceil_div(rows, blocked.block_rows) * blocked.blocks_across,
                    multiply_block, &blocked);
}

static void packed_linear_backward(Device *device, PackedWeights weight, Tensor d_out, Tensor d_in,
                                   bool add)
{
    packed_linear(device, &(PackedLinear){.weight = transpose_of(kernels_of(device), weight),
                                          .in = d_out,
                                          .out = d_in,
                                          .add = add});
}

void cpu_add_packed_ops(BackendOps *ops)
{
    ops->packed_bytes = packed_bytes;
    ops->allocate_packed = allocate_packed;
    ops->write_packed = write_packed;
    ops->packed_linear = packed_linear;
    ops->packed_linear_backward = packed_linear_backward;
}

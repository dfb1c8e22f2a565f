/* The CPU's operations that work row by row: look-ups, norms, gates, pooling, losses and AdamW. */
#include "tensor/cpu/cpu_device.h"

enum { MIN_THREAD_ELEMENTS = 16384 }; /* fewer are not worth another thread */

/* An operation whose rows are independent, so that threads can take them in chunks. */
typedef struct RowLoop RowLoop;
struct RowLoop {
    void (*work)(const RowLoop *loop, size_t first, size_t end); /* does rows first to end - 1 */
    const void *op;
    Tensor d_out, d_in; /* for a backward pass */
    /* run_rows() sets the rest. */
    const CpuKernels *kernels;
    size_t rows, chunk_rows;
};

static void run_chunk(size_t index, size_t thread UNUSED, void *data)
{
    const RowLoop *loop = data;
    size_t first = index * loop->chunk_rows;
    loop->work(loop, first, MIN(first + loop->chunk_rows, loop->rows));
}

/* Runs `loop` over the rows of `shape`. */
static void run_rows(Device *device, Tensor shape, RowLoop loop)
{
    loop.kernels = kernels_of(device);
    loop.rows = shape.rows;
    loop.chunk_rows = ceil_div(MIN_THREAD_ELEMENTS, shape.columns);
    thread_pool_run(cpu_of(device)->pool, ceil_div(loop.rows, loop.chunk_rows), run_chunk, &loop);
}

static void gather(Device *device, const Gather *op)
{
    size_t width = op->out.columns;
    for (size_t r = 0; r < op->out.rows; r++) {
        const float *entry = floats(op->table.value) + index_at(op->indices, r) * width;
        kernels_of(device)->add_scaled(row_of(op->out, r), op->add, entry, 1, width);
    }
}

static void gather_backward(Device *device, const Gather *op, Tensor d_out)
{
    size_t width = op->out.columns;
    for (size_t r = 0; r < op->out.rows; r++) {
        float *d_entry = floats(op->table.gradient) + index_at(op->indices, r) * width;
        kernels_of(device)->add_scaled(d_entry, true, row_of(d_out, r), 1, width);
    }
}

static void scatter(Device *device UNUSED, const Scatter *op)
{
    for (size_t r = 0; r < op->in.rows; r++)
        memcpy(row_of(op->out, index_at(op->indices, r)), row_of(op->in, r),
               op->in.columns * sizeof(float));
}

static LayerNormRows layer_norm_slice(const ResidualLayerNorm *op, size_t first, size_t end)
{
    LayerNormRows slice = {.rows = end - first,
                           .width = op->out.columns,
                           .weight = floats(op->weight.value),
                           .normalised = row_of(op->branch, first),
                           .rstd = floats(op->rstd) + first,
                           .mask = dropout_mask(op->dropout)};
    slice.mask.seed += (uint32_t)(first * slice.width);
    return slice;
}

static void layer_norm_rows(const RowLoop *loop, size_t first, size_t end)
{
    const ResidualLayerNorm *op = loop->op;
    LayerNormRows slice = layer_norm_slice(op, first, end);
    loop->kernels->layer_norm(&slice, row_of(op->in, first), floats(op->bias.value), op->epsilon,
                              row_of(op->out, first));
}

static void layer_norm(Device *device, const ResidualLayerNorm *op)
{
    run_rows(device, op->out, (RowLoop){.work = layer_norm_rows, .op = op});
}

/* On one thread, because every row adds to the gradients of the weight and the bias. */
static void layer_norm_backward(Device *device, const ResidualLayerNorm *op, Tensor d_out,
                                Tensor d_branch)
{
    LayerNormRows all = layer_norm_slice(op, 0, op->out.rows);
    kernels_of(device)->layer_norm_backward(&all, floats(d_out), floats(d_branch),
                                            floats(op->weight.gradient), floats(op->bias.gradient));
}

static void rms_norm_rows(const RowLoop *loop, size_t first, size_t end)
{
    const RmsNorm *op = loop->op;
    for (size_t r = first; r < end; r++)
        loop->kernels->rms_norm(row_of(op->in, r), floats(op->weight), op->in.columns, op->epsilon,
                                row_of(op->out, r));
}

static void rms_norm(Device *device, const RmsNorm *op)
{
    run_rows(device, op->in, (RowLoop){.work = rms_norm_rows, .op = op});
}

static void rms_norm_backward_rows(const RowLoop *loop, size_t first, size_t end)
{
    const RmsNorm *op = loop->op;
    for (size_t r = first; r < end; r++)
        loop->kernels->rms_norm_backward(row_of(op->in, r), floats(op->weight), op->in.columns,
                                         op->epsilon, row_of(loop->d_out, r),
                                         row_of(loop->d_in, r));
}

static void rms_norm_backward(Device *device, const RmsNorm *op, Tensor d_out, Tensor d_in)
{
    run_rows(device, op->in,
             (RowLoop){.work = rms_norm_backward_rows, .op = op, .d_out = d_out, .d_in = d_in});
}

static void gelu_rows(const RowLoop *loop, size_t first, size_t end)
{
    const Gelu *op = loop->op;
    loop->kernels->gelu(row_of(op->in, first), (end - first) * op->in.columns,
                        row_of(op->out, first));
}

static void gelu(Device *device, const Gelu *op)
{
    run_rows(device, op->in, (RowLoop){.work = gelu_rows, .op = op});
}

static void gelu_backward_rows(const RowLoop *loop, size_t first, size_t end)
{
    const Gelu *op = loop->op;
    loop->kernels->gelu_backward(row_of(op->in, first), (end - first) * op->in.columns,
                                 row_of(loop->d_out, first));
}

static void gelu_backward(Device *device, const Gelu *op, Tensor d_out)
{
    run_rows(device, op->in, (RowLoop){.work = gelu_backward_rows, .op = op, .d_out = d_out});
}

static void glu_rows(const RowLoop *loop, size_t first, size_t end)
{
    const Glu *op = loop->op;
    for (size_t r = first; r < end; r++)
        loop->kernels->glu(row_of(op->gate, r), row_of(op->up, r), op->up.columns, op->gelu,
                           row_of(op->out, r));
}

static void glu(Device *device, const Glu *op)
{
    run_rows(device, op->up, (RowLoop){.work = glu_rows, .op = op});
}

static void glu_backward_rows(const RowLoop *loop, size_t first, size_t end)
{
    const Glu *op = loop->op;
    for (size_t r = first; r < end; r++)
        loop->kernels->glu_backward(row_of(op->gate, r), row_of(op->up, r), op->up.columns,
                                    op->gelu, row_of(loop->d_out, r));
}

static void glu_backward(Device *device, const Glu *op, Tensor d_out)
{
    run_rows(device, op->up, (RowLoop){.work = glu_backward_rows, .op = op, .d_out = d_out});
}

static void rope_rows(const RowLoop *loop, size_t first, size_t end)
{
    const Rope *op = loop->op;
    for (size_t r = first; r < end; r++)
        loop->kernels->rope(row_of(op->rows, r), op->rows.columns, row_of(op->cos_sin, r),
                            op->cos_sin.columns, op->inverse ? -1 : 1);
}

static void rope(Device *device, const Rope *op)
{
    run_rows(device, op->rows, (RowLoop){.work = rope_rows, .op = op});
}

static void mean_pool(Device *device, const MeanPool *op)
{
    memset(floats(op->out), 0, tensor_size(op->out) * sizeof(float));
    for (size_t s = 0; s < op->out.rows; s++) {
        size_t start = index_at(op->cu_seqlens, s);
        size_t end = index_at(op->cu_seqlens, s + 1);
        for (size_t r = start; r < end; r++)
            kernels_of(device)->add_scaled(row_of(op->out, s), true, row_of(op->in, r),
                                           1 / (float)(end - start), op->out.columns);
    }
}

static void mean_pool_backward(Device *device, const MeanPool *op, Tensor d_out, Tensor d_in)
{
    for (size_t s = 0; s < op->out.rows; s++) {
        size_t start = index_at(op->cu_seqlens, s);
        size_t end = index_at(op->cu_seqlens, s + 1);
        for (size_t r = start; r < end; r++)
            kernels_of(device)->add_scaled(row_of(d_in, r), false, row_of(d_out, s),
                                           1 / (float)(end - start), op->out.columns);
    }
}

static void softmax(Device *device, Tensor rows)
{
    for (size_t r = 0; r < rows.rows; r++)
        kernels_of(device)->softmax(row_of(rows, r), rows.columns, 1, 0, &(float){0});
}

/* With label smoothing, the target distribution gives `uniform` to every class, and the rest to the
 * label. The loss is logsumexp(logits) - target · logits, and its gradient is softmax - target. */
static void cross_entropy(Device *device, const CrossEntropy *op)
{
    size_t classes = op->logits.columns;
    float uniform = op->label_smoothing / (float)classes;
    double loss = 0;
    for (size_t r = 0; r < op->logits.rows; r++) {
        float *row = row_of(op->logits, r);
        float *at_label = row + index_at(op->labels, r);
        float weight = op->weight * (op->row_weights.storage ? floats(op->row_weights)[r] : 1);
        float logit_sum = 0;
        double row_loss = -(1 - op->label_smoothing) * *at_label;
        row_loss += kernels_of(device)->softmax(row, classes, weight, weight * uniform, &logit_sum);
        loss += weight * (row_loss - (uniform > 0 ? uniform * logit_sum : 0));
        *at_label -= weight * (1 - op->label_smoothing);
    }
    *floats(op->loss) += (float)loss;
}

static void adamw_elements(const RowLoop *loop, size_t first, size_t end)
{
    const AdamW *op = loop->op;
    loop->kernels->adamw(op, floats(op->parameter.value) + first,
                         floats(op->parameter.gradient) + first, floats(op->first_moment) + first,
                         floats(op->second_moment) + first, end - first);
}

static void adamw(Device *device, const AdamW *op)
{
    Tensor column = {.rows = tensor_size(op->first_moment), .columns = 1};
    run_rows(device, column, (RowLoop){.work = adamw_elements, .op = op});
}

void cpu_add_row_ops(BackendOps *ops)
{
    ops->gather = gather;
    ops->gather_backward = gather_backward;
    ops->scatter = scatter;
    ops->layer_norm = layer_norm;
    ops->layer_norm_backward = layer_norm_backward;
    ops->rms_norm = rms_norm;
    ops->rms_norm_backward = rms_norm_backward;
    ops->gelu = gelu;
    ops->gelu_backward = gelu_backward;
    ops->glu = glu;
    ops->glu_backward = glu_backward;
    ops->rope = rope;
    ops->mean_pool = mean_pool;
    ops->mean_pool_backward = mean_pool_backward;
    ops->softmax = softmax;
    ops->cross_entropy = cross_entropy;
    ops->adamw = adamw;
}

/* The GPU's operations that are neither products nor attention. Each fills in a kernel's arguments
 * (kernels.h) and launches it. */
#include "tensor/cuda/cuda_device.h"

#include <math.h>

enum { MAX_BLOCKS_PER_ROW = 8 }; /* that share the row's columns */

static LaunchGrid warp_per_row(size_t rows)
{
    return BLOCKS(ceil_div(rows, WARPS));
}

static LaunchGrid blocks_per_row(Tensor tensor)
{
    return (LaunchGrid){tensor.rows, MIN(ceil_div(tensor.columns, WARP), MAX_BLOCKS_PER_ROW)};
}

static void gather(Device *device, const Gather *op)
{
    launch_gather_scatter_kernel(
        cuda_of(device), THREADS(tensor_size(op->out)),
        (GatherScatterArgs){data_of(op->table.value), indices_of(op->indices), data_of(op->out),
                            rows_of(op->out), width_of(op->out), false, op->add});
}

static void gather_backward(Device *device, const Gather *op, Tensor d_out)
{
    launch_gather_backward_kernel(cuda_of(device), blocks_per_row(op->table.gradient),
                                  (GatherBackwardArgs){data_of(d_out), indices_of(op->indices),
                                                       data_of(op->table.gradient),
                                                       rows_of(op->out), width_of(op->out)});
}

static void scatter(Device *device, const Scatter *op)
{
    launch_gather_scatter_kernel(cuda_of(device), THREADS(tensor_size(op->in)),
                                 (GatherScatterArgs){data_of(op->in), indices_of(op->indices),
                                                     data_of(op->out), rows_of(op->in),
                                                     width_of(op->in), true, false});
}

static void mean_pool(Device *device, const MeanPool *op)
{
    launch_mean_pool_kernel(cuda_of(device), blocks_per_row(op->out),
                            (MeanPoolArgs){data_of(op->in), data_of(op->out),
                                           indices_of(op->cu_seqlens), width_of(op->out), false});
}

static void mean_pool_backward(Device *device, const MeanPool *op, Tensor d_out, Tensor d_in)
{
    launch_mean_pool_kernel(cuda_of(device), blocks_per_row(op->out),
                            (MeanPoolArgs){data_of(d_in), data_of(d_out),
                                           indices_of(op->cu_seqlens), width_of(op->out), true});
}

static LayerNormArgs layer_norm_args(const ResidualLayerNorm *op)
{
    return (LayerNormArgs){data_of(op->in),           data_of(op->weight.value),
                           data_of(op->bias.value),   data_of(op->branch),
                           data_of(op->rstd),         data_of(op->out),
                           rows_of(op->out),          width_of(op->out),
                           dropout_mask(op->dropout), op->epsilon};
}

static void layer_norm(Device *device, const ResidualLayerNorm *op)
{
    launch_layer_norm_kernel(cuda_of(device), warp_per_row(op->out.rows), layer_norm_args(op));
}

static void layer_norm_backward(Device *device, const ResidualLayerNorm *op, Tensor d_out,
                                Tensor d_branch)
{
    CudaDevice *gpu = cuda_of(device);
    size_t blocks = ceil_div(op->out.rows, NORM_BLOCK_ROWS);
    uint32_t width = width_of(op->out);
    float *partials = cuda_scratch(gpu, blocks * 2 * width);
    launch_layer_norm_backward_kernel(
        gpu, BLOCKS(blocks),
        (LayerNormBackwardArgs){layer_norm_args(op), data_of(d_out), data_of(d_branch), partials});
    cuda_sum_partials(gpu, partials, blocks, op->weight.gradient, op->bias.gradient);
}

static void rms_norm(Device *device, const RmsNorm *op)
{
    launch_rms_norm_kernel(cuda_of(device), BLOCKS(op->in.rows),
                           (RmsNormArgs){data_of(op->in), data_of(op->weight), NULL,
                                         data_of(op->out), width_of(op->in), op->epsilon});
}

static void rms_norm_backward(Device *device, const RmsNorm *op, Tensor d_out, Tensor d_in)
{
    launch_rms_norm_kernel(cuda_of(device), BLOCKS(op->in.rows),
                           (RmsNormArgs){data_of(op->in), data_of(op->weight), data_of(d_out),
                                         data_of(d_in), width_of(op->in), op->epsilon});
}

static void gelu_backward(Device *device, const Gelu *op, Tensor d_out)
{
    launch_gelu_kernel(
        cuda_of(device), THREADS(tensor_size(op->in)),
        (GeluArgs){data_of(op->in), data_of(op->out), data_of(d_out), tensor_size(op->in)});
}

/* The same kernel runs forward when it has no `d_out`. */
static void gelu(Device *device, const Gelu *op)
{
    gelu_backward(device, op, (Tensor){0});
}

static void glu_backward(Device *device, const Glu *op, Tensor d_out)
{
    launch_glu_kernel(cuda_of(device), THREADS(tensor_size(op->up)),
                      (GluArgs){data_of(op->gate), data_of(op->up), data_of(op->out),
                                data_of(d_out), tensor_size(op->up), op->gelu});
}

/* The same kernel runs forward when it has no `d_out`. */
static void glu(Device *device, const Glu *op)
{
    glu_backward(device, op, (Tensor){0});
}

static void rope(Device *device, const Rope *op)
{
    launch_rope_kernel(cuda_of(device), warp_per_row(op->rows.rows),
                       (RopeArgs){data_of(op->rows), data_of(op->cos_sin), rows_of(op->rows),
                                  width_of(op->rows), width_of(op->cos_sin), op->inverse ? -1 : 1});
}

static void softmax(Device *device, Tensor rows)
{
    launch_cross_entropy_kernel(
        cuda_of(device), BLOCKS(rows.rows),
        (CrossEntropyArgs){.logits = data_of(rows), .classes = width_of(rows), .weight = 1});
}

static void cross_entropy(Device *device, const CrossEntropy *op)
{
    CudaDevice *gpu = cuda_of(device);
    float *losses = cuda_scratch(gpu, op->logits.rows);
    launch_cross_entropy_kernel(
        gpu, BLOCKS(op->logits.rows),
        (CrossEntropyArgs){data_of(op->logits), indices_of(op->labels), data_of(op->row_weights),
                           losses, width_of(op->logits), op->label_smoothing, op->weight});
    cuda_sum_partials(gpu, losses, op->logits.rows, op->loss, (Tensor){0});
}

static void adamw(Device *device, const AdamW *op)
{
    launch_adamw_kernel(
        cuda_of(device), THREADS(tensor_size(op->first_moment)),
        (AdamWArgs){data_of(op->parameter.value), data_of(op->parameter.gradient),
                    data_of(op->first_moment), data_of(op->second_moment),
                    tensor_size(op->first_moment), 1 - op->learning_rate * op->weight_decay,
                    (float)(op->learning_rate / (1 - pow(op->beta1, (double)op->step))),
                    (float)(1 / sqrt(1 - pow(op->beta2, (double)op->step))), op->beta1, op->beta2,
                    op->epsilon});
    cuda_end_step(cuda_of(device));
}

void cuda_add_row_ops(BackendOps *ops)
{
    ops->gather = gather;
    ops->gather_backward = gather_backward;
    ops->scatter = scatter;
    ops->mean_pool = mean_pool;
    ops->mean_pool_backward = mean_pool_backward;
    ops->layer_norm = layer_norm;
    ops->layer_norm_backward = layer_norm_backward;
    ops->rms_norm = rms_norm;
    ops->rms_norm_backward = rms_norm_backward;
    ops->gelu = gelu;
    ops->gelu_backward = gelu_backward;
    ops->glu = glu;
    ops->glu_backward = glu_backward;
    ops->rope = rope;
    ops->softmax = softmax;
    ops->cross_entropy = cross_entropy;
    ops->adamw = adamw;
}

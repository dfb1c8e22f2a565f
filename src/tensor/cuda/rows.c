/* The operations that are neither products nor attention. */
#include "tensor/cuda/cuda_device.h"

#include <math.h>

enum { MAX_SHARERS = 8 }; /* blocks, of one row's columns */

static LaunchGrid warp_each(size_t rows)
{
    return BLOCKS(ceil_div(rows, WARPS));
}

static LaunchGrid shared_rows(Tensor tensor)
{
    return (LaunchGrid){tensor.rows, MIN(ceil_div(tensor.columns, WARP), MAX_SHARERS), 1};
}

static void gather(Device *device, const Gather *op)
{
    launch_move_rows(cuda_of(device), warp_each(op->out.rows),
                     (MovedRows){data_of(op->table.value), indices_of(op->indices),
                                 data_of(op->out), rows_of(op->out), width_of(op->out), false,
                                 op->add});
}

static void gather_backward(Device *device, const Gather *op, Tensor of_out)
{
    launch_collect_rows(cuda_of(device), shared_rows(op->table.gradient),
                        (CollectedRows){data_of(of_out), indices_of(op->indices),
                                        data_of(op->table.gradient), rows_of(op->out),
                                        width_of(op->out)});
}

static void scatter(Device *device, const Scatter *op)
{
    launch_move_rows(cuda_of(device), warp_each(op->in.rows),
                     (MovedRows){data_of(op->in), indices_of(op->indices), data_of(op->out),
                                 rows_of(op->in), width_of(op->in), true, false});
}

static void mean(Device *device, const MeanPool *op)
{
    launch_mean_rows(cuda_of(device), shared_rows(op->out),
                     (MeanRows){data_of(op->in), data_of(op->out), indices_of(op->cu_seqlens),
                                width_of(op->out), false});
}

static void mean_backward(Device *device, const MeanPool *op, Tensor of_out, Tensor of_in)
{
    launch_mean_rows(cuda_of(device), shared_rows(op->out),
                     (MeanRows){data_of(of_in), data_of(of_out), indices_of(op->cu_seqlens),
                                width_of(op->out), true});
}

static NormedRows normed_rows(const ResidualLayerNorm *op)
{
    return (NormedRows){data_of(op->in),     data_of(op->weight.value), data_of(op->bias.value),
                        data_of(op->branch), data_of(op->rstd),         data_of(op->out),
                        rows_of(op->out),    width_of(op->out),         dropout_mask(op->dropout),
                        op->epsilon};
}

static void add_norm(Device *device, const ResidualLayerNorm *op)
{
    launch_norm_rows(cuda_of(device), warp_each(op->out.rows), normed_rows(op));
}

static void add_norm_backward(Device *device, const ResidualLayerNorm *op, Tensor of_out,
                              Tensor of_branch)
{
    CudaDevice *card = cuda_of(device);
    size_t slabs = ceil_div(op->out.rows, SLAB);
    uint32_t width = width_of(op->out);
    float *parts = cuda_scratch(card, slabs * 2 * width);
    launch_norm_slabs_backward(
        card, BLOCKS(slabs),
        (NormedSlabs){normed_rows(op), data_of(of_out), data_of(of_branch), parts});
    cuda_sum_partials(card, parts, slabs, op->weight.gradient, op->bias.gradient);
}

static void rms_norm(Device *device, const RmsNorm *op)
{
    launch_rms_rows(cuda_of(device), BLOCKS(op->in.rows),
                    (RmsRows){data_of(op->in), data_of(op->weight), NULL, data_of(op->out),
                              width_of(op->in), op->epsilon});
}

static void rms_norm_backward(Device *device, const RmsNorm *op, Tensor of_out, Tensor of_in)
{
    launch_rms_rows(cuda_of(device), BLOCKS(op->in.rows),
                    (RmsRows){data_of(op->in), data_of(op->weight), data_of(of_out), data_of(of_in),
                              width_of(op->in), op->epsilon});
}

static void gate_backward(Device *device, const Glu *op, Tensor of_out)
{
    launch_open_gates(cuda_of(device), BLOCKS(ceil_div(tensor_size(op->up), BLOCK)),
                      (GateCells){data_of(op->gate), data_of(op->up), data_of(op->out),
                                  data_of(of_out), tensor_size(op->up), op->gelu});
}

static void gate(Device *device, const Glu *op)
{
    gate_backward(device, op, (Tensor){0});
}

static void rotate(Device *device, const Rope *op)
{
    launch_turn_rows(cuda_of(device), warp_each(op->rows.rows),
                     (TurnedRows){data_of(op->rows), data_of(op->cos_sin), rows_of(op->rows),
                                  width_of(op->rows), width_of(op->cos_sin), op->inverse ? -1 : 1});
}

static void softmax(Device *device, Tensor rows)
{
    launch_entropy_rows(
        cuda_of(device), BLOCKS(rows.rows),
        (EntropyRows){.logits = data_of(rows), .classes = width_of(rows), .weight = 1});
}

static void cross_entropy(Device *device, const CrossEntropy *op)
{
    CudaDevice *card = cuda_of(device);
    float *losses = cuda_scratch(card, op->logits.rows);
    launch_entropy_rows(card, BLOCKS(op->logits.rows),
                        (EntropyRows){data_of(op->logits), indices_of(op->labels),
                                      data_of(op->row_weights), losses, width_of(op->logits),
                                      op->label_smoothing, op->weight});
    cuda_sum_partials(card, losses, op->logits.rows, op->loss, (Tensor){0});
}

static void adamw(Device *device, const AdamW *op)
{
    launch_step_adamw(
        cuda_of(device), BLOCKS(ceil_div(tensor_size(op->first_moment), BLOCK)),
        (AdamCells){data_of(op->parameter.value), data_of(op->parameter.gradient),
                    data_of(op->first_moment), data_of(op->second_moment),
                    tensor_size(op->first_moment), 1 - op->learning_rate * op->weight_decay,
                    (float)(op->learning_rate / (1 - pow(op->beta1, (double)op->step))),
                    (float)(1 / sqrt(1 - pow(op->beta2, (double)op->step))), op->beta1, op->beta2,
                    op->epsilon});
}

void row_operations(BackendOps *operations)
{
    operations->gather = gather;
    operations->gather_backward = gather_backward;
    operations->scatter = scatter;
    operations->mean_pool = mean;
    operations->mean_pool_backward = mean_backward;
    operations->layer_norm = add_norm;
    operations->layer_norm_backward = add_norm_backward;
    operations->rms_norm = rms_norm;
    operations->rms_norm_backward = rms_norm_backward;
    operations->glu = gate;
    operations->glu_backward = gate_backward;
    operations->rope = rotate;
    operations->softmax = softmax;
    operations->cross_entropy = cross_entropy;
    operations->adamw = adamw;
}

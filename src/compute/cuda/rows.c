/* The operations that are neither products nor attention. */
#include "compute/cuda/card.h"

#include <math.h>

enum { MOST_SHARERS = 8 }; /* blocks, of one row's columns */

static Grid warp_each(size_t rows)
{
    return BLOCKS(pieces_of(rows, WARPS));
}

static Grid shared_rows(Tensor tensor)
{
    return (Grid){tensor.rows, MIN(pieces_of(tensor.columns, WARP), MOST_SHARERS), 1};
}

static void gather(Device *device, const Gather *op)
{
    launch_move_rows(card_of(device), warp_each(op->out.rows),
                     (MovedRows){cells_of(op->table.value), indices_of(op->indices),
                                 cells_of(op->out), rows_of(op->out), width_of(op->out), false,
                                 op->add});
}

static void gather_backward(Device *device, const Gather *op, Tensor of_out)
{
    launch_collect_rows(card_of(device), shared_rows(op->table.gradient),
                        (CollectedRows){cells_of(of_out), indices_of(op->indices),
                                        cells_of(op->table.gradient), rows_of(op->out),
                                        width_of(op->out)});
}

static void scatter(Device *device, const Scatter *op)
{
    launch_move_rows(card_of(device), warp_each(op->in.rows),
                     (MovedRows){cells_of(op->in), indices_of(op->indices), cells_of(op->out),
                                 rows_of(op->in), width_of(op->in), true, false});
}

static void mean(Device *device, const Mean *op)
{
    launch_mean_rows(card_of(device), shared_rows(op->out),
                     (MeanRows){cells_of(op->in), cells_of(op->out), indices_of(op->starts),
                                width_of(op->out), false});
}

static void mean_backward(Device *device, const Mean *op, Tensor of_out, Tensor of_in)
{
    launch_mean_rows(card_of(device), shared_rows(op->out),
                     (MeanRows){cells_of(of_in), cells_of(of_out), indices_of(op->starts),
                                width_of(op->out), true});
}

static NormedRows normed_rows(const AddNorm *op)
{
    return (NormedRows){cells_of(op->in),     cells_of(op->gain.value), cells_of(op->bias.value),
                        cells_of(op->branch), cells_of(op->scales),     cells_of(op->out),
                        rows_of(op->out),     width_of(op->out),        mask_of(op->dropout),
                        op->epsilon};
}

static void add_norm(Device *device, const AddNorm *op)
{
    launch_norm_rows(card_of(device), warp_each(op->out.rows), normed_rows(op));
}

static void add_norm_backward(Device *device, const AddNorm *op, Tensor of_out, Tensor of_branch)
{
    Card *card = card_of(device);
    size_t slabs = pieces_of(op->out.rows, SLAB);
    uint32_t width = width_of(op->out);
    float *parts = card_scratch(card, slabs * 2 * width);
    launch_norm_slabs_backward(
        card, BLOCKS(slabs),
        (NormedSlabs){normed_rows(op), cells_of(of_out), cells_of(of_branch), parts});
    card_sum_parts(card, parts, slabs, op->gain.gradient, op->bias.gradient);
}

static void rms_norm(Device *device, const RmsNorm *op)
{
    launch_rms_rows(card_of(device), BLOCKS(op->in.rows),
                    (RmsRows){cells_of(op->in), cells_of(op->gain), NULL, cells_of(op->out),
                              width_of(op->in), op->epsilon});
}

static void rms_norm_backward(Device *device, const RmsNorm *op, Tensor of_out, Tensor of_in)
{
    launch_rms_rows(card_of(device), BLOCKS(op->in.rows),
                    (RmsRows){cells_of(op->in), cells_of(op->gain), cells_of(of_out),
                              cells_of(of_in), width_of(op->in), op->epsilon});
}

static void gate_backward(Device *device, const Gate *op, Tensor of_out)
{
    launch_open_gates(card_of(device), BLOCKS(pieces_of(tensor_cells(op->in), BLOCK)),
                      (GateCells){cells_of(op->gate), cells_of(op->in), cells_of(op->out),
                                  cells_of(of_out), tensor_cells(op->in), op->gelu});
}

static void gate(Device *device, const Gate *op)
{
    gate_backward(device, op, (Tensor){0});
}

static void rotate(Device *device, const Rotation *op)
{
    launch_turn_rows(card_of(device), warp_each(op->rows.rows),
                     (TurnedRows){cells_of(op->rows), cells_of(op->turns), rows_of(op->rows),
                                  width_of(op->rows), width_of(op->turns), op->back ? -1 : 1});
}

static void softmax(Device *device, Tensor rows)
{
    launch_entropy_rows(
        card_of(device), BLOCKS(rows.rows),
        (EntropyRows){.logits = cells_of(rows), .classes = width_of(rows), .weight = 1});
}

static void cross_entropy(Device *device, const CrossEntropy *op)
{
    Card *card = card_of(device);
    float *losses = card_scratch(card, op->logits.rows);
    launch_entropy_rows(card, BLOCKS(op->logits.rows),
                        (EntropyRows){cells_of(op->logits), indices_of(op->labels),
                                      cells_of(op->emphases), losses, width_of(op->logits),
                                      op->smoothing, op->weight});
    card_sum_parts(card, losses, op->logits.rows, op->loss, (Tensor){0});
}

static void adamw(Device *device, const AdamW *op)
{
    launch_step_adamw(card_of(device), BLOCKS(pieces_of(tensor_cells(op->mean), BLOCK)),
                      (AdamCells){cells_of(op->parameter.value), cells_of(op->parameter.gradient),
                                  cells_of(op->mean), cells_of(op->variance),
                                  tensor_cells(op->mean), 1 - op->rate * op->decay,
                                  (float)(op->rate / (1 - pow(op->beta1, (double)op->step))),
                                  (float)(1 / sqrt(1 - pow(op->beta2, (double)op->step))),
                                  op->beta1, op->beta2, op->epsilon});
}

void row_operations(Operations *operations)
{
    operations->gather = gather;
    operations->gather_backward = gather_backward;
    operations->scatter = scatter;
    operations->mean = mean;
    operations->mean_backward = mean_backward;
    operations->add_norm = add_norm;
    operations->add_norm_backward = add_norm_backward;
    operations->rms_norm = rms_norm;
    operations->rms_norm_backward = rms_norm_backward;
    operations->gate = gate;
    operations->gate_backward = gate_backward;
    operations->rotate = rotate;
    operations->softmax = softmax;
    operations->cross_entropy = cross_entropy;
    operations->adamw = adamw;
}

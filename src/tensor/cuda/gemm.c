/* The products of trainable layers and of LoRA on the GPU: launches the kernel of kernel_gemm.h. */
#include "tensor/cuda/cuda_device.h"

enum {
    MIN_SPLIT_DEPTH = 2 * TILE_DEPTH,   /* a shorter range of k does not repay its partial sum */
    MAX_UNSPLIT_DEPTH = 4 * TILE_DEPTH, /* nor does splitting a shorter sum */
    MAX_SPLITS = 32,                    /* one block adds them all up */
};

static GemmOperand by_rows(Tensor tensor)
{
    return (GemmOperand){data_of(tensor), width_of(tensor), 1};
}

static GemmOperand by_columns(Tensor tensor)
{
    return (GemmOperand){data_of(tensor), 1, width_of(tensor)};
}

/* An absent `out` gives a product that does nothing. */
static Gemm gemm_of(GemmOperand a, GemmOperand b, size_t depth, Tensor out, float scale, bool add)
{
    return (Gemm){.a = a,
                  .b = b,
                  .out = data_of(out),
                  .rows = out.storage ? rows_of(out) : 0,
                  .columns = width_of(out),
                  .depth = (uint32_t)depth,
                  .scale = scale,
                  .add = add};
}

/* Cuts a product into tiles. If those are too few to keep the GPU busy and its sums are long, as a
 * weight's gradient's are, it also splits the sums. Returns the number of blocks. */
static size_t plan_blocks(Gemm *gemm)
{
    gemm->tiles_across = (uint32_t)MAX(ceil_div(gemm->columns + !!gemm->row_sums, TILE), 1);
    size_t tiles = ceil_div(gemm->rows, TILE) * gemm->tiles_across;
    size_t splits = 1;
    if (tiles > 0 && tiles < BUSY_BLOCKS && gemm->depth > MAX_UNSPLIT_DEPTH)
        splits = MIN(BUSY_BLOCKS / tiles, MAX_SPLITS);
    size_t depth = MAX(ceil_div(gemm->depth, splits), MIN_SPLIT_DEPTH);
    gemm->split_depth = (uint32_t)(ceil_div(depth, TILE_DEPTH) * TILE_DEPTH);
    gemm->splits = (uint32_t)MAX(ceil_div(gemm->depth, gemm->split_depth), 1);
    return tiles * gemm->splits;
}

/* Launches `count` products at once, so none may write what another reads. */
static void multiply(CudaDevice *gpu, size_t count, GemmArgs args)
{
    size_t blocks = 0;
    for (size_t i = 0; i < count; i++) {
        size_t own = plan_blocks(&args.gemms[i]);
        blocks = MAX(blocks, own);
        args.gemms[i].partials = gpu->split_k->partials[i];
        args.gemms[i].arrivals = gpu->split_k->arrivals[i];
    }
    launch_gemm_kernel(gpu, (LaunchGrid){blocks, count}, args);
}

static void linear(Device *device, const Linear *op)
{
    Gemm gemm =
        gemm_of(by_rows(op->in), by_rows(op->weight.value), op->in.columns, op->out, 1, false);
    gemm.bias = data_of(op->bias.value);
    gemm.relu = op->relu;
    gemm.mask = dropout_mask(op->dropout);
    multiply(cuda_of(device), 1, (GemmArgs){{gemm}});
}

static void linear_backward(Device *device, const Linear *op, Tensor d_out, Tensor d_in, bool add)
{
    float scale = op->relu ? dropout_mask(op->dropout).scale : 1;
    Gemm weight = gemm_of(by_columns(d_out), by_columns(op->in), d_out.rows, op->weight.gradient,
                          scale, true);
    Gemm input =
        gemm_of(by_rows(d_out), by_columns(op->weight.value), d_out.columns, d_in, scale, add);
    weight.row_sums = data_of(op->bias.gradient);
    weight.relu_mask = input.relu_mask = op->relu ? data_of(op->out) : NULL;
    multiply(cuda_of(device), 2, (GemmArgs){{weight, input}});
}

static void lora(Device *device, const Lora *op)
{
    Gemm down = gemm_of(by_rows(op->in), by_rows(op->a.value), op->in.columns, op->hidden,
                        op->scale, false);
    Gemm up =
        gemm_of(by_rows(op->hidden), by_columns(op->b.value), op->hidden.columns, op->out, 1, true);
    multiply(cuda_of(device), 1, (GemmArgs){{down}});
    multiply(cuda_of(device), 1, (GemmArgs){{up}});
}

static void lora_backward(Device *device, const Lora *op, Tensor d_out, Tensor d_in)
{
    CudaDevice *gpu = cuda_of(device);
    Tensor d_hidden = {(Storage *)cuda_scratch(gpu, tensor_size(op->hidden)), 0, op->hidden.rows,
                       op->hidden.columns};
    Gemm b =
        gemm_of(by_columns(op->hidden), by_columns(d_out), d_out.rows, op->b.gradient, 1, true);
    Gemm hidden =
        gemm_of(by_rows(d_out), by_rows(op->b.value), d_out.columns, d_hidden, op->scale, false);
    multiply(gpu, 2, (GemmArgs){{b, hidden}});
    Gemm a = gemm_of(by_columns(d_hidden), by_columns(op->in), d_out.rows, op->a.gradient, 1, true);
    Gemm input =
        gemm_of(by_rows(d_hidden), by_columns(op->a.value), d_hidden.columns, d_in, 1, true);
    multiply(gpu, 2, (GemmArgs){{a, input}});
}

void cuda_add_gemm_ops(BackendOps *ops)
{
    ops->linear = linear;
    ops->linear_backward = linear_backward;
    ops->lora = lora;
    ops->lora_backward = lora_backward;
}

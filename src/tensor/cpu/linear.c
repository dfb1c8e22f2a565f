/* Trainable dense layers and LoRA on the CPU, as calls of gemm_run(). */
#include "tensor/cpu/cpu_device.h"
#include "tensor/cpu/gemm.h"

enum { SAMPLED_ROWS = 4 };
#define MAX_SPARSE_SHARE 0.35 /* of elements that are not zero */

static StridedMatrix plain(Tensor tensor)
{
    return (StridedMatrix){floats(tensor), tensor.columns, 1};
}

static StridedMatrix transposed(Tensor tensor)
{
    return (StridedMatrix){floats(tensor), 1, tensor.columns};
}

static Gemm product(StridedMatrix a, StridedMatrix b, size_t depth, Tensor out, Epilogue epilogue)
{
    return (Gemm){a, b, floats(out), out.columns, out.rows, out.columns, depth, epilogue};
}

/* out = a · b, where `a` has `depth` columns. */
static void multiply(Device *device, StridedMatrix a, StridedMatrix b, size_t depth, Tensor out,
                     Epilogue epilogue)
{
    Gemm gemm = product(a, b, depth, out, epilogue);
    gemm_run(kernels_of(device), cpu_of(device)->pool, &gemm);
}

/* The same, where `a` is a tensor that is_sparse(), or its transpose. */
static void multiply_sparse(Device *device, StridedMatrix a, StridedMatrix b, size_t depth,
                            Tensor out, Epilogue epilogue)
{
    Gemm gemm = product(a, b, depth, out, epilogue);
    gemm_run_by(GEMM_SPARSE, kernels_of(device), cpu_of(device)->pool, &gemm);
}

/* Whether a layer's input or output has so many zeros that its products should skip them. This
 * looks at a stretch of each of a few rows. */
static bool is_sparse(Device *device, const Linear *op, Tensor tensor)
{
    if (!kernels_of(device)->sparse_gemm || op->in.columns % SPARSE_COLUMNS != 0 ||
        op->out.columns % SPARSE_COLUMNS != 0 || tensor.rows == 0)
        return false;
    size_t nonzero = 0;
    for (size_t i = 0; i < SAMPLED_ROWS; i++) {
        const float *run =
            row_of(tensor, i * tensor.rows / SAMPLED_ROWS) + i * SPARSE_COLUMNS % tensor.columns;
        for (size_t k = 0; k < SPARSE_COLUMNS; k++)
            nonzero += run[k] != 0;
    }
    return (double)nonzero <= MAX_SPARSE_SHARE * SAMPLED_ROWS * SPARSE_COLUMNS;
}

static void linear(Device *device, const Linear *op)
{
    Epilogue epilogue = {
        .bias = floats(op->bias.value), .relu = op->relu, .mask = dropout_mask(op->dropout)};
    (is_sparse(device, op, op->in) ? multiply_sparse : multiply)(
        device, plain(op->in), transposed(op->weight.value), op->in.columns, op->out, epilogue);
}

/* Only the left matrix of a product can be sparse, so this computes the gradient's transpose. */
static void add_gradient_of_sparse_input(Device *device, const Linear *op, Tensor d_out)
{
    size_t in = op->in.columns;
    size_t out = d_out.columns;
    cpu_reserve_scratch(cpu_of(device), 2 * in * out);
    float *scratch = cpu_scratch(cpu_of(device), 0);
    multiply_sparse(device, transposed(op->in), plain(d_out), d_out.rows,
                    (Tensor){.storage = (Storage *)scratch, .rows = in, .columns = out},
                    (Epilogue){0});
    kernels_of(device)->transpose(scratch + in * out, in, scratch, out, in, out, 1);
    kernels_of(device)->add_scaled(floats(op->weight.gradient), true, scratch + in * out, 1,
                                   in * out);
}

static void linear_backward(Device *device, const Linear *op, Tensor d_out, Tensor d_in, bool add)
{
    kernels_of(device)->bias_relu_backward(floats(d_out), op->relu ? floats(op->out) : NULL,
                                           dropout_mask(op->dropout).scale, d_out.rows,
                                           d_out.columns, floats(op->bias.gradient));
    __auto_type multiply_d_out =
        op->relu && is_sparse(device, op, d_out) ? multiply_sparse : multiply;
    if (is_sparse(device, op, op->in))
        add_gradient_of_sparse_input(device, op, d_out);
    else
        multiply_d_out(device, transposed(d_out), plain(op->in), d_out.rows, op->weight.gradient,
                       (Epilogue){.add = true});
    if (d_in.storage)
        multiply_d_out(device, plain(d_out), plain(op->weight.value), d_out.columns, d_in,
                       (Epilogue){.add = add});
}

static void scale_in_place(Device *device, Tensor tensor, float scale)
{
    kernels_of(device)->add_scaled(floats(tensor), false, floats(tensor), scale,
                                   tensor_size(tensor));
}

static void lora(Device *device, const Lora *op)
{
    multiply(device, plain(op->in), transposed(op->a.value), op->in.columns, op->hidden,
             (Epilogue){0});
    scale_in_place(device, op->hidden, op->scale);
    multiply(device, plain(op->hidden), plain(op->b.value), op->hidden.columns, op->out,
             (Epilogue){.add = true});
}

static void lora_backward(Device *device, const Lora *op, Tensor d_out, Tensor d_in)
{
    Epilogue add = {.add = true};
    multiply(device, transposed(op->hidden), plain(d_out), d_out.rows, op->b.gradient, add);
    Tensor d_hidden = op->hidden;
    multiply(device, plain(d_out), transposed(op->b.value), d_out.columns, d_hidden, (Epilogue){0});
    scale_in_place(device, d_hidden, op->scale);
    multiply(device, transposed(d_hidden), plain(op->in), op->in.rows, op->a.gradient, add);
    if (d_in.storage)
        multiply(device, plain(d_hidden), plain(op->a.value), d_hidden.columns, d_in, add);
}

void cpu_add_linear_ops(BackendOps *ops)
{
    ops->linear = linear;
    ops->linear_backward = linear_backward;
    ops->lora = lora;
    ops->lora_backward = lora_backward;
}

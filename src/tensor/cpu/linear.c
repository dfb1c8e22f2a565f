/* Trainable dense layers and LoRA on the CPU, as calls of gemm_run(). */
#include "tensor/cpu/cpu_device.h"
#include "tensor/cpu/gemm.h"

static StridedMatrix plain(Tensor tensor)
{
    return (StridedMatrix){floats(tensor), tensor.columns, 1};
}

static StridedMatrix transposed(Tensor tensor)
{
    return (StridedMatrix){floats(tensor), 1, tensor.columns};
}

/* out = a · b, where `a` has `depth` columns. */
static void multiply(Device *device, StridedMatrix a, StridedMatrix b, size_t depth, Tensor out,
                     Epilogue epilogue)
{
    Gemm gemm = {a, b, floats(out), out.columns, out.rows, out.columns, depth, epilogue};
    gemm_run(kernels_of(device), cpu_of(device)->pool, &gemm);
}

static void linear(Device *device, const Linear *op)
{
    Epilogue epilogue = {
        .bias = floats(op->bias.value), .relu = op->relu, .mask = dropout_mask(op->dropout)};
    multiply(device, plain(op->in), transposed(op->weight.value), op->in.columns, op->out,
             epilogue);
}

static void linear_backward(Device *device, const Linear *op, Tensor d_out, Tensor d_in, bool add)
{
    kernels_of(device)->bias_relu_backward(floats(d_out), op->relu ? floats(op->out) : NULL,
                                           dropout_mask(op->dropout).scale, d_out.rows,
                                           d_out.columns, floats(op->bias.gradient));
    multiply(device, transposed(d_out), plain(op->in), d_out.rows, op->weight.gradient,
             (Epilogue){.add = true});
    if (d_in.storage)
        multiply(device, plain(d_out), plain(op->weight.value), d_out.columns, d_in,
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

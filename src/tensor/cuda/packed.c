/* The products of packed (frozen) weights on the GPU, by cuBLAS, which accumulates in floats. */
#include "tensor/cuda/cuda_device.h"

enum {
    STRIDE_UNIT = 8,          /* of bfloat16 rows, which the tensor cores read 16 bytes at a time */
    ROUNDING_CHUNK = 1 << 24, /* weights that are rounded to bfloat16 at once */
};

/* A row-major matrix for cuBLAS. */
typedef struct {
    const void *data;
    size_t stride;
    cudaDataType type;
    bool transposed;
} Matrix;

static Matrix plain(Tensor tensor)
{
    return (Matrix){data_of(tensor), tensor.columns, CUDA_R_32F, false};
}

static Matrix transposed(Matrix matrix)
{
    matrix.transposed = true;
    return matrix;
}

static bool check_blas(CudaDevice *gpu, cublasStatus_t status)
{
    return status == CUBLAS_STATUS_SUCCESS ||
           cuda_fail(gpu, "cuBLAS", gpu->cublas.status_string(status));
}

static bool start_blas(CudaDevice *gpu)
{
    const char *missing = cublas_load(&gpu->cublas);
    if (missing)
        return cuda_fail(gpu, "cuBLAS", missing);
    cublasHandle_t blas = NULL;
    if (!check_blas(gpu, gpu->cublas.create(&blas)))
        return false;
    gpu->blas = blas;
    return check_blas(gpu, gpu->cublas.set_stream(blas, gpu->stream));
}

/* out = a · b. cuBLAS is column-major, so it is asked for the transpose: out' = b' · a'. */
static void multiply(CudaDevice *gpu, Matrix a, Matrix b, size_t depth, Tensor out, bool add)
{
    if (tensor_size(out) == 0 || depth == 0 || !cuda_flush(gpu) || (!gpu->blas && !start_blas(gpu)))
        return;
    float alpha = 1;
    float beta = add ? 1 : 0;
    check_blas(gpu, gpu->cublas.multiply(
                        gpu->blas, b.transposed ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N,
                        (int)out.columns, (int)out.rows, (int)depth, &alpha, b.data, b.type,
                        (int)b.stride, a.data, a.type, (int)a.stride, &beta, data_of(out),
                        CUDA_R_32F, (int)out.columns, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

static size_t bfloat16_stride(size_t columns)
{
    return ceil_div(columns, STRIDE_UNIT) * STRIDE_UNIT;
}

/* One copy serves the forward and the backward pass, since cuBLAS can transpose. */
static Matrix matrix_of(PackedWeights weights)
{
    if (weights.format != WEIGHTS_PRECISE)
        return (Matrix){weights.storage, bfloat16_stride(weights.columns), CUDA_R_16BF, false};
    return (Matrix){weights.storage, weights.columns, CUDA_R_32F, false};
}

static uint64_t packed_bytes(PackedWeights shape)
{
    return shape.rows * matrix_of(shape).stride *
           (shape.format != WEIGHTS_PRECISE ? sizeof(uint16_t) : sizeof(float));
}

static Storage *allocate_packed(Device *device, PackedWeights shape)
{
    return device->ops->allocate(device, packed_bytes(shape) / sizeof(float));
}

static void to_bfloat16(CudaDevice *gpu, Tensor tensor, uint16_t *to)
{
    launch_to_bfloat16_kernel(gpu, BLOCKS(tensor.rows),
                              (ToBfloat16Args){data_of(tensor), to, width_of(tensor),
                                               (uint32_t)bfloat16_stride(tensor.columns)});
}

static void write_packed(Device *device, PackedWeights weights, size_t first, size_t rows,
                         const float *data)
{
    size_t columns = weights.columns;
    if (weights.format == WEIGHTS_PRECISE) {
        device->ops->write(device, (Tensor){weights.storage, first * columns, rows, columns}, data);
        return;
    }
    CudaDevice *gpu = cuda_of(device);
    for (size_t done = 0; done < rows;) {
        Tensor chunk = {NULL, 0, MIN(rows - done, ceil_div(ROUNDING_CHUNK, columns)), columns};
        chunk.storage = (Storage *)cuda_scratch(gpu, tensor_size(chunk));
        device->ops->write(device, chunk, data + done * columns);
        to_bfloat16(gpu, chunk,
                    (uint16_t *)weights.storage + (first + done) * bfloat16_stride(columns));
        done += chunk.rows;
    }
}

/* `tensor` in the precision of `weight`. `unchanged` is as PackedLinear.same_input. */
static Matrix input_for(CudaDevice *gpu, PackedWeights weight, Tensor tensor, bool unchanged)
{
    if (weight.format == WEIGHTS_PRECISE)
        return plain(tensor);
    size_t stride = bfloat16_stride(tensor.columns);
    if (!unchanged || gpu->rounded_input != data_of(tensor))
        to_bfloat16(gpu, tensor, (uint16_t *)cuda_scratch(gpu, tensor.rows * stride / 2));
    gpu->rounded_input = data_of(tensor);
    return (Matrix){gpu->scratch, stride, CUDA_R_16BF, false};
}

static void packed_linear(Device *device, const PackedLinear *op)
{
    CudaDevice *gpu = cuda_of(device);
    Tensor out = tensor_first_rows(op->out, op->in.rows);
    multiply(gpu, input_for(gpu, op->weight, op->in, op->same_input),
             transposed(matrix_of(op->weight)), op->in.columns, out, op->add);
    if (op->bias.storage || op->gelu)
        launch_bias_gelu_kernel(
            gpu, BLOCKS(out.rows),
            (BiasGeluArgs){data_of(out), data_of(op->bias), width_of(out), op->gelu});
}

static void packed_linear_backward(Device *device, PackedWeights weight, Tensor d_out, Tensor d_in,
                                   bool add)
{
    CudaDevice *gpu = cuda_of(device);
    multiply(gpu, input_for(gpu, weight, d_out, false), matrix_of(weight), d_out.columns,
             tensor_first_rows(d_in, d_out.rows), add);
}

void cuda_add_packed_ops(BackendOps *ops)
{
    ops->packed_bytes = packed_bytes;
    ops->allocate_packed = allocate_packed;
    ops->write_packed = write_packed;
    ops->packed_linear = packed_linear;
    ops->packed_linear_backward = packed_linear_backward;
}

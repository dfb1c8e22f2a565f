/* Matrix products on the GPU. Trainable layers use our own kernel (kernel_gemm.h). Packed weights
 * and LoRA use cuBLAS, which always accumulates in floats. */
#include "tensor/cuda/cuda_device.h"

enum {
    BUSY_BLOCKS = 512,        /* blocks that keep a large GPU busy */
    MIN_SPLIT_DEPTH = 64,     /* for split-K */
    STRIDE_UNIT = 8,          /* of bfloat16 rows, which the tensor cores read 16 bytes at a time */
    ROUNDING_CHUNK = 1 << 24, /* weights that are rounded to bfloat16 at once */
};

static LaunchGrid tiles_of(const GemmArgs *gemm)
{
    return (LaunchGrid){ceil_div(gemm->rows, TILE), ceil_div(gemm->columns, TILE), 1};
}

static GemmOperand by_rows(Tensor tensor, const float *relu_mask)
{
    return (GemmOperand){data_of(tensor), relu_mask, width_of(tensor), 1};
}

static GemmOperand by_columns(Tensor tensor, const float *relu_mask)
{
    return (GemmOperand){data_of(tensor), relu_mask, 1, width_of(tensor)};
}

static GemmArgs gemm_of(GemmOperand a, GemmOperand b, size_t depth, Tensor out, float scale)
{
    return (GemmArgs){.a = a,
                      .b = b,
                      .out = data_of(out),
                      .rows = rows_of(out),
                      .columns = width_of(out),
                      .depth = (uint32_t)depth,
                      .split_depth = (uint32_t)depth,
                      .scale = scale};
}

static void linear(Device *device, const Linear *op)
{
    GemmArgs gemm =
        gemm_of(by_rows(op->in, NULL), by_rows(op->weight.value, NULL), op->in.columns, op->out, 1);
    gemm.bias = data_of(op->bias.value);
    gemm.relu = op->relu;
    gemm.mask = dropout_mask(op->dropout);
    launch_gemm_kernel(cuda_of(device), tiles_of(&gemm), gemm);
}

/* The weights' gradient has a small output and a long sum, so it uses split-K. */
static void linear_backward(Device *device, const Linear *op, Tensor d_out, Tensor d_in, bool add)
{
    CudaDevice *gpu = cuda_of(device);
    const float *relu_mask = op->relu ? data_of(op->out) : NULL;
    float scale = op->relu ? dropout_mask(op->dropout).scale : 1;
    GemmArgs gemm = gemm_of(by_columns(d_out, relu_mask), by_columns(op->in, NULL), d_out.rows,
                            op->weight.gradient, scale);
    LaunchGrid grid = tiles_of(&gemm);
    size_t split_depth = ceil_div(d_out.rows, ceil_div(BUSY_BLOCKS, grid.x * grid.y));
    gemm.split_depth =
        (uint32_t)(ceil_div(MAX(split_depth, MIN_SPLIT_DEPTH), TILE_DEPTH) * TILE_DEPTH);
    grid.z = ceil_div(d_out.rows, gemm.split_depth);
    gemm.split_k = true;
    gemm.out = cuda_scratch(gpu, grid.z * gemm.rows * (gemm.columns + 1));
    launch_gemm_kernel(gpu, grid, gemm);
    cuda_sum_partials(gpu, gemm.out, grid.z, op->weight.gradient, op->bias.gradient);
    if (!d_in.storage)
        return;
    gemm = gemm_of(by_rows(d_out, relu_mask), by_columns(op->weight.value, NULL), d_out.columns,
                   d_in, scale);
    gemm.add = add;
    launch_gemm_kernel(gpu, tiles_of(&gemm), gemm);
}

/* What a product's inputs are rounded to. TF32 and bfloat16 use the tensor cores. */
typedef enum { IN_FLOATS, IN_TF32, IN_BFLOAT16 } Precision;

/* A row-major matrix for cuBLAS. */
typedef struct {
    const void *data;
    size_t stride;
    Precision precision;
    bool transposed;
} Matrix;

static Matrix plain(Tensor tensor)
{
    return (Matrix){data_of(tensor), tensor.columns, IN_TF32, false};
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

/* out = scale * a · b, in the precision of b. cuBLAS is column-major, so it is asked for the
 * transpose: out' = b' · a'. */
static void multiply(CudaDevice *gpu, Matrix a, Matrix b, size_t depth, Tensor out, float scale,
                     bool add)
{
    if (!cuda_ok(gpu) || tensor_size(out) == 0 || depth == 0 || (!gpu->blas && !start_blas(gpu)))
        return;
    cudaDataType type = b.precision == IN_BFLOAT16 ? CUDA_R_16BF : CUDA_R_32F;
    float beta = add ? 1 : 0;
    check_blas(gpu, gpu->cublas.multiply(
                        gpu->blas, b.transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                        a.transposed ? CUBLAS_OP_T : CUBLAS_OP_N, (int)out.columns, (int)out.rows,
                        (int)depth, &scale, b.data, type, (int)b.stride, a.data, type,
                        (int)a.stride, &beta, data_of(out), CUDA_R_32F, (int)out.columns,
                        b.precision == IN_TF32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F,
                        CUBLAS_GEMM_DEFAULT));
}

static void lora(Device *device, const Lora *op)
{
    CudaDevice *gpu = cuda_of(device);
    multiply(gpu, plain(op->in), transposed(plain(op->a.value)), op->in.columns, op->hidden,
             op->scale, false);
    multiply(gpu, plain(op->hidden), plain(op->b.value), op->hidden.columns, op->out, 1, true);
}

static void lora_backward(Device *device, const Lora *op, Tensor d_out, Tensor d_in)
{
    CudaDevice *gpu = cuda_of(device);
    Matrix hidden = plain(op->hidden);
    multiply(gpu, transposed(hidden), plain(d_out), d_out.rows, op->b.gradient, 1, true);
    multiply(gpu, plain(d_out), transposed(plain(op->b.value)), d_out.columns, op->hidden,
             op->scale, false);
    multiply(gpu, transposed(hidden), plain(op->in), op->in.rows, op->a.gradient, 1, true);
    if (d_in.storage)
        multiply(gpu, hidden, plain(op->a.value), op->hidden.columns, d_in, 1, true);
}

static size_t bfloat16_stride(size_t columns)
{
    return ceil_div(columns, STRIDE_UNIT) * STRIDE_UNIT;
}

/* One copy serves the forward and the backward pass, since cuBLAS can transpose. */
static Matrix matrix_of(PackedWeights weights)
{
    if (weights.format != WEIGHTS_PRECISE)
        return (Matrix){weights.storage, bfloat16_stride(weights.columns), IN_BFLOAT16, false};
    return (Matrix){weights.storage, weights.columns, IN_FLOATS, false};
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

static Matrix to_bfloat16(CudaDevice *gpu, Tensor tensor, uint16_t *to)
{
    size_t stride = bfloat16_stride(tensor.columns);
    launch_to_bfloat16_kernel(
        gpu, BLOCKS(tensor.rows),
        (ToBfloat16Args){data_of(tensor), to, width_of(tensor), (uint32_t)stride});
    return (Matrix){to, stride, IN_BFLOAT16, false};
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

/* `tensor` in the precision of `weight`. */
static Matrix input_for(CudaDevice *gpu, PackedWeights weight, Tensor tensor)
{
    if (weight.format == WEIGHTS_PRECISE)
        return plain(tensor);
    float *scratch = cuda_scratch(gpu, tensor.rows * bfloat16_stride(tensor.columns) / 2);
    return to_bfloat16(gpu, tensor, (uint16_t *)scratch);
}

static void packed_linear(Device *device, const PackedLinear *op)
{
    CudaDevice *gpu = cuda_of(device);
    Tensor out = tensor_first_rows(op->out, op->in.rows);
    multiply(gpu, input_for(gpu, op->weight, op->in), transposed(matrix_of(op->weight)),
             op->in.columns, out, 1, op->add);
    if (op->bias.storage || op->gelu)
        launch_bias_gelu_kernel(
            gpu, BLOCKS(out.rows),
            (BiasGeluArgs){data_of(out), data_of(op->bias), width_of(out), op->gelu});
}

static void packed_linear_backward(Device *device, PackedWeights weight, Tensor d_out, Tensor d_in,
                                   bool add)
{
    CudaDevice *gpu = cuda_of(device);
    multiply(gpu, input_for(gpu, weight, d_out), matrix_of(weight), d_out.columns,
             tensor_first_rows(d_in, d_out.rows), 1, add);
}

void cuda_add_gemm_ops(BackendOps *ops)
{
    ops->linear = linear;
    ops->linear_backward = linear_backward;
    ops->lora = lora;
    ops->lora_backward = lora_backward;
    ops->packed_bytes = packed_bytes;
    ops->allocate_packed = allocate_packed;
    ops->write_packed = write_packed;
    ops->packed_linear = packed_linear;
    ops->packed_linear_backward = packed_linear_backward;
}

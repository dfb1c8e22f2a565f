/* Products. Trained layers use our own kernel. Frozen weights and LoRA use cuBLAS, which always
 * sums in floats. */
#include "tensor/cuda/cuda_device.h"

enum {
    BUSY_BLOCKS = 512,     /* that keep a large card at work */
    MIN_SHARE = 64,        /* of a product's depth */
    STRIDE_UNIT = 8,       /* of bfloat16 rows, which the tensor cores read 16 bytes at a time */
    PIECE_CELLS = 1 << 24, /* of weights that are rounded at once */
};

static LaunchGrid tiles_of(const TiledProduct *product)
{
    return (LaunchGrid){ceil_div(product->rows, TILE), ceil_div(product->columns, TILE), 1};
}

static Factor by_rows(Tensor tensor, const float *opened)
{
    return (Factor){data_of(tensor), opened, width_of(tensor), 1};
}

static Factor by_columns(Tensor tensor, const float *opened)
{
    return (Factor){data_of(tensor), opened, 1, width_of(tensor)};
}

static TiledProduct product_of(Factor a, Factor b, size_t depth, Tensor out, float scale)
{
    return (TiledProduct){.a = a,
                          .b = b,
                          .out = data_of(out),
                          .rows = rows_of(out),
                          .columns = width_of(out),
                          .depth = (uint32_t)depth,
                          .share = (uint32_t)depth,
                          .scale = scale};
}

static void linear(Device *device, const Linear *op)
{
    TiledProduct product = product_of(by_rows(op->in, NULL), by_rows(op->weight.value, NULL),
                                      op->in.columns, op->out, 1);
    product.bias = data_of(op->bias.value);
    product.rectify = op->relu;
    product.mask = dropout_mask(op->dropout);
    launch_multiply_tiles(cuda_of(device), tiles_of(&product), product);
}

/* The weights' gradient is small and deep, so blocks share its depth. */
static void linear_backward(Device *device, const Linear *op, Tensor of_out, Tensor of_in, bool add)
{
    CudaDevice *card = cuda_of(device);
    const float *opened = op->relu ? data_of(op->out) : NULL;
    float scale = op->relu ? dropout_mask(op->dropout).scale : 1;
    TiledProduct product = product_of(by_columns(of_out, opened), by_columns(op->in, NULL),
                                      of_out.rows, op->weight.gradient, scale);
    LaunchGrid grid = tiles_of(&product);
    size_t share = ceil_div(of_out.rows, ceil_div(BUSY_BLOCKS, grid.x * grid.y));
    product.share = (uint32_t)(ceil_div(MAX(share, MIN_SHARE), TILE_DEPTH) * TILE_DEPTH);
    grid.z = ceil_div(of_out.rows, product.share);
    product.in_parts = true;
    product.out = cuda_scratch(card, grid.z * product.rows * (product.columns + 1));
    launch_multiply_tiles(card, grid, product);
    cuda_sum_partials(card, product.out, grid.z, op->weight.gradient, op->bias.gradient);
    if (!of_in.storage)
        return;
    product = product_of(by_rows(of_out, opened), by_columns(op->weight.value, NULL),
                         of_out.columns, of_in, scale);
    product.add = add;
    launch_multiply_tiles(card, tiles_of(&product), product);
}

/* What the inputs of a product are rounded to. The last two are for the tensor cores. */
typedef enum { IN_FLOATS, IN_TF32, IN_BFLOAT16 } Precision;

/* A matrix for cuBLAS, row after row. */
typedef struct {
    const void *cells;
    size_t stride;
    Precision precision;
    bool turned;
} Matrix;

static Matrix plain(Tensor tensor)
{
    return (Matrix){data_of(tensor), tensor.columns, IN_TF32, false};
}

static Matrix turned(Matrix matrix)
{
    matrix.turned = true;
    return matrix;
}

static bool accept_blas(CudaDevice *card, cublasStatus_t status)
{
    return status == CUBLAS_STATUS_SUCCESS ||
           cuda_fail(card, "cuBLAS", card->cublas.explain(status));
}

static bool start_blas(CudaDevice *card)
{
    const char *missing = cublas_load(&card->cublas);
    if (missing)
        return cuda_fail(card, "cuBLAS", missing);
    cublasHandle_t blas = NULL;
    if (!accept_blas(card, card->cublas.create(&blas)))
        return false;
    card->blas = blas;
    return accept_blas(card, card->cublas.set_stream(blas, card->stream));
}

/* out = scale * a · b, in the precision of b. cuBLAS goes column after column, so it is asked for
 * out' = b' · a'. */
static void multiply(CudaDevice *card, Matrix a, Matrix b, size_t depth, Tensor out, float scale,
                     bool add)
{
    if (!cuda_ok(card) || tensor_size(out) == 0 || depth == 0 || (!card->blas && !start_blas(card)))
        return;
    cudaDataType type = b.precision == IN_BFLOAT16 ? CUDA_R_16BF : CUDA_R_32F;
    float keep = add ? 1 : 0;
    accept_blas(card, card->cublas.multiply(card->blas, b.turned ? CUBLAS_OP_T : CUBLAS_OP_N,
                                            a.turned ? CUBLAS_OP_T : CUBLAS_OP_N, (int)out.columns,
                                            (int)out.rows, (int)depth, &scale, b.cells, type,
                                            (int)b.stride, a.cells, type, (int)a.stride, &keep,
                                            data_of(out), CUDA_R_32F, (int)out.columns,
                                            b.precision == IN_TF32 ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                                   : CUBLAS_COMPUTE_32F,
                                            CUBLAS_GEMM_DEFAULT));
}

static void low_rank(Device *device, const Lora *op)
{
    CudaDevice *card = cuda_of(device);
    multiply(card, plain(op->in), turned(plain(op->a.value)), op->in.columns, op->hidden, op->scale,
             false);
    multiply(card, plain(op->hidden), plain(op->b.value), op->hidden.columns, op->out, 1, true);
}

static void low_rank_backward(Device *device, const Lora *op, Tensor of_out, Tensor of_in)
{
    CudaDevice *card = cuda_of(device);
    Matrix narrow = plain(op->hidden);
    multiply(card, turned(narrow), plain(of_out), of_out.rows, op->b.gradient, 1, true);
    multiply(card, plain(of_out), turned(plain(op->b.value)), of_out.columns, op->hidden, op->scale,
             false);
    multiply(card, turned(narrow), plain(op->in), op->in.rows, op->a.gradient, 1, true);
    if (of_in.storage)
        multiply(card, narrow, plain(op->a.value), op->hidden.columns, of_in, 1, true);
}

static size_t coarse_stride(size_t columns)
{
    return ceil_div(columns, STRIDE_UNIT) * STRIDE_UNIT;
}

/* One copy serves both ways. */
static Matrix matrix_of(PackedWeights frozen)
{
    return (Matrix){frozen.storage, frozen.coarse ? coarse_stride(frozen.columns) : frozen.columns,
                    frozen.coarse ? IN_BFLOAT16 : IN_FLOATS, false};
}

static uint64_t frozen_bytes(PackedWeights shape)
{
    return shape.rows * matrix_of(shape).stride * (shape.coarse ? sizeof(uint16_t) : sizeof(float));
}

static Storage *allocate_frozen(Device *device, PackedWeights shape)
{
    return device->ops->allocate(device, frozen_bytes(shape) / sizeof(float));
}

static Matrix round_into(CudaDevice *card, Tensor tensor, uint16_t *to)
{
    size_t stride = coarse_stride(tensor.columns);
    launch_round_rows(card, BLOCKS(tensor.rows),
                      (RoundedRows){data_of(tensor), to, width_of(tensor), (uint32_t)stride});
    return (Matrix){to, stride, IN_BFLOAT16, false};
}

static void write_frozen(Device *device, PackedWeights frozen, size_t first, size_t rows,
                         const float *cells)
{
    size_t columns = frozen.columns;
    if (!frozen.coarse) {
        device->ops->write(device, (Tensor){frozen.storage, first * columns, rows, columns}, cells);
        return;
    }
    CudaDevice *card = cuda_of(device);
    for (size_t done = 0; done < rows;) {
        Tensor piece = {NULL, 0, MIN(rows - done, ceil_div(PIECE_CELLS, columns)), columns};
        piece.storage = (Storage *)cuda_scratch(card, tensor_size(piece));
        device->ops->write(device, piece, cells + done * columns);
        round_into(card, piece,
                   (uint16_t *)frozen.storage + (first + done) * coarse_stride(columns));
        done += piece.rows;
    }
}

/* A tensor in the form that goes with these weights. */
static Matrix input_for(CudaDevice *card, PackedWeights weight, Tensor tensor)
{
    size_t cells = tensor.rows * coarse_stride(tensor.columns) / 2;
    return weight.coarse ? round_into(card, tensor, (uint16_t *)cuda_scratch(card, cells))
                         : plain(tensor);
}

static void frozen_linear(Device *device, const PackedLinear *op)
{
    CudaDevice *card = cuda_of(device);
    Tensor out = tensor_first_rows(op->out, op->in.rows);
    multiply(card, input_for(card, op->weight, op->in), turned(matrix_of(op->weight)),
             op->in.columns, out, 1, op->add);
    if (op->bias.storage || op->gelu)
        launch_finish_rows(
            card, BLOCKS(out.rows),
            (FinishedRows){data_of(out), data_of(op->bias), width_of(out), op->gelu});
}

static void frozen_linear_backward(Device *device, PackedWeights weight, Tensor of_out,
                                   Tensor of_in, bool add)
{
    CudaDevice *card = cuda_of(device);
    multiply(card, input_for(card, weight, of_out), matrix_of(weight), of_out.columns,
             tensor_first_rows(of_in, of_out.rows), 1, add);
}

void product_operations(BackendOps *operations)
{
    operations->linear = linear;
    operations->linear_backward = linear_backward;
    operations->lora = low_rank;
    operations->lora_backward = low_rank_backward;
    operations->packed_bytes = frozen_bytes;
    operations->allocate_packed = allocate_frozen;
    operations->write_packed = write_frozen;
    operations->packed_linear = frozen_linear;
    operations->packed_linear_backward = frozen_linear_backward;
}

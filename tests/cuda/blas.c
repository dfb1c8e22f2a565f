/* The one product of cuBLAS that the back end uses, on the host: column after column, with inputs
 * rounded as the tensor cores round them, and refusing what cuBLAS refuses. */
#include "tests/cuda/runtime.h"

#include "tensor/cuda/cublas.h"

struct cublasContext {
    cudaStream_t stream;
};

cublasStatus_t cublasCreate(cublasHandle_t *handle)
{
    *handle = abort_if_null(calloc(1, sizeof **handle));
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle)
{
    free(handle);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t streamId)
{
    handle->stream = streamId;
    return CUBLAS_STATUS_SUCCESS;
}

const char *cublasGetStatusString(cublasStatus_t status)
{
    return status == CUBLAS_STATUS_EXECUTION_FAILED ? "CUBLAS_STATUS_EXECUTION_FAILED"
                                                    : "CUBLAS_STATUS_INVALID_VALUE";
}

/* As it is multiplied, which with `turned` is the transpose of how it lies. */
typedef struct {
    const void *cells;
    size_t rows, columns, stride;
    bool turned, coarse, cut;
} Operand;

static bool is_sound(Operand operand)
{
    size_t length = operand.turned ? operand.columns : operand.rows;
    size_t count = operand.turned ? operand.rows : operand.columns;
    return length > 0 && count > 0 && operand.stride >= length &&
           is_on_gpu(operand.cells,
                     ((count - 1) * operand.stride + length) * (operand.coarse ? 2 : 4));
}

/* TF32 is cut rather than rounded, which is the worse of the two. */
static float cell(Operand operand, size_t row, size_t column)
{
    size_t at = operand.turned ? row * operand.stride + column : column * operand.stride + row;
    uint32_t bits = 0;
    if (operand.coarse) {
        uint16_t half = 0;
        memcpy(&half, (const char *)operand.cells + at * sizeof half, sizeof half);
        bits = (uint32_t)half << 16;
    } else {
        memcpy(&bits, (const char *)operand.cells + at * sizeof bits, sizeof bits);
        bits &= operand.cut ? ~0x1fffU : ~0U;
    }
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

typedef struct {
    Operand a, b;
    float *out;
    size_t stride;
    float scale, keep;
} Product;

static void multiply(const void *arguments)
{
    const Product *own = arguments;
    for (size_t column = 0; column < own->b.columns; column++) {
        for (size_t row = 0; row < own->a.rows; row++) {
            float sum = 0;
            for (size_t k = 0; k < own->a.columns; k++)
                sum += cell(own->a, row, k) * cell(own->b, k, column);
            float *out = own->out + column * own->stride + row;
            *out = own->scale * sum + (own->keep == 0 ? 0 : own->keep * *out);
        }
    }
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa,
                            cublasOperation_t transb, int m, int n, int k, const void *alpha,
                            const void *A, cudaDataType Atype, int lda, const void *B,
                            cudaDataType Btype, int ldb, const void *beta, void *C,
                            cudaDataType Ctype, int ldc, cublasComputeType_t computeType,
                            cublasGemmAlgo_t algo UNUSED)
{
    bool coarse = Atype == CUDA_R_16BF;
    bool cut = !coarse && computeType == CUBLAS_COMPUTE_32F_FAST_TF32;
    Product product = {{A, (size_t)m, (size_t)k, (size_t)lda, transa == CUBLAS_OP_T, coarse, cut},
                       {B, (size_t)k, (size_t)n, (size_t)ldb, transb == CUBLAS_OP_T, coarse, cut},
                       C,
                       (size_t)ldc,
                       *(const float *)alpha,
                       *(const float *)beta};
    if (Btype != Atype || Ctype != CUDA_R_32F || (!coarse && Atype != CUDA_R_32F) ||
        (!cut && computeType != CUBLAS_COMPUTE_32F) || !is_sound(product.a) ||
        !is_sound(product.b) ||
        !is_sound((Operand){C, (size_t)m, (size_t)n, (size_t)ldc, false, false, false}))
        return CUBLAS_STATUS_INVALID_VALUE;
    return stream_queue(handle->stream, multiply, &product, sizeof product) == cudaSuccess
               ? CUBLAS_STATUS_SUCCESS
               : CUBLAS_STATUS_EXECUTION_FAILED;
}

const char *cublas_load(Cublas *cublas)
{
    *cublas =
        (Cublas){cublasCreate, cublasDestroy, cublasSetStream, cublasGemmEx, cublasGetStatusString};
    return NULL;
}

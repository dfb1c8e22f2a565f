/* cublasGemmEx(), emulated on the host. It is column-major, and refuses what cuBLAS refuses. */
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

/* A matrix as it is multiplied. With `transposed`, it is stored the other way round. */
typedef struct {
    const void *data;
    size_t rows, columns, stride;
    bool transposed, bfloat16;
} Operand;

static bool is_valid(Operand operand)
{
    size_t length = operand.transposed ? operand.columns : operand.rows;
    size_t count = operand.transposed ? operand.rows : operand.columns;
    return length > 0 && count > 0 && operand.stride >= length &&
           is_on_gpu(operand.data,
                     ((count - 1) * operand.stride + length) * (operand.bfloat16 ? 2 : 4));
}

static float element(Operand operand, size_t row, size_t column)
{
    size_t at = operand.transposed ? row * operand.stride + column : column * operand.stride + row;
    uint32_t bits = 0;
    if (operand.bfloat16) {
        uint16_t half = 0;
        memcpy(&half, (const char *)operand.data + at * sizeof half, sizeof half);
        bits = (uint32_t)half << 16;
    } else {
        memcpy(&bits, (const char *)operand.data + at * sizeof bits, sizeof bits);
    }
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

typedef struct {
    Operand a, b;
    float *out;
    size_t stride;
    float scale, beta;
} Product;

static void multiply(const void *arguments)
{
    const Product *product = arguments;
    for (size_t column = 0; column < product->b.columns; column++) {
        for (size_t row = 0; row < product->a.rows; row++) {
            float sum = 0;
            for (size_t k = 0; k < product->a.columns; k++)
                sum += element(product->a, row, k) * element(product->b, k, column);
            float *out = product->out + column * product->stride + row;
            *out = product->scale * sum + (product->beta == 0 ? 0 : product->beta * *out);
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
    bool bfloat16 = Atype == CUDA_R_16BF;
    Product product = {{A, (size_t)m, (size_t)k, (size_t)lda, transa == CUBLAS_OP_T, bfloat16},
                       {B, (size_t)k, (size_t)n, (size_t)ldb, transb == CUBLAS_OP_T, bfloat16},
                       C,
                       (size_t)ldc,
                       *(const float *)alpha,
                       *(const float *)beta};
    if (Btype != Atype || Ctype != CUDA_R_32F || (!bfloat16 && Atype != CUDA_R_32F) ||
        computeType != CUBLAS_COMPUTE_32F || !is_valid(product.a) || !is_valid(product.b) ||
        !is_valid((Operand){C, (size_t)m, (size_t)n, (size_t)ldc, false, false}))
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

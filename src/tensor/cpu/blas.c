#include "tensor/cpu/blas.h"

#include <dlfcn.h>
#include <pthread.h>

/* From the cBLAS standard. */
enum { ROW_MAJOR = 101, AS_IT_IS = 111, TRANSPOSED = 112 };

typedef struct {
    void (*sgemm)(int order, int a_manner, int b_manner, int rows, int columns, int depth,
                  float alpha, const float *a, int a_stride, const float *b, int b_stride,
                  float beta, float *out, int out_stride);
    const char *kernel;
} Blas;

static void load(Blas *blas)
{
    void *library = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return;
    void (*set_threads)(int) = (void (*)(int))dlsym(library, "openblas_set_num_threads");
    const char *(*core_name)(void) = (const char *(*)(void))dlsym(library, "openblas_get_corename");
    blas->sgemm = (__typeof__(blas->sgemm))dlsym(library, "cblas_sgemm");
    if (set_threads && core_name && blas->sgemm) {
        set_threads(1);
        blas->kernel = core_name();
    }
}

static const Blas *loaded(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static bool tried;
    static Blas blas;
    pthread_mutex_lock(&mutex);
    if (!tried)
        load(&blas);
    tried = true;
    pthread_mutex_unlock(&mutex);
    return &blas;
}

const char *blas_kernel(void)
{
    return loaded()->kernel;
}

void blas_product(const Gemm *product)
{
    StridedMatrix a = product->a;
    StridedMatrix b = product->b;
    bool a_plain = a.column_stride == 1 && a.row_stride >= product->depth;
    bool b_plain = b.column_stride == 1 && b.row_stride >= product->columns;
    loaded()->sgemm(ROW_MAJOR, a_plain ? AS_IT_IS : TRANSPOSED, b_plain ? AS_IT_IS : TRANSPOSED,
                    (int)product->rows, (int)product->columns, (int)product->depth, 1, a.data,
                    (int)(a_plain ? a.row_stride : a.column_stride), b.data,
                    (int)(b_plain ? b.row_stride : b.column_stride), product->epilogue.add ? 1 : 0,
                    product->out, (int)product->out_stride);
}

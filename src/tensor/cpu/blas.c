#include "tensor/cpu/blas.h"

#include <cblas.h>
#include <sched.h>
#include <signal.h>

/* While it is being loaded, OpenBLAS starts a busy-waiting thread for every processor that the
 * process may use; openblas_set_num_threads() comes too late to prevent that. The threads would
 * slow every start of the program, and receive the signals that main() blocks for signalfd().
 *
 * So the process is confined to one processor from before the shared libraries' constructors
 * (.preinit_array) until after them (our own constructor). Signals are blocked meanwhile, for the
 * threads to inherit should confining fail. All of this runs before main(). */
static struct {
    cpu_set_t affinity;
    sigset_t blocked_signals;
} original;

static void confine_to_one_processor(void)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &original.blocked_signals);
    int current = sched_getcpu();
    if (current < 0 || sched_getaffinity(0, sizeof original.affinity, &original.affinity) != 0)
        return;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)current, &one);
    (void)sched_setaffinity(0, sizeof one, &one);
}

__attribute__((used, section(".preinit_array"))) static void (*const before_libraries)(void) =
    confine_to_one_processor;

__attribute__((constructor)) static void after_libraries(void)
{
    if (CPU_COUNT(&original.affinity) > 0)
        (void)sched_setaffinity(0, sizeof original.affinity, &original.affinity);
    openblas_set_num_threads(1);
    pthread_sigmask(SIG_SETMASK, &original.blocked_signals, NULL);
}

const char *blas_core_name(void)
{
    return openblas_get_corename();
}

size_t blas_lanes(void)
{
    const char *core = blas_core_name();
    if (strcasestr("SkylakeX Cooperlake SapphireRapids", core))
        return AVX512_LANES;
    return strcasestr("Haswell Zen", core) ? AVX2_LANES : BASELINE_LANES;
}

/* A matrix as cBLAS describes it. */
typedef struct {
    enum CBLAS_TRANSPOSE transpose;
    int leading_dimension;
} BlasLayout;

static BlasLayout layout_of(StridedMatrix matrix, size_t columns)
{
    if (matrix.column_stride == 1 && matrix.row_stride >= columns)
        return (BlasLayout){CblasNoTrans, (int)matrix.row_stride};
    return (BlasLayout){CblasTrans, (int)matrix.column_stride};
}

void blas_gemm(const Gemm *gemm)
{
    BlasLayout a = layout_of(gemm->a, gemm->depth);
    BlasLayout b = layout_of(gemm->b, gemm->columns);
    cblas_sgemm(CblasRowMajor, a.transpose, b.transpose, (int)gemm->rows, (int)gemm->columns,
                (int)gemm->depth, 1, gemm->a.data, a.leading_dimension, gemm->b.data,
                b.leading_dimension, gemm->epilogue.add ? 1 : 0, gemm->out, (int)gemm->out_stride);
}

/* OpenBLAS really multiplies the sizes that gemm_choose_path() is meant to give it, on one thread.
 */
#include "tensor/cpu/blas.h"

#include "tests/engine/test_device.h"

#include <cblas.h>
#include <dlfcn.h>
#include <sched.h>

static size_t sgemm_calls;

static __typeof__(cblas_sgemm) *library_sgemm(void)
{
    return (__typeof__(cblas_sgemm) *)dlsym(RTLD_NEXT, "cblas_sgemm");
}

/* Takes the place of the library's function in this program, to count the calls. The parameters
 * have the names of OpenBLAS's header. */
void cblas_sgemm(const enum CBLAS_ORDER Order, const enum CBLAS_TRANSPOSE TransA,
                 const enum CBLAS_TRANSPOSE TransB, const blasint M, const blasint N,
                 const blasint K, const float alpha, const float *A, const blasint lda,
                 const float *B, const blasint ldb, const float beta, float *C, const blasint ldc)
{
    __atomic_fetch_add(&sgemm_calls, 1, __ATOMIC_RELAXED);
    library_sgemm()(Order, TransA, TransB, M, N, K, alpha, A, lda, B, ldb, beta, C, ldc);
}

/* GSL's reference library has a cblas_sgemm() too, which is many times slower. */
TEST(cblas_sgemm_is_that_of_openblas)
{
    Dl_info sgemm;
    Dl_info openblas;
    g_assert_true(dladdr((void *)library_sgemm(), &sgemm));
    g_assert_true(dladdr(dlsym(RTLD_NEXT, "openblas_get_corename"), &openblas));
    assert_is(sgemm.dli_fname, openblas.dli_fname);
}

/* Whether a dense layer of these sizes calls OpenBLAS, in both its forward and its backward pass.
 */
static bool layer_calls_blas(const CpuKernels *kernels, size_t rows, size_t in, size_t out)
{
    g_autoptr(Device) device = cpu_open(kernels, 1);
    g_autoptr(TensorArena) arena = arena_new(device);
    TestDevice test = {kernels, device, device->ops, arena, {42}};
    Linear layer = {.weight = random_parameter(&test, out, in),
                    .bias = random_parameter(&test, 1, out),
                    .in = random_tensor(&test, rows, in),
                    .out = arena_tensor(arena, rows, out)};
    sgemm_calls = 0;
    device->ops->linear(device, &layer);
    bool forward = sgemm_calls > 0;
    sgemm_calls = 0;
    device->ops->linear_backward(device, &layer, layer.out, (Tensor){0}, false);
    g_assert_true((sgemm_calls > 0) == forward);
    return forward;
}

TEST(large_layers_go_to_openblas_and_small_ones_do_not)
{
    for (size_t i = 0; cpu_kernels(i); i++) {
        const CpuKernels *kernels = cpu_kernels(i);
        g_test_message("%s kernels; OpenBLAS for %s", kernels->name, blas_core_name());
        bool blas_is_as_wide = blas_lanes() >= kernels->lanes;
        g_autoptr(Device) device = cpu_open(kernels, 1);
        size_t rows = device->micro_batch_rows; /* as the recognisers' layers have */
        g_assert_true(layer_calls_blas(kernels, rows, 1024, 2048) == blas_is_as_wide);
        g_assert_true(layer_calls_blas(kernels, rows, 256, 1024) ==
                      (blas_is_as_wide && kernels->lanes < AVX512_LANES));
        g_assert_true(layer_calls_blas(kernels, rows, 64, 256) == (kernels == &portable_kernels));
        g_assert_false(layer_calls_blas(kernels, 2 * rows, 768, 16)); /* LoRA */
    }
}

/* Looks at a new process, which is started on every processor that this one may have. */
TEST(openblas_starts_no_threads_and_the_process_keeps_its_processors)
{
    cpu_set_t own;
    cpu_set_t other;
    g_assert_cmpint(sched_getaffinity(0, sizeof own, &own), ==, 0);
    if (g_test_subprocess()) {
        g_assert_cmpint(openblas_get_num_threads(), ==, 1);
        assert_has(file_text("/proc/self/status"), "\nThreads:\t1\n");
        g_assert_cmpint(sched_getaffinity(getppid(), sizeof other, &other), ==, 0);
        g_assert_true(CPU_EQUAL(&own, &other));
        return;
    }
    memset(&other, 0xff, sizeof other);
    g_assert_cmpint(sched_setaffinity(0, sizeof other, &other), ==, 0);
    g_test_trap_subprocess(NULL, 0, 0);
    g_assert_cmpint(sched_setaffinity(0, sizeof own, &own), ==, 0);
    g_test_trap_assert_passed();
}

/* Compares OpenBLAS's cblas_sgemm() with our own kernels, at the matrix sizes that actlex
 * multiplies. Build and run it with `make tests/bench-gemm && tests/bench-gemm`.
 *
 * A line is one training step of one dense layer: the forward product with its bias, and the
 * products for the gradients of the weights and of the input. The figures are GFLOP/s of one
 * thread's CPU time, the best of several rounds. Each kernel set that this processor can run has a
 * column, where * marks the sizes that the set hands to OpenBLAS. The last lines give the
 * processor's peak, from a loop of nothing but independent fused multiply-adds. */
#include "tensor/cpu/gemm.h"

#include "tensor/cpu/blas.h"
#include "util/random.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

enum { ROUNDS = 7, MAX_KERNEL_SETS = 4, PRODUCTS = 3 };
enum { PEAK_SUMS = 14, PEAK_REPEATS = 4000000 };
#define ROUND_SECONDS 0.01

typedef struct {
    const char *name;
    size_t rows, in, out;
} DenseLayer;

/* The CPU takes 256 tokens at a time, or one window if that is longer. Fine-tuning takes 512. */
static const DenseLayer layers[] = {
    {"autoencoder, first layer", 256, 128, 64},
    {"autoencoder, code layer", 256, 32, 16},
    {"width 16, feed-forward", 256, 16, 64},
    {"width 64, QKV", 256, 64, 192},
    {"width 64, feed-forward", 256, 64, 256},
    {"width 128, feed-forward", 256, 128, 512},
    {"width 256, feed-forward", 256, 256, 1024},
    {"width 512, QKV", 256, 512, 1536},
    {"width 512, feed-forward", 256, 512, 2048},
    {"width 1024, feed-forward", 256, 1024, 4096},
    {"width 320, window 300", 300, 320, 1280},
    {"width 512, window 1000", 1000, 512, 2048},
    {"LoRA A, rank 4", 512, 768, 4},
    {"LoRA B, rank 4", 512, 4, 2048},
    {"LoRA A, rank 16", 512, 768, 16},
    {"LoRA B, rank 16", 512, 16, 2048},
    {"LoRA A, rank 64", 512, 2048, 64},
    {"LoRA B, rank 64", 512, 64, 2048},
};

static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static float *random_floats(size_t count)
{
    size_t bytes = ceil_div(count * sizeof(float), CPU_ALIGNMENT) * CPU_ALIGNMENT;
    float *values = abort_if_null(aligned_alloc(CPU_ALIGNMENT, bytes));
    Random random = {count};
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(random_unit(&random) - 0.5);
    return values;
}

/* The seconds that the products take together, averaged over one round. */
static double time_round(GemmPath path, const CpuKernels *kernels, ThreadPool *pool,
                         const Gemm products[PRODUCTS])
{
    double start = thread_seconds();
    size_t repeats = 0;
    do {
        for (size_t i = 0; i < PRODUCTS; i++)
            gemm_run_by(path, kernels, pool, &products[i]);
        repeats++;
    } while (thread_seconds() - start < ROUND_SECONDS);
    return (thread_seconds() - start) / (double)repeats;
}

/* The contenders take turns in each round, so that a busy moment slows them alike. */
static void print_speeds(ThreadPool *pool, const Gemm products[PRODUCTS])
{
    double blas = INFINITY;
    double own[MAX_KERNEL_SETS] = {INFINITY, INFINITY, INFINITY, INFINITY};
    for (size_t round = 0; round < ROUNDS; round++) {
        blas = fmin(blas, time_round(GEMM_BLAS, cpu_kernels(0), pool, products));
        for (size_t set = 0; set < MAX_KERNEL_SETS && cpu_kernels(set); set++)
            own[set] =
                fmin(own[set], time_round(GEMM_OWN_KERNELS, cpu_kernels(set), pool, products));
    }
    double gigaflops =
        2e-9 * PRODUCTS * (double)(products->rows * products->columns * products->depth);
    printf(" %9.0f", gigaflops / blas);
    for (size_t set = 0; set < MAX_KERNEL_SETS && cpu_kernels(set); set++)
        printf(" %12.0f%c", gigaflops / own[set],
               gemm_choose_path(cpu_kernels(set), products) == GEMM_BLAS ? '*' : ' ');
    printf("\n");
}

static void measure(ThreadPool *pool, DenseLayer layer)
{
    size_t rows = layer.rows;
    size_t in = layer.in;
    size_t out = layer.out;
    float *x = random_floats(rows * in);
    float *d_x = random_floats(rows * in);
    float *y = random_floats(rows * out);
    float *weight = random_floats(out * in);
    float *d_weight = random_floats(out * in);
    float *bias = random_floats(out);
    const Gemm products[PRODUCTS] = {
        {{x, in, 1}, {weight, 1, in}, y, out, rows, out, in, {.bias = bias}},
        {{y, 1, out}, {x, in, 1}, d_weight, in, out, in, rows, {.add = true}},
        {{y, out, 1}, {weight, in, 1}, d_x, in, rows, in, out, {0}}};
    printf("%-26s %5zu %5zu %5zu", layer.name, rows, in, out);
    print_speeds(pool, products);
    float *arrays[] = {x, d_x, y, weight, d_weight, bias};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

#ifdef __x86_64__
/* `registers` is "ymm" or "zmm". */
#define FMA_ROUND(registers)                                                                       \
    for (size_t i = 0; i < PEAK_REPEATS; i++)                                                      \
    __asm__ volatile(".irp sum,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"                                \
                     "vfmadd231ps %%" registers "0, %%" registers "1, %%" registers "\\sum\n"      \
                     ".endr" ::                                                                    \
                         : "memory")

/* The registers hold zeros, and no floating-point value is in one meanwhile. */
static __attribute__((noinline)) void run_fmas(size_t lanes)
{
    __asm__ volatile("vzeroall");
    if (lanes == AVX512_LANES)
        FMA_ROUND("zmm");
    else
        FMA_ROUND("ymm");
    __asm__ volatile("vzeroupper" ::
                         : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8",
                           "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
}

static void print_peaks(void)
{
    for (size_t lanes = cpu_kernels(0)->lanes; lanes >= AVX2_LANES; lanes /= 2) {
        double seconds = INFINITY;
        for (size_t round = 0; round < ROUNDS; round++) {
            double start = thread_seconds();
            run_fmas(lanes);
            seconds = fmin(seconds, thread_seconds() - start);
        }
        printf("peak with %zu lanes: %.0f\n", lanes,
               2e-9 * PEAK_SUMS * PEAK_REPEATS * (double)lanes / seconds);
    }
}
#endif

int main(void)
{
    printf("GFLOP/s on one thread; OpenBLAS runs its kernels for %s\n", blas_core_name());
    printf("%-26s %5s %5s %5s %9s", "layer", "rows", "in", "out", "OpenBLAS");
    for (size_t set = 0; cpu_kernels(set); set++)
        printf(" %12s ", cpu_kernels(set)->name);
    printf("\n");
    ThreadPool *pool = thread_pool_new(1);
    for (size_t i = 0; i < COUNT_OF(layers); i++)
        measure(pool, layers[i]);
    thread_pool_free(pool);
#ifdef __x86_64__
    print_peaks();
#endif
    return 0;
}

/* The CPU kernels, compiled for AVX2 and FMA. */
#include "tensor/cpu/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define LANES 8
#define PANEL_VECTORS 2
#define TARGET __attribute__((target("avx2,fma")))
#define VECTOR_MAX _mm256_max_ps
#define VECTOR_SQRT _mm256_sqrt_ps
#define NONZERO_LANES(a) _mm256_movemask_ps(_mm256_cmp_ps(a, _mm256_setzero_ps(), _CMP_NEQ_UQ))
#define PAIR_SUMS(sums, a, b) ((sums) + (VectorU32)_mm256_madd_epi16((__m256i)(a), (__m256i)(b)))
#include "tensor/cpu/kernel_set.h"

const CpuKernels avx2_kernels = KERNEL_SET("AVX2");
#endif

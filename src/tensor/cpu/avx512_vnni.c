/* The CPU kernels, compiled for AVX-512 with VNNI, which speeds up the integer products of packed
 * weights. */
#include "tensor/cpu/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define AVX512
#define LANES 16
#define PANEL_VECTORS 4
#define TARGET __attribute__((target("avx512f,avx512dq,avx512vl,avx512bw,avx512vnni,fma")))
#define VECTOR_MAX _mm512_max_ps
#define VECTOR_SQRT _mm512_sqrt_ps
#define NONZERO_LANES(a) _mm512_cmp_ps_mask(a, _mm512_setzero_ps(), _CMP_NEQ_UQ)
#define PAIR_SUMS(sums, a, b) _mm512_dpwssd_epi32((__m512i)(sums), (__m512i)(a), (__m512i)(b))
#define INT8_KERNELS (&int8_kernels)
#include "tensor/cpu/kernel_int8.h"
#include "tensor/cpu/kernel_set.h"

const CpuKernels avx512_vnni_kernels = KERNEL_SET("AVX-512 VNNI");
#endif

/* For hot loops outside the tensor engine that are written with GCC's vector extensions. Vectors
 * are 32 bytes wide. The compiler splits them in two where the processor's are narrower, but then
 * takes comparisons lane by lane, so masks are best made by shifting a difference's sign. */
#pragma once

/* Compiles a function for AVX2 as well, and chooses when the program starts. Multiplications and
 * additions are not fused in either, so both give the same results. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define SIMD_CLONES __attribute__((target_clones("avx2", "default")))
#else
#define SIMD_CLONES
#endif

/* For the functions that such a function calls, so that they are compiled along with it. */
#define SIMD_INLINE static inline __attribute__((always_inline))

enum { DOUBLES = 4 };

/* These may lie at the address of any element of an array. */
typedef double Doubles __attribute__((vector_size(32), aligned(8), may_alias));

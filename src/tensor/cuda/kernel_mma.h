/* Matrix products on the tensor cores, in about the precision of floats.
 *
 * A tensor core multiplies in TF32, which has 11 significant bits. So each float is split into a
 * high and a low part, and three products of the parts are summed (3xTF32; Ootomo and Yokota 2022).
 * Every thread of a warp must call warp_mma(). */
#pragma once

#include "tensor/cuda/kernel_reduce.h"

/* A lane's share of a matrix of FRAGMENT_ROWS × FRAGMENT_COLUMNS, which a whole warp holds.
 * at[r][c] is the element in row fragment_row(r) and column fragment_column(c). */
typedef struct {
    float at[2][2];
} Fragment;

/* A lane's share of a matrix of FRAGMENT_COLUMNS × FRAGMENT_COLUMNS. at[k] is the element in row
 * fragment_column(k) and column fragment_row(0). */
typedef struct {
    float at[2];
} RightFragment;

INLINE uint32_t fragment_row(uint32_t r)
{
    return LANE / ROW_LANES + r * (FRAGMENT_ROWS / 2);
}

INLINE uint32_t fragment_column(uint32_t c)
{
    return LANE % ROW_LANES * 2 + c;
}

#ifdef __CUDACC__

/* One instruction, which ignores all but the TF32 bits of its inputs. Its own numbering of the
 * terms of a sum differs from ours, but alike for `a` and `b`. */
INLINE void warp_mma_tf32(Fragment *sums, Fragment a, RightFragment b)
{
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sums->at[0][0]), "+f"(sums->at[0][1]), "+f"(sums->at[1][0]),
                   "+f"(sums->at[1][1])
                 : "r"(__float_as_uint(a.at[0][0])), "r"(__float_as_uint(a.at[1][0])),
                   "r"(__float_as_uint(a.at[0][1])), "r"(__float_as_uint(a.at[1][1])),
                   "r"(__float_as_uint(b.at[0])), "r"(__float_as_uint(b.at[1])));
}

/* The part of `value` that TF32 drops. */
INLINE float low_part(float value)
{
    return value - __uint_as_float(__float_as_uint(value) & ~0x1fffU);
}

/* sums += a · b. With `mirrored`, the result is rounded exactly as the transposed product b' · a'
 * is without it. */
INLINE void warp_mma(Fragment *sums, Fragment a, RightFragment b, bool mirrored)
{
    Fragment a_low = {{{low_part(a.at[0][0]), low_part(a.at[0][1])},
                       {low_part(a.at[1][0]), low_part(a.at[1][1])}}};
    RightFragment b_low = {{low_part(b.at[0]), low_part(b.at[1])}};
    warp_mma_tf32(sums, mirrored ? a : a_low, mirrored ? b_low : b);
    warp_mma_tf32(sums, mirrored ? a_low : a, mirrored ? b : b_low);
    warp_mma_tf32(sums, a, b);
}

#else

/* sums += a · b. The tests' emulator defines it. */
static void warp_mma(Fragment *sums, Fragment a, RightFragment b, bool mirrored);

#endif

/* SIMD vectors for the CPU kernels, in GCC's vector extensions. The including file defines:
 *
 *     LANES          floats in a vector
 *     PANEL_VECTORS  vectors across a register tile of a product, 2 or 4
 *     TARGET         the attribute that lets a function use the instruction set
 *     VECTOR_MAX(a, b), VECTOR_SQRT(a)    optional intrinsics
 *     NONZERO_LANES(a)    optional: a bit for each lane that is not zero
 *     AVX512         defined if the instruction set has AVX-512's masks and permutations
 */
#pragma once

#include "tensor/cpu/kernels.h"

#include <math.h>

#define KERNEL static TARGET
#define INLINE static inline __attribute__((always_inline)) TARGET
#define UNROLLED _Pragma("GCC unroll 16")

typedef float Vector __attribute__((vector_size(sizeof(float) * LANES)));
typedef uint32_t VectorU32 __attribute__((vector_size(sizeof(float) * LANES)));
typedef float Quad __attribute__((vector_size(sizeof(float) * 4)));

/* The columns that a product's register tile spans. */
enum { PANEL = PANEL_VECTORS * LANES };

INLINE Vector splat(float value)
{
    return value - (Vector){0};
}

INLINE Vector load(const float *data)
{
    Vector vector;
    memcpy(&vector, data, sizeof vector);
    return vector;
}

INLINE void store(float *data, Vector vector)
{
    memcpy(data, &vector, sizeof vector);
}

/* These two touch at most `left` floats. Lanes past those are loaded as zero. */
INLINE Vector load_partial(const float *data, size_t left)
{
    if (__builtin_expect(left >= LANES, true))
        return load(data);
#ifdef AVX512
    return _mm512_maskz_loadu_ps((__mmask16)((1U << left) - 1), data);
#else
    float lanes[LANES] = {0};
    memcpy(lanes, data, left * sizeof(float));
    return load(lanes);
#endif
}

INLINE void store_partial(float *data, size_t left, Vector vector)
{
    if (__builtin_expect(left >= LANES, true)) {
        store(data, vector);
        return;
    }
#ifdef AVX512
    _mm512_mask_storeu_ps(data, (__mmask16)((1U << left) - 1), vector);
#else
    float lanes[LANES];
    store(lanes, vector);
    memcpy(data, lanes, left * sizeof(float));
#endif
}

INLINE VectorU32 lane_indices(void)
{
    static const uint32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    VectorU32 bits;
    memcpy(&bits, numbers, sizeof bits);
    return bits;
}

/* `vector` in the lanes where the vector comparison `condition` holds, and zero in the others. */
#define WHERE(condition, vector) ((Vector)((VectorU32)(condition) & (VectorU32)(vector)))

/* Zeroes all but the first `left` lanes. */
INLINE Vector first_lanes(Vector vector, size_t left)
{
    return left >= LANES ? vector : WHERE(lane_indices() < (uint32_t)left, vector);
}

INLINE Vector vector_max(Vector a, Vector b)
{
#ifdef VECTOR_MAX
    return VECTOR_MAX(a, b);
#else
    return (Vector)((VectorU32)WHERE(a > b, a) | (VectorU32)WHERE(~(a > b), b));
#endif
}

INLINE Vector vector_sqrt(Vector a)
{
#ifdef VECTOR_SQRT
    return VECTOR_SQRT(a);
#else
    for (int i = 0; i < LANES; i++)
        a[i] = sqrtf(a[i]);
    return a;
#endif
}

INLINE float sum_lanes(Vector vector)
{
#ifdef AVX512
    return _mm512_reduce_add_ps(vector);
#else
    Quad quads[LANES / 4];
    memcpy(quads, &vector, sizeof quads);
    UNROLLED
    for (int i = 1; i < LANES / 4; i++)
        quads[0] += quads[i];
    return (quads[0][0] + quads[0][2]) + (quads[0][1] + quads[0][3]);
#endif
}

INLINE float max_lane(Vector vector)
{
    float top = vector[0];
    UNROLLED
    for (int i = 1; i < LANES; i++)
        top = vector[i] > top ? vector[i] : top;
    return top;
}

/* exp(x) for x <= 0. It clamps x at -50, which keeps later products clear of slow denormal numbers.
 * The power of two goes straight into the exponent bits, and a Taylor series gives the rest. */
INLINE Vector vector_exp(Vector x)
{
    x = vector_max(x, splat(-50));
    Vector shifted = x * 1.44269504F + 0x1.8p23F; /* its low bits are x / ln 2, rounded */
    Vector power = shifted - 0x1.8p23F;
    Vector r = x - power * 0.693359375F + power * 2.12194440e-4F;
    Vector series =
        1 + r * (1 + r * (1 / 2.0F +
                          r * (1 / 6.0F + r * (1 / 24.0F + r * (1 / 120.0F + r * (1 / 720.0F))))));
    return (Vector)((VectorU32)series + ((VectorU32)shifted << 23));
}

/* Dropout of consecutive elements, of which the first has the index `first`. */
INLINE Vector apply_dropout(Vector vector, DropoutMask mask, size_t first)
{
    if (mask.threshold == 0)
        return vector;
    VectorU32 hash = lane_indices() + (mask.seed + (uint32_t)first);
    hash = (hash ^ (hash >> 16)) * DROPOUT_HASH_1;
    hash = (hash ^ (hash >> 15)) * DROPOUT_HASH_2;
    return WHERE(hash >= mask.threshold, vector * mask.scale);
}

#ifdef AVX512
/* Transposes and scales a block of at most LANES × LANES, by four perfect shuffles. */
INLINE void transpose_vectors(float *to, size_t to_stride, const float *from, size_t from_stride,
                              size_t rows, size_t columns, float scale)
{
    const VectorU32 low = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
    Vector block[2][LANES];
    UNROLLED
    for (size_t r = 0; r < LANES; r++)
        block[0][r] = r < rows ? load_partial(from + r * from_stride, columns) : (Vector){0};
    UNROLLED
    for (size_t round = 0; round < 4; round++) {
        const Vector *old = block[round % 2];
        UNROLLED
        for (size_t r = 0; r < LANES / 2; r++) {
            block[1 - round % 2][2 * r] =
                _mm512_permutex2var_ps(old[r], (__m512i)low, old[r + LANES / 2]);
            block[1 - round % 2][2 * r + 1] =
                _mm512_permutex2var_ps(old[r], (__m512i)(low + LANES / 2), old[r + LANES / 2]);
        }
    }
    UNROLLED
    for (size_t c = 0; c < LANES; c++)
        if (c < columns)
            store_partial(to + c * to_stride, rows, block[0][c] * scale);
}

/* to[c][r] = scale * from[r][c]. */
KERNEL void transpose(float *to, size_t to_stride, const float *from, size_t from_stride,
                      size_t rows, size_t columns, float scale)
{
    for (size_t r = 0; r < rows; r += LANES)
        for (size_t c = 0; c < columns; c += LANES)
            transpose_vectors(to + c * to_stride + r, to_stride, from + r * from_stride + c,
                              from_stride, rows - r, columns - c, scale);
}
#else
/* Transposes and scales a 4 × 4 block. */
INLINE void transpose_quads(float *to, size_t to_stride, const float *from, size_t from_stride,
                            float scale)
{
    Quad in[4];
    UNROLLED
    for (size_t i = 0; i < 4; i++)
        memcpy(&in[i], from + i * from_stride, sizeof(Quad));
    Quad low[2] = {{in[0][0], in[1][0], in[0][1], in[1][1]},
                   {in[2][0], in[3][0], in[2][1], in[3][1]}};
    Quad high[2] = {{in[0][2], in[1][2], in[0][3], in[1][3]},
                    {in[2][2], in[3][2], in[2][3], in[3][3]}};
    Quad out[4] = {{low[0][0], low[0][1], low[1][0], low[1][1]},
                   {low[0][2], low[0][3], low[1][2], low[1][3]},
                   {high[0][0], high[0][1], high[1][0], high[1][1]},
                   {high[0][2], high[0][3], high[1][2], high[1][3]}};
    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        out[i] *= scale;
        memcpy(to + i * to_stride, &out[i], sizeof(Quad));
    }
}

/* to[c][r] = scale * from[r][c]. */
KERNEL void transpose(float *to, size_t to_stride, const float *from, size_t from_stride,
                      size_t rows, size_t columns, float scale)
{
    for (size_t r = 0; r + 4 <= rows; r += 4)
        for (size_t c = 0; c + 4 <= columns; c += 4)
            transpose_quads(to + c * to_stride + r, to_stride, from + r * from_stride + c,
                            from_stride, scale);
    /* The ragged edges: the last columns of the rows done above, and then the last rows. */
    size_t block_rows = rows - rows % 4;
    for (size_t c = columns - columns % 4; c < columns; c++)
        for (size_t r = 0; r < block_rows; r++)
            to[c * to_stride + r] = scale * from[r * from_stride + c];
    for (size_t r = block_rows; r < rows; r++)
        for (size_t c = 0; c < columns; c++)
            to[c * to_stride + r] = scale * from[r * from_stride + c];
}
#endif

INLINE size_t vectors_for(size_t floats)
{
    return ceil_div(floats, LANES);
}

/* Products with packed weights, quantized to 8-bit integers, for AVX-512 VNNI. It multiplies four
 * times as many of those at once as floats.
 *
 * A Transformer's activations have a few outliers, beside which the other values would round to
 * zero. So both weights and inputs are first rotated by a randomised Hadamard transform, in blocks
 * of INT8_BLOCK columns, as in QuaRot (Ashkboos et al. 2024). That spreads each outlier over its
 * block, and leaves the products as they are. A whole row can then share one scale.
 *
 * Four integers fill one 32-bit word. Weights lie in panels of PANEL rows: the rows' scales, then
 * their first words, their second words, and so on. The instruction wants one factor unsigned, so
 * each weight is stored with 128 added. A row of inputs is its scale, the integer that takes those
 * 128s out of a sum again, and from INT8_HEADER on its words. */
#pragma once

#include "tensor/cpu/kernel_packed.h"

#include <immintrin.h>

enum {
    BLOCK_VECTORS = INT8_BLOCK / LANES,
    INT8_HEADER = LANES,
    MAX_INT8 = 127,
    WEIGHT_OFFSET = 128,
};

static size_t int8_weight_words(size_t columns)
{
    return 1 + columns / 4;
}

static size_t int8_input_words(size_t columns)
{
    return odd_cache_lines(INT8_HEADER + columns / 4);
}

/* Swaps each lane with the one that is 1, 2, 4 or 8 away. */
INLINE Vector exchange_lanes(Vector x, const uint32_t distance)
{
    switch (distance) {
    case 1:
        return _mm512_permute_ps(x, _MM_SHUFFLE(2, 3, 0, 1));
    case 2:
        return _mm512_permute_ps(x, _MM_SHUFFLE(1, 0, 3, 2));
    case 4:
        return _mm512_shuffle_f32x4(x, x, _MM_SHUFFLE(2, 3, 0, 1));
    default:
        return _mm512_shuffle_f32x4(x, x, _MM_SHUFFLE(1, 0, 3, 2));
    }
}

/* One stage of the fast Walsh-Hadamard transform, between lanes that are `distance` apart. */
INLINE Vector butterfly(Vector x, const uint32_t distance)
{
    const VectorU32 lanes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return x * (1 - WHERE((lanes & distance) != 0, splat(2))) + exchange_lanes(x, distance);
}

/* Rotates a block, and multiplies its norm by sqrt(INT8_BLOCK). The arbitrary signs keep a mean
 * that is not zero from becoming an outlier itself. */
INLINE void hadamard(const float *block, Vector *x)
{
    static const uint16_t negated[BLOCK_VECTORS] = {0x6a09, 0xe667, 0xbb67, 0xae85};
    UNROLLED
    for (size_t v = 0; v < BLOCK_VECTORS; v++) {
        Vector values = load(block + v * LANES);
        values = _mm512_mask_xor_ps(values, negated[v], values, splat(-0.0F));
        x[v] = butterfly(butterfly(butterfly(butterfly(values, 1), 2), 4), 8);
    }
    UNROLLED
    for (size_t distance = 1; distance < BLOCK_VECTORS; distance *= 2) {
        UNROLLED
        for (size_t v = 0; v < BLOCK_VECTORS; v++) {
            if (v & distance)
                continue;
            Vector sum = x[v] + x[v + distance];
            x[v + distance] = x[v] - x[v + distance];
            x[v] = sum;
        }
    }
}

/* Returns the largest magnitude in `rotated`. Comparing them as integers lets a NaN win. */
INLINE float rotate_row(const float *row, size_t columns, float *rotated)
{
    __m512i largest = _mm512_setzero_si512();
    for (size_t first = 0; first < columns; first += INT8_BLOCK) {
        Vector x[BLOCK_VECTORS];
        hadamard(row + first, x);
        UNROLLED
        for (size_t v = 0; v < BLOCK_VECTORS; v++) {
            store(rotated + first + v * LANES, x[v]);
            largest = _mm512_max_epu32(largest, (__m512i)_mm512_abs_ps(x[v]));
        }
    }
    return _mm_cvtss_f32((__m128)_mm_cvtsi32_si128((int)_mm512_reduce_max_epu32(largest)));
}

/* Rounds four vectors to one of bytes. They come out shuffled, alike for weights and inputs. */
INLINE __m512i round_to_bytes(const float *data, float factor)
{
    __m512i parts[4];
    UNROLLED
    for (size_t i = 0; i < 4; i++)
        parts[i] = _mm512_cvtps_epi32(load(data + i * LANES) * factor);
    return _mm512_packs_epi16(_mm512_packs_epi32(parts[0], parts[1]),
                              _mm512_packs_epi32(parts[2], parts[3]));
}

/* Fills in a row of inputs. `scratch` has `columns` floats. */
INLINE void int8_quantize_row(const float *row, size_t columns, float *to, float *scratch)
{
    float largest = rotate_row(row, columns, scratch);
    float factor = largest > MIN_NORM ? MAX_INT8 / largest : 0;
    __m512i offsets = _mm512_setzero_si512();
    for (size_t word = 0; word < columns / 4; word += LANES) {
        __m512i bytes = round_to_bytes(scratch + 4 * word, factor);
        store(to + INT8_HEADER + word, (Vector)bytes);
        offsets = _mm512_dpbusd_epi32(offsets, _mm512_set1_epi8((char)WEIGHT_OFFSET), bytes);
    }
    to[0] = largest / MAX_INT8;
    memcpy(to + 1, &(int32_t){-_mm512_reduce_add_epi32(offsets)}, sizeof(int32_t));
}

KERNEL void int8_quantize_inputs(const float *in, size_t rows, size_t columns, float *to,
                                 float *scratch)
{
    for (size_t r = 0; r < rows; r++)
        int8_quantize_row(in + r * columns, columns, to + r * int8_input_words(columns), scratch);
}

KERNEL void int8_quantize_weights(float *panels, size_t first, size_t rows, size_t columns,
                                  const float *data, float *scratch)
{
    float *quantized = scratch + columns;
    for (size_t r = first; r < first + rows; r++, data += columns) {
        float *lane = panels + r / PANEL * PANEL * int8_weight_words(columns) + r % PANEL;
        int8_quantize_row(data, columns, quantized, scratch);
        *lane = quantized[0] / INT8_BLOCK;
        for (size_t k = 0; k < columns / 4; k++) {
            uint32_t word = 0;
            memcpy(&word, quantized + INT8_HEADER + k, sizeof word);
            word ^= 0x01010101U * WEIGHT_OFFSET;
            memcpy(lane + (k + 1) * PANEL, &word, sizeof word);
        }
    }
}

/* GELU to within 6e-4, which is less than the rounding of its input. The normal distribution
 * function is a minimax polynomial that reaches 0 and 1 at -3.8 and 3.8. */
INLINE Vector rough_gelu(Vector x)
{
    Vector clamped = _mm512_range_ps(x, splat(3.8F), 2); /* the lesser magnitude, with x's sign */
    Vector s = clamped * clamped;
    Vector series =
        3.960943121e-1F +
        s * (-6.214018837e-2F +
             s * (7.682649343e-3F +
                  s * (-5.911662036e-4F + s * (2.502248253e-5F + s * -4.413830247e-7F))));
    return x * (0.5F + clamped * series);
}

INLINE __m512i broadcast_word(const float *word)
{
    int32_t bits = 0;
    memcpy(&bits, word, sizeof bits);
    return _mm512_set1_epi32(bits);
}

/* `rows` is a constant wherever this is inlined, so the sums stay in registers. */
INLINE size_t int8_tile(const PackedGemm *gemm, const PackedTile *tile, const size_t rows)
{
    const size_t stride = int8_input_words(gemm->depth);
    const float *left = tile->inputs + INT8_HEADER;
    const float *right = tile->panel + PANEL;
    const char *ahead = tile->prefetch;
    const size_t ahead_step = tile->prefetch_step;
    VectorI32 sums[TILE_ROWS][PANEL_VECTORS];
    UNROLLED
    for (size_t r = 0; r < rows; r++) {
        UNROLLED
        for (size_t v = 0; v < PANEL_VECTORS; v++)
            sums[r][v] = (VectorI32)broadcast_word(tile->inputs + r * stride + 1);
        UNROLLED
        for (size_t v = 0; v < PANEL_VECTORS; v++)
            __builtin_prefetch(tile->out + r * gemm->out_stride + v * LANES, 1);
    }
    for (const float *end = left + gemm->depth / 4; left < end; left++, right += PANEL) {
        __builtin_prefetch(ahead, 0, 2);
        ahead += ahead_step;
        UNROLLED
        for (size_t r = 0; r < rows; r++) {
            __m512i inputs = broadcast_word(left + r * stride);
            UNROLLED
            for (size_t v = 0; v < PANEL_VECTORS; v++)
                sums[r][v] = (VectorI32)_mm512_dpbusd_epi32(
                    (__m512i)sums[r][v], (__m512i)load(right + v * LANES), inputs);
        }
    }
    const float *bias = tile->bias;
    const size_t out_stride = gemm->out_stride;
    const uint64_t wanted = UINT64_MAX >> (PANEL - tile->columns);
    const bool add = gemm->add;
    const bool has_gelu = gemm->gelu;
    float *out = tile->out;
    UNROLLED
    for (size_t v = 0; v < PANEL_VECTORS; v++) {
        __mmask16 lanes = (__mmask16)(wanted >> v * LANES);
        Vector weight_scales = load(tile->panel + v * LANES);
        Vector biases =
            bias && lanes ? (Vector)_mm512_maskz_loadu_ps(lanes, bias + v * LANES) : (Vector){0};
        UNROLLED
        for (size_t r = 0; r < rows; r++) {
            float *at = out + r * out_stride + v * LANES;
            Vector data = __builtin_convertvector(sums[r][v], Vector) *
                              (weight_scales * tile->inputs[r * stride]) +
                          biases;
            if (has_gelu)
                data = rough_gelu(data);
            if (add)
                data += _mm512_maskz_loadu_ps(lanes, at);
            _mm512_mask_storeu_ps(at, lanes, data);
        }
    }
    return rows;
}

KERNEL __attribute__((noinline)) size_t next_int8_tile(const PackedGemm *gemm,
                                                       const PackedTile *tile, size_t rows)
{
    /* Seven or eight rows go faster as four and the rest than as six and the rest. */
    if (rows == TILE_ROWS || rows > 8)
        return int8_tile(gemm, tile, TILE_ROWS);
    if (rows >= 4)
        return int8_tile(gemm, tile, 4);
    if (rows == 3)
        return int8_tile(gemm, tile, 3);
    if (rows == 2)
        return int8_tile(gemm, tile, 2);
    return int8_tile(gemm, tile, 1);
}

KERNEL void int8_multiply(const PackedGemm *gemm)
{
    multiply_by_tiles(gemm, int8_weight_words(gemm->depth), int8_input_words(gemm->depth),
                      next_int8_tile);
}

static const PackedKernels int8_kernels = {int8_weight_words, int8_input_words,
                                           int8_quantize_weights, int8_quantize_inputs,
                                           int8_multiply};

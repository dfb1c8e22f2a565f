/* The CPU kernels that only language models use: RMSNorm, gated linear units and RoPE. Each works
 * on one row; device.h defines the operations. */
#pragma once

#include "tensor/cpu/kernel_simd.h"

INLINE float inverse_rms(const float *in, size_t width, float epsilon)
{
    Vector squares = {0};
    for (size_t c = 0; c < width; c += LANES)
        squares += load_partial(in + c, width - c) * load_partial(in + c, width - c);
    return 1 / sqrtf(sum_lanes(squares) / (float)width + epsilon);
}

KERNEL void rms_norm(const float *in, const float *weight, size_t width, float epsilon, float *out)
{
    float scale = inverse_rms(in, width, epsilon);
    for (size_t c = 0; c < width; c += LANES)
        store_partial(out + c, width - c,
                      load_partial(in + c, width - c) * scale *
                          load_partial(weight + c, width - c));
}

KERNEL void rms_norm_backward(const float *in, const float *weight, size_t width, float epsilon,
                              const float *d_out, float *d_in)
{
    float scale = inverse_rms(in, width, epsilon);
    Vector dot = {0};
    for (size_t c = 0; c < width; c += LANES)
        dot += load_partial(d_out + c, width - c) * load_partial(weight + c, width - c) *
               load_partial(in + c, width - c);
    float slope = sum_lanes(dot) * scale * scale / (float)width;
    for (size_t c = 0; c < width; c += LANES) {
        size_t left = width - c;
        Vector d_normed = load_partial(d_out + c, left) * load_partial(weight + c, left);
        store_partial(d_in + c, left,
                      load_partial(d_in + c, left) +
                          (d_normed - load_partial(in + c, left) * slope) * scale);
    }
}

/* Takes exp() only of numbers up to 0, so nothing overflows. */
INLINE Vector sigmoid(Vector x)
{
    Vector small = vector_exp(-vector_max(x, -x));
    return (WHERE(x >= 0, splat(1)) + WHERE(x < 0, small)) / (1 + small);
}

/* SiLU and the tanh form of GELU are both x times this factor. */
INLINE Vector gate_sigmoid(Vector x, bool gelu)
{
    return sigmoid(gelu ? GELU_TANH_SCALE * x * (1 + GELU_TANH_CUBIC * x * x) : x);
}

KERNEL void glu(const float *gate, const float *up, size_t width, bool gelu, float *out)
{
    for (size_t c = 0; c < width; c += LANES) {
        Vector x = load_partial(gate + c, width - c);
        store_partial(out + c, width - c,
                      x * gate_sigmoid(x, gelu) * load_partial(up + c, width - c));
    }
}

KERNEL void glu_backward(float *gate, float *up, size_t width, bool gelu, const float *d_out)
{
    for (size_t c = 0; c < width; c += LANES) {
        size_t left = width - c;
        Vector x = load_partial(gate + c, left);
        Vector factor = gate_sigmoid(x, gelu);
        Vector slope = gelu ? GELU_TANH_SCALE * (1 + 3 * GELU_TANH_CUBIC * x * x) : splat(1);
        Vector d_scaled = load_partial(d_out + c, left) * factor;
        store_partial(gate + c, left,
                      d_scaled * load_partial(up + c, left) * (1 + x * slope * (1 - factor)));
        store_partial(up + c, left, d_scaled * x);
    }
}

KERNEL void rope(float *row, size_t width, const float *cos_sin, size_t head_dim, float direction)
{
    const size_t half = head_dim / 2;
    for (float *head = row; head < row + width; head += head_dim) {
        for (size_t c = 0; c < half; c += LANES) {
            size_t left = half - c;
            Vector cosine = load_partial(cos_sin + c, left);
            Vector sine = load_partial(cos_sin + half + c, left) * direction;
            Vector first = load_partial(head + c, left);
            Vector second = load_partial(head + half + c, left);
            store_partial(head + c, left, first * cosine - second * sine);
            store_partial(head + half + c, left, second * cosine + first * sine);
        }
    }
}

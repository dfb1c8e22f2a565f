/* A language model's kernels for one row: RMSNorm, gates and rotary positions. */
#pragma once

#include "tensor/cpu/kernel_simd.h"

INLINE float rms_scale(const float *in, size_t width, float epsilon)
{
    Vector squares = {0};
    for (size_t c = 0; c < width; c += LANES)
        squares += load_some(in + c, width - c) * load_some(in + c, width - c);
    return 1 / sqrtf(total(squares) / (float)width + epsilon);
}

KERNEL void rms_norm(const float *in, const float *gain, size_t width, float epsilon, float *out)
{
    float scale = rms_scale(in, width, epsilon);
    for (size_t c = 0; c < width; c += LANES)
        store_some(out + c, width - c,
                   load_some(in + c, width - c) * scale * load_some(gain + c, width - c));
}

KERNEL void rms_norm_backward(const float *in, const float *gain, size_t width, float epsilon,
                              const float *of_out, float *of_in)
{
    float scale = rms_scale(in, width, epsilon);
    Vector along = {0};
    for (size_t c = 0; c < width; c += LANES)
        along += load_some(of_out + c, width - c) * load_some(gain + c, width - c) *
                 load_some(in + c, width - c);
    float slope = total(along) * scale * scale / (float)width;
    for (size_t c = 0; c < width; c += LANES) {
        size_t left = width - c;
        Vector own = load_some(of_out + c, left) * load_some(gain + c, left);
        store_some(of_in + c, left,
                   load_some(of_in + c, left) + (own - load_some(in + c, left) * slope) * scale);
    }
}

INLINE Vector sigmoid(Vector x)
{
    Vector small = exponential(-larger(x, -x));
    return (WHERE(x >= 0, splat(1)) + WHERE(x < 0, small)) / (1 + small);
}

INLINE Vector opening(Vector x, bool gelu)
{
    return sigmoid(gelu ? GELU_TANH_SCALE * x * (1 + GELU_TANH_CUBIC * x * x) : x);
}

KERNEL void gate(const float *gates, const float *in, size_t width, bool gelu, float *out)
{
    for (size_t c = 0; c < width; c += LANES) {
        Vector x = load_some(gates + c, width - c);
        store_some(out + c, width - c, x * opening(x, gelu) * load_some(in + c, width - c));
    }
}

KERNEL void gate_backward(float *gates, float *in, size_t width, bool gelu, const float *of_out)
{
    for (size_t c = 0; c < width; c += LANES) {
        size_t left = width - c;
        Vector x = load_some(gates + c, left);
        Vector open = opening(x, gelu);
        Vector slope = gelu ? GELU_TANH_SCALE * (1 + 3 * GELU_TANH_CUBIC * x * x) : splat(1);
        Vector passed = load_some(of_out + c, left) * open;
        store_some(gates + c, left,
                   passed * load_some(in + c, left) * (1 + x * slope * (1 - open)));
        store_some(in + c, left, passed * x);
    }
}

KERNEL void rotate(float *row, size_t width, const float *turns, size_t head_width, float direction)
{
    const size_t half = head_width / 2;
    for (float *head = row; head < row + width; head += head_width) {
        for (size_t c = 0; c < half; c += LANES) {
            size_t left = half - c;
            Vector cosine = load_some(turns + c, left);
            Vector sine = load_some(turns + half + c, left) * direction;
            Vector first = load_some(head + c, left);
            Vector second = load_some(head + half + c, left);
            store_some(head + c, left, first * cosine - second * sine);
            store_some(head + half + c, left, second * cosine + first * sine);
        }
    }
}

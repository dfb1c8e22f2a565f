/* The exact GELU on the CPU: x times the normal distribution function of x. */
#pragma once

#include "tensor/cpu/kernel_simd.h"

/* erfc(size / sqrt(2)) divided by exp(-size^2 / 2), by Abramowitz and Stegun's formula 7.1.26,
 * which is right to 2e-7. `size` is not negative. */
INLINE Vector erfc_series(Vector size)
{
    Vector t = 1 / (1 + 0.3275911F * 0.70710678F * size);
    return t * (0.254829592F +
                t * (-0.284496736F + t * (1.421413741F + t * (-1.453152027F + t * 1.061405429F))));
}

INLINE Vector gelu(Vector x)
{
    Vector size = vector_max(x, -x);
    return vector_max(x, (Vector){0}) - 0.5F * size * erfc_series(size) * vector_exp(-0.5F * x * x);
}

KERNEL void gelu_row(const float *in, size_t width, float *out)
{
    for (size_t c = 0; c < width; c += LANES)
        store_partial(out + c, width - c, gelu(load_partial(in + c, width - c)));
}

KERNEL void gelu_row_backward(const float *in, size_t width, float *gradient)
{
    for (size_t c = 0; c < width; c += LANES) {
        Vector x = load_partial(in + c, width - c);
        Vector gaussian = vector_exp(-0.5F * x * x);
        Vector tail = 0.5F * erfc_series(vector_max(x, -x)) * gaussian;
        Vector slope = WHERE(x >= 0, 1 - tail) + WHERE(x < 0, tail) + 0.39894228F * x * gaussian;
        store_partial(gradient + c, width - c, slope * load_partial(gradient + c, width - c));
    }
}

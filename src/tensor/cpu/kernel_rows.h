/* Kernels that go along rows: norms, softmax, sums and the optimiser. */
#pragma once

#include "tensor/cpu/kernel_simd.h"

KERNEL void sum_gradient(float *gradient, const float *rectified, float scale, size_t rows,
                         size_t columns, float *sums)
{
    for (size_t r = 0; r < rows; r++) {
        for (size_t c = 0; c < columns; c += LANES) {
            size_t at = r * columns + c;
            size_t left = columns - c;
            Vector cells = load_some(gradient + at, left);
            if (rectified) {
                cells = WHERE(load_some(rectified + at, left) > 0, cells * scale);
                store_some(gradient + at, left, cells);
            }
            store_some(sums + c, left, load_some(sums + c, left) + cells);
        }
    }
}

KERNEL void add_norm(const LayerNormRows *norm, const float *in, const float *bias, float epsilon,
                     float *out)
{
    const size_t width = norm->width;
    const DropoutMask mask = norm->mask;
    for (size_t r = 0; r < norm->rows; r++) {
        float *normal = norm->normalised + r * width;
        Vector sum = {0};
        for (size_t c = 0; c < width; c += LANES) {
            Vector cells = load_some(in + r * width + c, width - c) +
                           masked(load_some(normal + c, width - c), mask, r * width + c);
            store_some(normal + c, width - c, cells);
            sum += cells;
        }
        float mean = total(sum) / (float)width;
        Vector squares = {0};
        for (size_t c = 0; c < width; c += LANES) {
            Vector apart = first_lanes(load_some(normal + c, width - c) - mean, width - c);
            squares += apart * apart;
        }
        float scale = norm->rstd[r] = 1 / sqrtf(total(squares) / (float)width + epsilon);
        for (size_t c = 0; c < width; c += LANES) {
            Vector cells = (load_some(normal + c, width - c) - mean) * scale;
            store_some(normal + c, width - c, cells);
            store_some(out + r * width + c, width - c,
                       cells * load_some(norm->weight + c, width - c) +
                           load_some(bias + c, width - c));
        }
    }
}

KERNEL void add_norm_backward(const LayerNormRows *norm, float *of_out, float *of_branch,
                              float *of_gain, float *of_bias)
{
    const size_t width = norm->width;
    const DropoutMask mask = norm->mask;
    for (size_t r = 0; r < norm->rows; r++) {
        const float *normal = norm->normalised + r * width;
        float *gradient = of_out + r * width;
        Vector sum = {0};
        Vector along = {0};
        for (size_t c = 0; c < width; c += LANES) {
            size_t left = width - c;
            Vector cells = load_some(gradient + c, left);
            store_some(of_bias + c, left, load_some(of_bias + c, left) + cells);
            store_some(of_gain + c, left,
                       load_some(of_gain + c, left) + cells * load_some(normal + c, left));
            cells *= load_some(norm->weight + c, left);
            sum += cells;
            along += cells * load_some(normal + c, left);
        }
        float mean = total(sum) / (float)width;
        float slope = total(along) / (float)width;
        float scale = norm->rstd[r];
        for (size_t c = 0; c < width; c += LANES) {
            size_t left = width - c;
            Vector cells = (load_some(gradient + c, left) * load_some(norm->weight + c, left) -
                            mean - load_some(normal + c, left) * slope) *
                           scale;
            store_some(gradient + c, left, cells);
            store_some(of_branch + r * width + c, left, masked(cells, mask, r * width + c));
        }
    }
}

KERNEL void add_scaled(float *to, bool keep, const float *from, float scale, size_t count)
{
    for (size_t i = 0; i < count; i += LANES)
        store_some(to + i, count - i,
                   (keep ? load_some(to + i, count - i) : (Vector){0}) +
                       scale * load_some(from + i, count - i));
}

KERNEL float softmax(float *row, size_t count, float scale, float shift, float *sum)
{
    Vector tops = splat(row[0]);
    Vector plain = {0};
    for (size_t i = 0; i < count; i += LANES) {
        Vector cells = load_some(row + i, count - i);
        plain += cells;
        tops = larger(tops, first_lanes(cells - row[0], count - i) + row[0]);
    }
    float top = largest(tops);
    Vector powers = {0};
    for (size_t i = 0; i < count; i += LANES) {
        Vector cells = first_lanes(
            exponential(first_lanes(load_some(row + i, count - i) - top, count - i)), count - i);
        store_some(row + i, count - i, cells);
        powers += cells;
    }
    float share = scale / total(powers);
    for (size_t i = 0; i < count; i += LANES)
        store_some(row + i, count - i, load_some(row + i, count - i) * share - shift);
    *sum = total(plain);
    return top + logf(total(powers));
}

/* The moments of a weight that is seldom used fade towards the slow numbers next to zero. */
INLINE Vector unless_faded(Vector moment)
{
    return WHERE(larger(moment, -moment) > 1e-30F, moment);
}

KERNEL void adamw(const AdamW *step, float *values, float *gradients, float *means,
                  float *variances, size_t count)
{
    const AdamW own = *step;
    const float pace = (float)(own.learning_rate / (1 - pow(own.beta1, (double)own.step)));
    const float correction = (float)(1 / sqrt(1 - pow(own.beta2, (double)own.step)));
    for (size_t i = 0; i < count; i += LANES) {
        size_t left = count - i;
        Vector gradient = load_some(gradients + i, left);
        Vector mean =
            unless_faded(own.beta1 * load_some(means + i, left) + (1 - own.beta1) * gradient);
        Vector variance = unless_faded(own.beta2 * load_some(variances + i, left) +
                                       (1 - own.beta2) * gradient * gradient);
        store_some(values + i, left,
                   load_some(values + i, left) * (1 - own.learning_rate * own.weight_decay) -
                       pace * mean / (root(variance) * correction + own.epsilon));
        store_some(means + i, left, mean);
        store_some(variances + i, left, variance);
        store_some(gradients + i, left, (Vector){0});
    }
}

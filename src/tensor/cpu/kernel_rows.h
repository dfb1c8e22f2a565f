/* The CPU kernels that work along rows: layer norm, softmax, sums and AdamW. kernels.h describes
 * their arguments. */
#pragma once

#include "tensor/cpu/kernel_simd.h"

KERNEL void bias_relu_backward(float *d_out, const float *relu_out, float scale, size_t rows,
                               size_t columns, float *d_bias)
{
    for (size_t r = 0; r < rows; r++) {
        for (size_t c = 0; c < columns; c += LANES) {
            size_t at = r * columns + c;
            size_t left = columns - c;
            Vector x = load_partial(d_out + at, left);
            if (relu_out) {
                x = WHERE(load_partial(relu_out + at, left) > 0, x * scale);
                store_partial(d_out + at, left, x);
            }
            store_partial(d_bias + c, left, load_partial(d_bias + c, left) + x);
        }
    }
}

KERNEL void layer_norm(const LayerNormRows *norm, const float *in, const float *bias, float epsilon,
                       float *out)
{
    const size_t width = norm->width;
    const DropoutMask mask = norm->mask;
    for (size_t r = 0; r < norm->rows; r++) {
        float *normalised = norm->normalised + r * width;
        Vector sum = {0};
        for (size_t c = 0; c < width; c += LANES) {
            Vector x = load_partial(in + r * width + c, width - c) +
                       apply_dropout(load_partial(normalised + c, width - c), mask, r * width + c);
            store_partial(normalised + c, width - c, x);
            sum += x;
        }
        float mean = sum_lanes(sum) / (float)width;
        Vector squares = {0};
        for (size_t c = 0; c < width; c += LANES) {
            Vector centred = first_lanes(load_partial(normalised + c, width - c) - mean, width - c);
            squares += centred * centred;
        }
        float scale = norm->rstd[r] = 1 / sqrtf(sum_lanes(squares) / (float)width + epsilon);
        for (size_t c = 0; c < width; c += LANES) {
            Vector x = (load_partial(normalised + c, width - c) - mean) * scale;
            store_partial(normalised + c, width - c, x);
            store_partial(out + r * width + c, width - c,
                          x * load_partial(norm->weight + c, width - c) +
                              load_partial(bias + c, width - c));
        }
    }
}

KERNEL void layer_norm_backward(const LayerNormRows *norm, float *d_out, float *d_branch,
                                float *d_weight, float *d_bias)
{
    const size_t width = norm->width;
    const DropoutMask mask = norm->mask;
    for (size_t r = 0; r < norm->rows; r++) {
        const float *normalised = norm->normalised + r * width;
        float *gradient = d_out + r * width;
        Vector sum = {0};
        Vector dot = {0};
        for (size_t c = 0; c < width; c += LANES) {
            size_t left = width - c;
            Vector x = load_partial(gradient + c, left);
            store_partial(d_bias + c, left, load_partial(d_bias + c, left) + x);
            store_partial(d_weight + c, left,
                          load_partial(d_weight + c, left) +
                              x * load_partial(normalised + c, left));
            x *= load_partial(norm->weight + c, left);
            sum += x;
            dot += x * load_partial(normalised + c, left);
        }
        float mean = sum_lanes(sum) / (float)width;
        float slope = sum_lanes(dot) / (float)width;
        float scale = norm->rstd[r];
        for (size_t c = 0; c < width; c += LANES) {
            size_t left = width - c;
            Vector x = (load_partial(gradient + c, left) * load_partial(norm->weight + c, left) -
                        mean - load_partial(normalised + c, left) * slope) *
                       scale;
            store_partial(gradient + c, left, x);
            store_partial(d_branch + r * width + c, left, apply_dropout(x, mask, r * width + c));
        }
    }
}

KERNEL void add_scaled(float *to, bool add, const float *from, float scale, size_t count)
{
    for (size_t i = 0; i < count; i += LANES)
        store_partial(to + i, count - i,
                      (add ? load_partial(to + i, count - i) : (Vector){0}) +
                          scale * load_partial(from + i, count - i));
}

KERNEL float softmax(float *row, size_t count, float scale, float shift, float *logit_sum)
{
    Vector tops = splat(row[0]);
    Vector logits = {0};
    for (size_t i = 0; i < count; i += LANES) {
        Vector x = load_partial(row + i, count - i);
        logits += x;
        tops = vector_max(tops, first_lanes(x - row[0], count - i) + row[0]);
    }
    float top = max_lane(tops);
    Vector exp_sums = {0};
    for (size_t i = 0; i < count; i += LANES) {
        Vector x = first_lanes(
            vector_exp(first_lanes(load_partial(row + i, count - i) - top, count - i)), count - i);
        store_partial(row + i, count - i, x);
        exp_sums += x;
    }
    float factor = scale / sum_lanes(exp_sums);
    for (size_t i = 0; i < count; i += LANES)
        store_partial(row + i, count - i, load_partial(row + i, count - i) * factor - shift);
    *logit_sum = sum_lanes(logits);
    return top + logf(sum_lanes(exp_sums));
}

/* The moments of a rarely used weight decay towards denormal numbers, which are slow. */
INLINE Vector flush_to_zero(Vector moment)
{
    return WHERE(vector_max(moment, -moment) > 1e-30F, moment);
}

KERNEL void adamw(const AdamW *step, float *values, float *gradients, float *first_moments,
                  float *second_moments, size_t count)
{
    const AdamW op = *step;
    const float step_size = (float)(op.learning_rate / (1 - pow(op.beta1, (double)op.step)));
    const float correction = (float)(1 / sqrt(1 - pow(op.beta2, (double)op.step)));
    for (size_t i = 0; i < count; i += LANES) {
        size_t left = count - i;
        Vector gradient = load_partial(gradients + i, left);
        Vector mean = flush_to_zero(op.beta1 * load_partial(first_moments + i, left) +
                                    (1 - op.beta1) * gradient);
        Vector variance = flush_to_zero(op.beta2 * load_partial(second_moments + i, left) +
                                        (1 - op.beta2) * gradient * gradient);
        store_partial(values + i, left,
                      load_partial(values + i, left) * (1 - op.learning_rate * op.weight_decay) -
                          step_size * mean / (vector_sqrt(variance) * correction + op.epsilon));
        store_partial(first_moments + i, left, mean);
        store_partial(second_moments + i, left, variance);
        store_partial(gradients + i, left, (Vector){0});
    }
}

/* CUDA kernels that normalise each row: layer norm, RMSNorm, and softmax with cross-entropy. */
#pragma once

#include "tensor/cuda/kernel_reduce.h"

KERNEL void layer_norm_kernel(LayerNormArgs op)
{
    if (warp_row() >= op.rows)
        return;
    size_t first = warp_row() * op.width;
    float *normalised = op.normalised + first;
    float sum = 0;
    for (uint32_t c = LANE; c < op.width; c += WARP) {
        normalised[c] = op.in[first + c] + normalised[c] * dropout_factor(op.mask, first + c);
        sum += normalised[c];
    }
    float mean = warp_sum(sum) / (float)op.width;
    float squares = 0;
    for (uint32_t c = LANE; c < op.width; c += WARP)
        squares += (normalised[c] - mean) * (normalised[c] - mean);
    float scale = 1 / sqrtf(warp_sum(squares) / (float)op.width + op.epsilon);
    if (LANE == 0)
        op.rstd[warp_row()] = scale;
    for (uint32_t c = LANE; c < op.width; c += WARP) {
        normalised[c] = (normalised[c] - mean) * scale;
        op.out[first + c] = normalised[c] * op.weight[c] + op.bias[c];
    }
}

enum { NORM_LANES = BLOCK / NORM_BLOCK_ROWS }; /* that share a row in the backward pass */

/* The block's partial sums of the gradients of the weight and the bias. */
INLINE void sum_norm_columns(const LayerNormBackwardArgs *op, size_t top)
{
    const uint32_t width = op->norm.width;
    float *partial = op->partials + (size_t)blockIdx.x * 2 * width;
    for (uint32_t c = threadIdx.x; c < width; c += BLOCK) {
        float d_weight = 0;
        float d_bias = 0;
        UNROLLED
        for (uint32_t i = 0; i < NORM_BLOCK_ROWS; i++) {
            size_t at = MIN(top + i, op->norm.rows - 1) * width + c;
            float gradient = top + i < op->norm.rows ? op->d_out[at] : 0;
            d_weight += gradient * op->norm.normalised[at];
            d_bias += gradient;
        }
        partial[c] = d_weight;
        partial[width + c] = d_bias;
    }
}

/* A lane's elements of the normalised row, and their gradients. */
typedef struct {
    float values[ROW_LOADS], gradients[ROW_LOADS];
} NormColumns;

INLINE NormColumns load_norm_columns(const LayerNormBackwardArgs *op, size_t row_start,
                                     uint32_t first, uint32_t width)
{
    NormColumns columns;
    float weights[ROW_LOADS];
    load_row(columns.values, op->norm.normalised + row_start, first, NORM_LANES, width);
    load_row(columns.gradients, op->d_out + row_start, first, NORM_LANES, width);
    load_row(weights, op->norm.weight, first, NORM_LANES, width);
    UNROLLED
    for (uint32_t n = 0; n < ROW_LOADS; n++)
        columns.gradients[n] *= weights[n];
    return columns;
}

KERNEL void layer_norm_backward_kernel(LayerNormBackwardArgs op)
{
    size_t top = (size_t)blockIdx.x * NORM_BLOCK_ROWS;
    size_t row = top + threadIdx.x / NORM_LANES;
    /* Lanes beyond the last row get an empty one, since they must join in their warp's sums. */
    uint32_t width = row < op.norm.rows ? op.norm.width : 0;
    float rstd = width > 0 ? op.norm.rstd[row] : 0;
    float sum = 0;
    float dot = 0;
    for (uint32_t first = LANE % NORM_LANES; first < width; first += ROW_LOADS * NORM_LANES) {
        NormColumns columns = load_norm_columns(&op, row * width, first, width);
        UNROLLED
        for (uint32_t n = 0; n < ROW_LOADS; n++) {
            sum += columns.gradients[n];
            dot += columns.gradients[n] * columns.values[n];
        }
    }
    float mean = lanes_combine(sum, NORM_LANES, false) / (float)op.norm.width;
    float slope = lanes_combine(dot, NORM_LANES, false) / (float)op.norm.width;
    sum_norm_columns(&op, top);
    __syncthreads();
    for (uint32_t first = LANE % NORM_LANES; first < width; first += ROW_LOADS * NORM_LANES) {
        NormColumns columns = load_norm_columns(&op, row * width, first, width);
        UNROLLED
        for (uint32_t n = 0; n < ROW_LOADS; n++) {
            size_t at = row * width + first + (size_t)n * NORM_LANES;
            float gradient = (columns.gradients[n] - mean - columns.values[n] * slope) * rstd;
            if (first + n * NORM_LANES < width) {
                op.d_out[at] = gradient;
                op.d_branch[at] = gradient * dropout_factor(op.norm.mask, at);
            }
        }
    }
}

KERNEL void rms_norm_kernel(RmsNormArgs op)
{
    size_t first = (size_t)blockIdx.x * op.width;
    const float *in = op.in + first;
    float *out = op.out + first;
    float squares = 0;
    float dot = 0;
    for (uint32_t c = threadIdx.x; c < op.width; c += BLOCK) {
        squares += in[c] * in[c];
        dot += op.d_out ? op.d_out[first + c] * op.weight[c] * in[c] : 0;
    }
    float scale = 1 / sqrtf(block_sum(squares) / (float)op.width + op.epsilon);
    float slope = op.d_out ? block_sum(dot) * scale * scale / (float)op.width : 0;
    for (uint32_t c = threadIdx.x; c < op.width; c += BLOCK)
        out[c] = op.d_out ? out[c] + (op.d_out[first + c] * op.weight[c] - in[c] * slope) * scale
                          : in[c] * scale * op.weight[c];
}

KERNEL void cross_entropy_kernel(CrossEntropyArgs op)
{
    float *row = op.logits + (size_t)blockIdx.x * op.classes;
    uint32_t label = op.labels ? op.labels[blockIdx.x] : UINT32_MAX;
    float uniform = op.smoothing / (float)op.classes;
    float top = MINUS_INFINITY;
    float expected = 0; /* the logits, weighted by the smoothed label */
    for (uint32_t c = threadIdx.x; c < op.classes; c += BLOCK) {
        top = fmaxf(top, row[c]);
        expected +=
            (uniform > 0 ? uniform * row[c] : 0) + (c == label ? (1 - op.smoothing) * row[c] : 0);
    }
    top = block_max(top);
    expected = block_sum(expected);
    float exp_sum = 0;
    for (uint32_t c = threadIdx.x; c < op.classes; c += BLOCK)
        exp_sum += expf(row[c] - top);
    exp_sum = block_sum(exp_sum);
    float weight = op.weight * (op.row_weights ? op.row_weights[blockIdx.x] : 1);
    for (uint32_t c = threadIdx.x; c < op.classes; c += BLOCK)
        row[c] =
            weight * (expf(row[c] - top) / exp_sum - uniform - (c == label ? 1 - op.smoothing : 0));
    if (op.labels && threadIdx.x == 0)
        op.losses[blockIdx.x] = weight * (top - expected + logf(exp_sum));
}

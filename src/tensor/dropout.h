/* Dropout in the form that the kernels take. The mask is a counter-based hash, so every back end
 * drops the same elements, and a backward pass can recompute which. */
#pragma once

#include "tensor/device.h"

/* Element i is kept if hash(i + seed) >= threshold, where hash(x) is
 *
 *     x = (x ^ x >> 16) * DROPOUT_HASH_1;  x = (x ^ x >> 15) * DROPOUT_HASH_2;
 */
typedef struct {
    uint32_t seed, threshold;
    float scale; /* multiplies the elements that are kept */
} DropoutMask;

#define DROPOUT_HASH_1 0x7feb352dU
#define DROPOUT_HASH_2 0x846ca68bU

static inline DropoutMask dropout_mask(Dropout dropout)
{
    DropoutMask mask = {dropout.seed, (uint32_t)(dropout.rate * 0x1p32), 1 / (1 - dropout.rate)};
    return mask;
}

/* The mask for the attention weights, which keeps them all unless `use_dropout` is set. */
static inline DropoutMask attention_mask(const Attention *op)
{
    Dropout none = {0, 0};
    return dropout_mask(op->use_dropout ? op->dropout : none);
}

/* Dropout as the kernels take it. Every back end drops the same cells. */
#pragma once

#include "tensor/device.h"

/* Cell i is kept if hash(i + seed) is at least `threshold`. The hash is two rounds: each takes the
 * exclusive or with a shift to the right, by 16 and then by 15, and multiplies by a constant. */
typedef struct {
    uint32_t seed, threshold;
    float scale; /* of what is kept; 1 where nothing is dropped */
} DropoutMask;

#define DROPOUT_HASH_1 0x7feb352dU
#define DROPOUT_HASH_2 0x846ca68bU

static inline DropoutMask dropout_mask(Dropout dropout)
{
    DropoutMask mask = {dropout.seed, (uint32_t)(dropout.rate * 0x1p32), 1 / (1 - dropout.rate)};
    return mask;
}

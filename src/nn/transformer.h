/* A trainable stack of Transformer encoder layers (layers.h) over packed sequences, with a ReLU
 * feed-forward network four times as wide, and initialised as PyTorch does.
 *
 * Create it before weights_allocate(). It keeps every layer's activations, so a backward pass must
 * follow its own forward pass. */
#pragma once

#include "nn/layers.h"

typedef struct Transformer Transformer;

typedef struct {
    size_t layers, width, heads; /* `heads` divides `width` */
} TransformerConfig;

/* Declares the parameters in `weights`, and allocates activations in its arena: for `max_tokens` at
 * once, in sequences of up to `max_length`. */
Transformer *transformer_new(Weights *weights, TransformerConfig config, size_t max_tokens,
                             size_t max_length);
void transformer_free(Transformer *transformer);

/* `starts` has the first row of each of `count` sequences, and then the total. `batch` is NULL
 * outside training. The result is valid until the next call. */
Tensor transformer_forward(Transformer *transformer, Tensor in, const uint32_t *starts,
                           size_t count, const TrainBatch *batch);
/* Turns `gradient` from that of the output into that of the input. */
void transformer_backward(Transformer *transformer, Tensor gradient);

/* The floating-point operations of a forward pass over one sequence. */
double transformer_flops(TransformerConfig config, size_t length);

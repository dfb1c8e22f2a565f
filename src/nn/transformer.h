/* A stack of Transformer encoder layers over packed sequences: attention, add and norm, a
 * feed-forward network four times as wide, add and norm. It is PyTorch's default layer. */
#pragma once

#include "nn/trainer.h"

typedef struct Transformer Transformer;

typedef struct {
    size_t layers, width, heads;
} TransformerConfig;

/* Declares its parameters. `rows` is the most tokens that it will be given at once. */
Transformer *transformer_new(Weights *weights, TransformerConfig shape, size_t rows);
void transformer_free(Transformer *transformer);

/* Returns a tensor of its own. `lesson` is NULL outside training, for no dropout. */
Tensor transformer_forward(Transformer *transformer, Tensor in, Tensor starts, size_t longest,
                           const TrainBatch *lesson);
/* After that, turns the gradient of its output into that of its input. */
void transformer_backward(Transformer *transformer, Tensor gradient);

/* The floating-point operations of going forward over one sequence. */
double transformer_flops(TransformerConfig shape, size_t length);

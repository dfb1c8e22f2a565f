/* A network's parameters: one block of values, and one of gradients in the same layout.
 * The order of calls is: new; declare each parameter; allocate; then start or write. */
#pragma once

#include "tensor/arena.h"
#include "util/random.h"

/* How a parameter starts: `mean`, plus a uniform draw up to `reach` either way or else a normal one
 * of deviation `deviation`. */
typedef struct {
    float mean, bound, stddev;
} Initializer;

typedef struct {
    Parameter *parameter;
    Tensor view; /* in a block */
    Initializer initializer;
} ParameterSlot;

typedef struct {
    TensorArena *arena; /* borrowed; holds the blocks */
    GArray *slots;      /* of ParameterSlot */
    size_t count;       /* of all the values */
    Parameter all;      /* one row */
} Weights;

Weights *weights_new(TensorArena *tensors);
void weights_free(Weights *weights);

/* `parameter` is filled in by weights_allocate(), so it must not move before that. */
void weights_declare(Weights *weights, Parameter *parameter, size_t rows, size_t columns,
                     Initializer start);
/* A layer's weights and bias, started as PyTorch starts them. */
void weights_declare_linear(Weights *weights, Linear *layer, size_t in, size_t out);
void weights_allocate(Weights *weights);

void weights_init(Weights *weights, Random *random);
/* All the values, in order of declaration. Saved models and checkpoints hold them so: to change a
 * network's order is to change their layout (see serialize.h). */
GBytes *weights_read(const Weights *weights);
/* False if the size is wrong. */
bool weights_write(Weights *weights, GBytes *values);

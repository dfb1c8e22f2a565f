/* A network's parameters: one block of values, and one of gradients in the same layout.
 * The order of calls is: new; declare each parameter; allocate; then start or write. */
#pragma once

#include "base/random.h"
#include "compute/tensors.h"

/* How a parameter starts: `mean`, plus a uniform draw up to `reach` either way or else a normal one
 * of deviation `deviation`. */
typedef struct {
    float mean, reach, deviation;
} Start;

typedef struct {
    Parameter *parameter;
    Tensor place; /* in a block */
    Start start;
} Declared;

typedef struct {
    Tensors *tensors; /* borrowed; holds the blocks */
    GArray *declared; /* of Declared */
    size_t count;     /* of all the values */
    Parameter all;    /* one row */
} Weights;

Weights *weights_new(Tensors *tensors);
void weights_free(Weights *weights);

/* `parameter` is filled in by weights_allocate(), so it must not move before that. */
void weights_declare(Weights *weights, Parameter *parameter, size_t rows, size_t columns,
                     Start start);
/* A layer's weights and bias, started as PyTorch starts them. */
void weights_declare_linear(Weights *weights, Linear *layer, size_t in, size_t out);
void weights_allocate(Weights *weights);

void weights_start(Weights *weights, Random *random);
/* All the values, in order of declaration. Saved models and checkpoints hold them so: to change a
 * network's order is to change their layout (see packing.h). */
GBytes *weights_read(const Weights *weights);
/* False if the size is wrong. */
bool weights_write(Weights *weights, GBytes *values);

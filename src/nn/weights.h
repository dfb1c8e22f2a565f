/* A network's trainable parameters: one block of values, and one block of gradients in the same
 * layout, so that one AdamW operation updates them all.
 *
 * The order of calls is weights_new(), weights_declare() for each parameter, weights_allocate(),
 * arena_check(), and then weights_init() or weights_write(). */
#pragma once

#include "tensor/arena.h"
#include "util/random.h"

/* A parameter's initial values: normal around `mean` if `stddev` is not 0, and otherwise uniform
 * within `bound` of `mean`. */
typedef struct {
    float mean, bound, stddev;
} Initializer;

typedef struct {
    Parameter *parameter;
    Tensor view; /* the parameter's offset and shape within either block */
    Initializer initializer;
} ParameterSlot;

typedef struct {
    TensorArena *arena; /* borrowed; holds the two blocks */
    GArray *slots;      /* of ParameterSlot */
    size_t count;       /* the number of values in all the parameters */
    Parameter all;      /* both blocks, as one row each */
} Weights;

Weights *weights_new(TensorArena *arena);
void weights_free(Weights *weights);

/* `parameter` is filled in by weights_allocate(), so it must not move before that. */
void weights_declare(Weights *weights, Parameter *parameter, size_t rows, size_t columns,
                     Initializer initializer);
/* Declares a dense layer's weight and bias, initialised as PyTorch's nn.Linear does. */
void weights_declare_linear(Weights *weights, Linear *layer, size_t in, size_t out);
/* Declares a LoRA module for a layer of that size, initialised as PEFT does: B is zero. */
void weights_declare_lora(Weights *weights, Lora *module, size_t in, size_t out, size_t rank,
                          double alpha);
void weights_allocate(Weights *weights);
/* Makes the parameters use other blocks of the same layout, such as those of another copy of the
 * network. */
void weights_bind(Weights *weights, Parameter blocks);

/* Draws every parameter's initial values. */
void weights_init(Weights *weights, Random *random);
/* A copy of all the values, as floats in order of declaration; the caller unrefs it. Saved models
 * and checkpoints hold this layout, so reordering a network's declarations changes their format
 * (see util/serialize.h). */
GBytes *weights_read(const Weights *weights);
/* The reverse of weights_read(). Returns false if `values` has the wrong size. */
bool weights_write(Weights *weights, GBytes *values);

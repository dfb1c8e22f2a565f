/* One stack of a LanguageNet's layers, forward and backward over packed tokens, for pass.c. */
#pragma once

#include "nets/pass.h"

/* An attention's tensors. The keys and values have a row for each of the cache, if there is one. */
typedef struct {
    Tensor in; /* the states before it */
    Tensor queries, keys, values, attended;
} Attended;

/* What a layer makes. For writing, all layers use the same tensors but for the cache. */
typedef struct {
    Attended own, cross;
    Tensor middle; /* the states before the feed-forward */
    Tensor gates, lifted;
    Tensor narrow[PROJECTIONS];
} Made;

typedef struct Stack Stack;
struct Stack {
    const LanguageNet *net;
    const Adapter *adapter;
    Device *device;
    Side side;
    PassRoom room;
    const Stack *source;          /* the encoder that this decoder attends to, or NULL */
    Made *made;                   /* one more than the layers, whose `own.in` is the last states */
    Tensor normed, hidden, fresh; /* `fresh` holds keys or values on their way to their rows */
    Tensor of_states, of_normed, of_attended, of_hidden;
    Tensor turns, places, strands, cross_strands;
    Tensor lodgings; /* an encoder's: the row of the decoder's cross keys for each token */
    size_t count, strand_count;
    /* On the host. */
    float *states, *angles;
    uint32_t *place_list, *lodging_list;
    Strand *strand_list, *cross_list;
};

/* Its tensors go into `tensors`, for the caller to check. */
void stack_init(Stack *stack, const LanguageNet *net, const Adapter *adapter, Side side,
                PassRoom room, const Stack *source, Tensors *tensors);
void stack_clear(Stack *stack);

/* As pass_add(). `prompt` is where an encoder's tokens have their cross keys. */
size_t stack_add(Stack *stack, const uint32_t *ids, size_t count, const Run *known, Run prompt);

/* An encoder's leaves its last states, normalised, in `normed`. */
void stack_forward(const Stack *stack);
Tensor stack_last_states(const Stack *stack);

/* From `of_states`, for a decoder; it adds to its source's `of_normed`, from which that one starts.
 */
void stack_backward(const Stack *stack);

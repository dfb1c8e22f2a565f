/* One stack of a LlmWeights's layers, forward and backward over packed tokens, for llm_runner.c. */
#pragma once

#include "nn/llm_runner.h"

/* An attention's tensors. The keys and values have a row for each of the cache, if there is one. */
typedef struct {
    Tensor in; /* the states before it */
    Tensor queries, keys, values, attended;
} AttentionBuffers;

/* What a layer makes. For writing, all layers use the same tensors but for the cache. */
typedef struct {
    AttentionBuffers own, cross;
    Tensor middle; /* the states before the feed-forward */
    Tensor gates, lifted;
    Tensor narrow[PROJECTION_COUNT];
} LayerActivations;

typedef struct LlmStack LlmStack;
struct LlmStack {
    const LlmWeights *net;
    const LoraAdapter *adapter;
    Device *device;
    StackKind side;
    RunnerLimits room;
    const LlmStack *source;       /* the encoder that this decoder attends to, or NULL */
    LayerActivations *made;       /* one more than the layers, whose `own.in` is the last states */
    Tensor normed, hidden, fresh; /* `fresh` holds keys or values on their way to their rows */
    Tensor of_states, of_normed, of_attended, of_hidden;
    Tensor turns, places, strands, cross_strands;
    Tensor lodgings; /* an encoder's: the row of the decoder's cross keys for each token */
    size_t count, strand_count;
    /* On the host. */
    float *states, *angles;
    uint32_t *place_list, *lodging_list;
    AttentionSequence *strand_list, *cross_list;
};

/* Its tensors go into `tensors`, for the caller to check. */
void stack_init(LlmStack *stack, const LlmWeights *net, const LoraAdapter *adapter, StackKind side,
                RunnerLimits room, const LlmStack *source, TensorArena *tensors);
void stack_clear(LlmStack *stack);

/* As runner_add_tokens(). `prompt` is where an encoder's tokens have their cross keys. */
size_t stack_add(LlmStack *stack, const uint32_t *ids, size_t count, const RowRange *known,
                 RowRange prompt);

/* An encoder's leaves its last states, normalised, in `normed`. */
void stack_forward(const LlmStack *stack);
Tensor stack_last_states(const LlmStack *stack);

/* From `of_states`, for a decoder; it adds to its source's `of_normed`, from which that one starts.
 */
void stack_backward(const LlmStack *stack);

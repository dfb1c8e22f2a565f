/* One stack of a language model's pre-norm layers (a decoder, or T5's encoder), forward and
 * backward over packed tokens. Only llm_runner.c uses it, and llm_runner.h explains the two modes.
 *
 * The order of calls is stack_init(); then, for each batch, stack_begin_batch(), stack_add() for
 * each sequence, stack_forward() and perhaps stack_backward(); and stack_clear() at the end. */
#pragma once

#include "nn/llm_runner.h"

/* The activations of one attention block. */
typedef struct {
    Tensor in; /* the residual stream before the block */
    Tensor queries, attended;
    Tensor keys, values; /* in a decoder's inference, these are the layer's KV cache */
} AttentionBuffers;

/* The activations of one layer. In training each layer has its own, for the backward pass. In
 * inference all layers share one set, except for the KV cache. */
typedef struct {
    AttentionBuffers self, cross;
    Tensor ffn_in;                        /* the residual stream before the feed-forward block */
    Tensor gate, up;                      /* the inputs of the gated linear unit */
    Tensor out;                           /* the residual stream after the layer */
    Tensor lora_hidden[PROJECTION_COUNT]; /* Lora.hidden */
} LayerActivations;

typedef struct LlmStack LlmStack;
struct LlmStack {
    const LlmWeights *model;
    const LoraAdapter *adapter; /* or NULL */
    Device *device;
    StackKind kind;
    RunnerLimits limits;
    const LlmStack *encoder; /* the stack that this decoder cross-attends to, or NULL */
    LayerActivations *layers;
    size_t token_count, sequence_count; /* in the current batch */

    /* Scratch that all layers share. */
    Tensor normed;     /* the output of the latest RMSNorm */
    Tensor hidden;     /* the output of the latest gated linear unit */
    Tensor kv_scratch; /* new keys or values, before they go to their slots */
    Tensor d_residual, d_normed, d_attended, d_hidden;

    /* The current batch's description, which stack_forward() copies from `host`. */
    Tensor cos_sin;        /* each token's RoPE angles */
    Tensor kv_slots;       /* each token's row in `self.keys` and `self.values` */
    Tensor cross_kv_slots; /* encoder only: each token's row in the decoder's `cross.keys` */
    Tensor sequences, cross_sequences; /* Attention.sequences, for the two kinds of block */
    struct {
        float *embeddings, *cos_sin;
        uint32_t *kv_slots, *cross_kv_slots;
        AttentionSequence *sequences, *cross_sequences;
    } host;
};

/* Allocates the stack's tensors in `arena`, which the caller then checks. */
void stack_init(LlmStack *stack, const LlmWeights *model, const LoraAdapter *adapter,
                StackKind kind, RunnerLimits limits, const LlmStack *encoder, TensorArena *arena);
/* Frees the host's memory. A stack of all zeros may be cleared too. */
void stack_clear(LlmStack *stack);

void stack_begin_batch(LlmStack *stack);
/* Adds one sequence's tokens, and returns the row of the first. `cached` is as for
 * runner_add_tokens(), or NULL if there is no KV cache. For T5, `cross_kv` is the rows of the
 * decoder's cross-attention keys that hold the sequence's prompt. */
size_t stack_add(LlmStack *stack, const uint32_t *ids, size_t count, const RowRange *cached,
                 RowRange cross_kv);

/* An encoder also applies its final norm, and leaves the result in `normed` for the decoder. */
void stack_forward(const LlmStack *stack);
/* As runner_copy_kv(), for at most `max_tokens` slots. It overwrites the batch's description. */
void stack_copy_kv(const LlmStack *stack, const uint32_t *from, const uint32_t *to, size_t count);
/* The residual stream after the last layer, before the final norm. */
Tensor stack_output(const LlmStack *stack);

/* Adds to the adapter's gradients. A decoder starts from `d_residual`, the gradient of its
 * stack_output(), and sets its encoder's `d_normed`. An encoder starts from that, so it goes
 * second. */
void stack_backward(const LlmStack *stack);

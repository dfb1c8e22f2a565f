/* The frozen weights of a language model, from its published config.json and safetensors files: a
 * decoder of the Llama family (also Mistral and Qwen2), or T5's encoder and decoder. All are stacks
 * of the same pre-norm layer: self-attention, cross-attention (only in T5's decoder) and a gated
 * feed-forward block, each after an RMSNorm. llm_runner.h runs them.
 *
 * llm_read_architecture() and the estimates of size are cheap, and need no weights.
 * llm_weights_new() converts every matrix for the device, which takes up to seconds. */
#pragma once

#include "hub/model_json.h"
#include "hub/weight_files.h"
#include "nn/peft.h"
#include "tensor/arena.h"
#include "util/job.h"
#include "util/text.h"

#define LLM_MODEL_TYPES "llama mistral qwen2 t5" /* of config.json's model_type */

/* A layer's matrices. */
typedef enum {
    PROJECT_QUERY,
    PROJECT_KEY,
    PROJECT_VALUE,
    PROJECT_OUT,
    PROJECT_GATE,
    PROJECT_UP,
    PROJECT_DOWN,
    PROJECT_CROSS_QUERY, /* these four are cross-attention's */
    PROJECT_CROSS_KEY,
    PROJECT_CROSS_VALUE,
    PROJECT_CROSS_OUT,
    PROJECTION_COUNT,
} LlmProjection;

typedef enum { STACK_ENCODER, STACK_DECODER, STACK_COUNT } StackKind;

typedef struct {
    size_t layers[STACK_COUNT]; /* only T5 has encoder layers */
    size_t width, ffn_width, heads, kv_heads, head_dim, vocab_size;
    size_t max_positions;         /* the length of the longest sequence */
    size_t sliding_window;        /* how many keys a query sees; INT32_MAX for all earlier ones */
    float epsilon;                /* of the RMSNorms */
    bool qkv_bias;                /* whether the query, key and value projections have biases */
    uint32_t decoder_start_token; /* the token that T5's decoder opens with */
} LlmArchitecture;

static inline bool is_t5(const LlmArchitecture *config)
{
    return config->layers[STACK_ENCODER] > 0;
}

/* How many projections a layer of that stack has. They are the first of LlmProjection. */
static inline LlmProjection llm_projection_count(const LlmArchitecture *config, StackKind kind)
{
    return is_t5(config) && kind == STACK_DECODER ? PROJECTION_COUNT : PROJECT_CROSS_QUERY;
}

typedef struct {
    Tensor attention_norm, cross_attention_norm, ffn_norm; /* the RMSNorms' weights */
    PackedLinear projections[PROJECTION_COUNT];
} LlmLayerWeights;

typedef struct {
    LlmLayerWeights *layers;
    Tensor final_norm;
    Tensor relative_bias; /* T5's Attention.relative_bias; absent for other models */
} LlmStackWeights;

typedef struct {
    TensorArena *arena; /* holds all the tensors */
    LlmArchitecture config;
    TensorView embeddings; /* these stay in the file, since a text needs few of them */
    LlmStackWeights stacks[STACK_COUNT];
    PackedWeights lm_head;
    float *rope_frequencies; /* one for each pair of a head's columns; NULL for T5 */
} LlmWeights;

/* Fails if config.json describes another kind of network, or one that is not supported. */
bool llm_read_architecture(Json *json, LlmArchitecture *config, GError **error);
/* A projection's rows and columns, and its name in a file, such as
 * "model.layers.0.self_attn.q_proj". */
PackedWeights llm_projection_shape(const LlmArchitecture *config, LlmProjection projection);
SmallString llm_projection_name(const LlmArchitecture *config, StackKind kind, size_t layer,
                                LlmProjection projection);
/* `shape` with the format that the model's matrices have. */
PackedWeights llm_packed_shape(PackedWeights shape, bool trainable);
/* The elements of all the packed matrices. */
uint64_t llm_weight_count(const LlmArchitecture *config);
/* About how much of the device's memory llm_weights_new() takes. */
uint64_t llm_weights_bytes(const Device *device, const LlmArchitecture *config, bool trainable);
/* About the floating-point operations for one token. */
double llm_flops(const LlmArchitecture *config);

typedef struct {
    Json *config;             /* config.json */
    const WeightFiles *files; /* must outlive the weights */
    /* Optional, and must have passed adapter_check_weights(). It is merged into the weights, so it
     * costs nothing later. */
    PeftAdapter adapter;
    /* Allows a backward pass. On the CPU that takes two to four times the memory. */
    bool trainable;
} LlmSource;

/* `device` must outlive the result. */
LlmWeights *llm_weights_new(Device *device, LlmSource source, Job *job, GError **error);
void llm_weights_free(LlmWeights *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LlmWeights, llm_weights_free)

/* LlmWeights.rope_frequencies, for llm_weights_new(). The caller frees them. */
float *llm_rope_frequencies(Json *json, size_t head_dim);

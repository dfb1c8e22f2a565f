/* The frozen weights of a language model, from its published config.json and safetensors: a decoder
 * of the Llama family (also Mistral and Qwen2), or T5's encoder and decoder. Both are stacks of the
 * same layers: attention, for T5's decoder also to the prompt, and a gated feed-forward, each after
 * an RMS norm. llm_runner.h runs them. */
#pragma once

#include "hub/model_json.h"
#include "hub/weight_files.h"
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
    PROJECT_CROSS_QUERY, /* these four attend to the encoder's states */
    PROJECT_CROSS_KEY,
    PROJECT_CROSS_VALUE,
    PROJECT_CROSS_OUT,
    PROJECTION_COUNT,
} LlmProjection;

typedef enum { STACK_ENCODER, STACK_DECODER, STACK_COUNT } StackKind;

typedef struct {
    size_t layers[STACK_COUNT]; /* only T5 has any in its encoder */
    size_t width, ffn_width, heads, kv_heads, head_dim, vocab_size;
    size_t max_positions;  /* the longest sequence */
    size_t sliding_window; /* of attention */
    float epsilon;
    bool qkv_bias;                /* the queries, keys and values */
    uint32_t decoder_start_token; /* the token that T5's decoder opens with */
} LlmArchitecture;

static inline bool is_t5(const LlmArchitecture *shape)
{
    return shape->layers[STACK_ENCODER] > 0;
}

/* How many matrices a layer has. */
static inline LlmProjection llm_projection_count(const LlmArchitecture *shape, StackKind side)
{
    return is_t5(shape) && side == STACK_DECODER ? PROJECTION_COUNT : PROJECT_CROSS_QUERY;
}

typedef struct {
    Tensor attention_norm, cross_attention_norm, ffn_norm;
    PackedLinear projections[PROJECTION_COUNT];
} LlmLayerWeights;

typedef struct {
    LlmLayerWeights *layers;
    Tensor final_norm;
    Tensor relative_bias; /* T5's; see StrandAttention */
} LlmStackWeights;

typedef struct {
    TensorArena *arena;
    LlmArchitecture config;
    TensorView embeddings; /* they stay in the file, since a text needs few of them */
    LlmStackWeights stacks[STACK_COUNT];
    PackedWeights lm_head;
    float *rope_frequencies; /* of Llama's rotations: one for each pair of a head's columns */
} LlmWeights;

/* Fails if config.json is of another kind of network. */
bool llm_read_architecture(Json *config, LlmArchitecture *shape, GError **error);
/* A matrix's rows and columns, and its name in a file: "model.layers.0.self_attn.q_proj". */
PackedWeights llm_projection_shape(const LlmArchitecture *shape, LlmProjection projection);
SmallString llm_projection_name(const LlmArchitecture *shape, StackKind side, size_t layer,
                                LlmProjection projection);
/* What the weights take on a device. */
uint64_t llm_weights_bytes(const Device *device, const LlmArchitecture *shape, bool trainable);
/* About the floating-point operations for one token. */
double llm_flops(const LlmArchitecture *shape);

/* `weights` must outlive it. Only one that is `trainable` has a backward pass. */
LlmWeights *llm_weights_new(Device *device, Json *config, const WeightFiles *weights,
                            bool trainable, Job *job, GError **error);
void llm_weights_free(LlmWeights *net);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LlmWeights, llm_weights_free)

/* For llm_weights_new(). The caller frees them. */
float *llm_rope_frequencies(Json *config, size_t head_width);
/* T5's bucket for a key this many places before its query, of `count`. */
size_t t5_relative_position_bucket(Json *config, StackKind side, int distance, size_t count);

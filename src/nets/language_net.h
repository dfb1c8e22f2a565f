/* The frozen weights of a language model, from its published config.json and safetensors: a decoder
 * of the Llama family (also Mistral and Qwen2), or T5's encoder and decoder. Both are stacks of the
 * same layers: attention, for T5's decoder also to the prompt, and a gated feed-forward, each after
 * an RMS norm. pass.h runs them. */
#pragma once

#include "base/job.h"
#include "base/text.h"
#include "compute/tensors.h"
#include "models/json_file.h"
#include "models/shards.h"

#define LANGUAGE_NET_TYPES "llama mistral qwen2 t5" /* of config.json's model_type */

/* A layer's matrices. */
typedef enum {
    PROJECT_QUERY,
    PROJECT_KEY,
    PROJECT_VALUE,
    PROJECT_OUT,
    PROJECT_GATE,
    PROJECT_UP,
    PROJECT_DOWN,
    CROSS_QUERY, /* these four attend to the encoder's states */
    CROSS_KEY,
    CROSS_VALUE,
    CROSS_OUT,
    PROJECTIONS,
} Projection;

typedef enum { ENCODER, DECODER, STACKS } Side;

typedef struct {
    size_t layers[STACKS]; /* only T5 has any in its encoder */
    size_t width, hidden, heads, key_heads, head_width, ids;
    size_t positions; /* the longest sequence */
    size_t window;    /* of attention */
    float epsilon;
    bool biased;    /* the queries, keys and values */
    uint32_t start; /* the token that T5's decoder opens with */
} NetShape;

static inline bool is_t5(const NetShape *shape)
{
    return shape->layers[ENCODER] > 0;
}

/* How many matrices a layer has. */
static inline Projection projections_of(const NetShape *shape, Side side)
{
    return is_t5(shape) && side == DECODER ? PROJECTIONS : CROSS_QUERY;
}

typedef struct {
    Tensor attention_gain, cross_gain, feeding_gain;
    FrozenLinear projections[PROJECTIONS];
} NetLayer;

typedef struct {
    NetLayer *layers;
    Tensor last_gain;
    Tensor distances; /* T5's; see StrandAttention */
} NetStack;

typedef struct {
    Tensors *tensors;
    NetShape shape;
    Stored embeddings; /* they stay in the file, since a text needs few of them */
    NetStack stacks[STACKS];
    Frozen head;
    float *frequencies; /* of Llama's rotations: one for each pair of a head's columns */
} LanguageNet;

/* Fails if config.json is of another kind of network. */
bool net_shape(Config *config, NetShape *shape, GError **error);
/* A matrix's rows and columns, and its name in a file: "model.layers.0.self_attn.q_proj". */
Frozen net_projection(const NetShape *shape, Projection projection);
Short net_projection_name(const NetShape *shape, Side side, size_t layer, Projection projection);
/* What the weights take on a device. */
uint64_t net_bytes(const Device *device, const NetShape *shape, bool trainable);
/* About the floating-point operations for one token. */
double net_work(const NetShape *shape);

/* `weights` must outlive it. Only one that is `trainable` has a backward pass. */
LanguageNet *net_new(Device *device, Config *config, const Shards *weights, bool trainable,
                     Job *job, GError **error);
void net_free(LanguageNet *net);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LanguageNet, net_free)

/* For net_new(). The caller frees them. */
float *net_frequencies(Config *config, size_t head_width);
/* T5's bucket for a key this many places before its query, of `count`. */
size_t net_bucket(Config *config, Side side, int distance, size_t count);

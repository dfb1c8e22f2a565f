/* The frozen weights of a pretrained encoder of BERT's family, packed on a device. Loading them is
 * the slow step of using an encoder; bert.h runs them. */
#pragma once

#include "nn/bert_config.h"
#include "nn/layers.h"

/* An encoder layer has four dense layers, since the queries, keys and values come from one. */
enum { BERT_DENSE_LAYERS = 4 };

/* The projections that one of them holds side by side. */
typedef struct {
    BertProjection first;
    size_t count;
} FusedProjections;

extern const FusedProjections bert_fused_projections[BERT_DENSE_LAYERS];

static inline DenseLayer *bert_dense_layer(EncoderLayer *layer, size_t index)
{
    return (DenseLayer *[]){&layer->qkv, &layer->out_proj, &layer->ffn_up, &layer->ffn_down}[index];
}

typedef struct {
    TensorArena *arena;
    BertConfig config;
    TensorView word_embeddings; /* these stay in the file, since a text needs few of their rows */
    Tensor position_embeddings; /* row 0 is a text's first position */
    Tensor type_embeddings;     /* may be absent */
    ResidualLayerNorm embedding_norm;
    EncoderLayer *layers; /* with their weights, but no activations */
} BertWeights;

typedef struct {
    Json *config;            /* config.json */
    const Safetensors *file; /* must outlive the weights */
    /* Optional, and must have passed bert_check_adapter(). It is merged into the weights, so it
     * costs nothing later. */
    PeftAdapter adapter;
    bool has_backward; /* allows a backward pass, which on the CPU takes twice the memory */
} BertSource;

/* `device` must outlive the result. */
BertWeights *bert_weights_new(Device *device, BertSource source, GError **error);
void bert_weights_free(BertWeights *weights);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BertWeights, bert_weights_free)

/* A LoRA adapter for a LlmWeights's matrices, and its two files in PEFT's format. */
#pragma once

#include "nn/llm_weights.h"
#include "nn/weights.h"

#define ADAPTER_CONFIG_FILE "adapter_config.json"
#define ADAPTER_WEIGHTS_FILE "adapter_model.safetensors"

typedef struct {
    TensorArena *arena;
    Weights *weights;
    LlmArchitecture config;
    size_t rank;
    double alpha;
    Lora *modules; /* PROJECTIONS for each layer, the encoder's first */
} LoraAdapter;

/* Without storage, if that matrix is left alone. */
static inline Lora *adapter_module(const LoraAdapter *adapter, StackKind side, size_t layer,
                                   LlmProjection projection)
{
    return &adapter->modules[((side == STACK_DECODER ? adapter->config.layers[STACK_ENCODER] : 0) +
                              layer) *
                                 PROJECTION_COUNT +
                             projection];
}

/* For every matrix. It changes nothing until it is trained; weights_init() makes it ready for
 * that. */
LoraAdapter *adapter_new(const LlmWeights *net, size_t rank, double alpha, GError **error);
/* Fails if the configuration asks for more than plain LoRA on unchanged base weights. */
bool adapter_check_config(Json *config, GError **error);
/* Fails unless the file has only LoRA matrices, of the configured rank, for layers of this shape.
 */
bool adapter_check_weights(const LlmArchitecture *shape, Json *config, const Safetensors *file,
                           GError **error);
/* Both checks must have passed. */
LoraAdapter *adapter_read(const LlmWeights *net, Json *config, const Safetensors *file,
                          GError **error);
void adapter_free(LoraAdapter *adapter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LoraAdapter, adapter_free)

/* The files of one that adapter_new() made; the caller frees them. Weights are rounded to bfloat16.
 * `remarks` are keys and values in turn, and then NULL. */
char *adapter_config_text(const LoraAdapter *adapter, const char *base);
GBytes *adapter_weights_file(const LoraAdapter *adapter, const char *const *remarks);

/* A LoRA adapter for a language model's projections, and its two files in the format of Hugging
 * Face's PEFT library.
 *
 * To load one, call adapter_check_config(), adapter_check_weights() and adapter_read(); the checks
 * need no device, so they can run before the model is loaded. To train one, pass the result of
 * adapter_new() to finetune.h. An adapter lives on its model's device, which must outlive it. */
#pragma once

#include "nn/llm_weights.h"
#include "nn/peft.h"
#include "nn/weights.h"

typedef struct {
    TensorArena *arena;
    Weights *weights;       /* all the modules' matrices */
    LlmArchitecture config; /* of the base model */
    size_t rank;
    double alpha;  /* each module's output is scaled by alpha / rank */
    Lora *modules; /* PROJECTION_COUNT for each layer, the encoder's layers first */
} LoraAdapter;

/* The module's matrices are absent if the adapter leaves that projection unchanged. */
static inline Lora *adapter_module(const LoraAdapter *adapter, StackKind kind, size_t layer,
                                   LlmProjection projection)
{
    if (kind == STACK_DECODER)
        layer += adapter->config.layers[STACK_ENCODER];
    return &adapter->modules[layer * PROJECTION_COUNT + projection];
}

/* An adapter for every projection. It is all zeros, and so has no effect, until it is trained. */
LoraAdapter *adapter_new(const LlmWeights *model, size_t rank, double alpha, GError **error);
/* Fails unless `file` has only LoRA matrices, of the configured rank, that fit the architecture. */
bool adapter_check_weights(const LlmArchitecture *architecture, Json *config,
                           const Safetensors *file, GError **error);
/* Loads an adapter that has passed both checks. */
LoraAdapter *adapter_read(const LlmWeights *model, Json *config, const Safetensors *file,
                          GError **error);
void adapter_free(LoraAdapter *adapter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LoraAdapter, adapter_free)

/* The contents of the two files, for an adapter from adapter_new(); the caller frees them. `base`
 * names the base model. The weights are rounded to bfloat16. `metadata` is keys and values in turn,
 * and then NULL. */
char *adapter_config_text(const LoraAdapter *adapter, const char *base);
GBytes *adapter_weights_file(const LoraAdapter *adapter, const char *const *metadata);

/* A LoRA adapter for a LanguageNet's matrices, and its two files in PEFT's format. */
#pragma once

#include "nets/language_net.h"
#include "nets/weights.h"

#define ADAPTER_CONFIG "adapter_config.json"
#define ADAPTER_WEIGHTS "adapter_model.safetensors"

typedef struct {
    Tensors *tensors;
    Weights *weights;
    NetShape shape;
    size_t rank;
    double alpha;
    LowRank *parts; /* PROJECTIONS for each layer, the encoder's first */
} Adapter;

/* Without storage, if that matrix is left alone. */
static inline LowRank *adapter_part(const Adapter *adapter, Side side, size_t layer,
                                    Projection projection)
{
    return &adapter->parts[((side == DECODER ? adapter->shape.layers[ENCODER] : 0) + layer) *
                               PROJECTIONS +
                           projection];
}

/* For every matrix. It changes nothing until it is trained; weights_start() makes it ready for
 * that. */
Adapter *adapter_new(const LanguageNet *net, size_t rank, double alpha, GError **error);
/* Fails if the configuration asks for more than plain LoRA on unchanged base weights. */
bool adapter_check_config(Config *config, GError **error);
/* Fails unless the file has only LoRA matrices, of the configured rank, for layers of this shape.
 */
bool adapter_check_weights(const NetShape *shape, Config *config, const Safetensors *file,
                           GError **error);
/* Both checks must have passed. */
Adapter *adapter_read(const LanguageNet *net, Config *config, const Safetensors *file,
                      GError **error);
void adapter_free(Adapter *adapter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Adapter, adapter_free)

/* The files of one that adapter_new() made; the caller frees them. Weights are rounded to bfloat16.
 * `remarks` are keys and values in turn, and then NULL. */
char *adapter_config_text(const Adapter *adapter, const char *base);
GBytes *adapter_weights_file(const Adapter *adapter, const char *const *remarks);

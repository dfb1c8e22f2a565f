/* A LoRA adapter that is being trained for an encoder of BERT's family, on all its dense layers.
 *
 * A layer's query, key and value projections share one matrix A, since they are computed as one
 * product. PEFT's files have no such sharing, so they get three copies of it. */
#pragma once

#include "nn/bert_config.h"
#include "nn/weights.h"

typedef struct {
    TensorArena *arena;
    Weights *weights; /* all the modules' matrices */
    BertConfig config;
    size_t rank;
    double alpha;  /* each module's output is scaled by alpha / rank */
    Lora *modules; /* BERT_DENSE_LAYERS for each encoder layer */
} BertAdapter;

/* An adapter of zeros. `device` must outlive it. */
BertAdapter *bert_adapter_new(Device *device, const BertConfig *config, size_t rank, double alpha,
                              GError **error);
/* An adapter with the values of `source`, which has passed bert_check_adapter(). Fails unless it
 * has the form that bert_adapter_weights_file() writes. */
BertAdapter *bert_adapter_read(Device *device, const BertConfig *config, PeftAdapter source,
                               GError **error);
void bert_adapter_free(BertAdapter *adapter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BertAdapter, bert_adapter_free)

/* The contents of PEFT's two files; the caller frees them. `base` names the base model. `metadata`
 * is keys and values in turn, and then NULL. */
char *bert_adapter_config_text(const BertAdapter *adapter, const char *base);
GBytes *bert_adapter_weights_file(const BertAdapter *adapter, const char *const *metadata);

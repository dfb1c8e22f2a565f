/* The architecture of a pretrained encoder of BERT's family (BERT, DistilBERT, RoBERTa, XLM-R or
 * MPNet), as its config.json gives it, and the names of its tensors. */
#pragma once

#include "nn/peft.h"

/* The dense layers of one encoder layer. */
typedef enum {
    BERT_QUERY,
    BERT_KEY,
    BERT_VALUE,
    BERT_OUT_PROJ,
    BERT_FFN_UP,
    BERT_FFN_DOWN,
    BERT_PROJECTIONS,
} BertProjection;

/* What a model calls its layers, and the tensors within one. */
typedef struct {
    const char *layer, *projections[BERT_PROJECTIONS], *attention_norm, *ffn_norm;
} BertNames;

typedef struct {
    const BertNames *names;
    const char *head_prefix; /* before every tensor's name, in a model that was saved with a head */
    size_t width, ffn_width, heads, layer_count, vocab_size;
    size_t token_types;    /* 0 if the model has no embeddings for them */
    size_t first_position; /* the first token's row of the position embeddings */
    size_t max_length;     /* of a sequence, in tokens */
    float epsilon;         /* of the layer norms */
    bool has_relative_bias;
} BertConfig;

/* Fails if config.json describes another kind of network, or one that is not supported. */
bool bert_read_config(Json *json, BertConfig *config, GError **error);
/* About the floating-point operations of a forward pass, for one token. */
double bert_flops(const BertConfig *config);

/* The name and size of a dense layer. */
PeftModule bert_projection(const BertConfig *config, size_t layer, BertProjection projection);
/* Fails unless the adapter is plain LoRA on this architecture's dense layers. */
bool bert_check_adapter(const BertConfig *config, PeftAdapter adapter, GError **error);

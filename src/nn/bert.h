/* Inference with a pretrained BERT or DistilBERT, loaded from its config.json and safetensors file.
 * It turns token ids into one embedding for each sequence.
 *
 * bert_read_config() checks a model without loading it. bert_new() packs the weights onto the
 * device, which is the slow step; bert_encode() can then be called any number of times. */
#pragma once

#include "hub/model_json.h"
#include "hub/safetensors.h"
#include "tensor/device_select.h"

typedef struct Bert Bert;

typedef struct {
    size_t width, vocab_size;
    size_t max_positions; /* the length of the longest sequence */
    size_t max_tokens;    /* in one call of bert_encode(); at least `max_positions` */
} BertConfig;

/* `json` is the model's config.json. `device` and `weights` must outlive the result. */
Bert *bert_new(Device *device, Json *json, const Safetensors *weights, GError **error);
void bert_free(Bert *bert);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bert, bert_free)

/* Fails if config.json describes another kind of network, or one that is not supported. */
bool bert_read_config(Json *json, BertConfig *config, GError **error);

/* `max_tokens` may be larger than bert_read_config() said, to suit the device. */
BertConfig bert_config(const Bert *bert);
/* About the floating-point operations for one token. */
double bert_flops(const Bert *bert);

/* Encodes `count` packed sequences, of at most `max_tokens` in all. `starts` has each one's first
 * index in `ids`, and then the total. Fills in `width` floats for each: the mean of the last
 * layer's states, or with `cls_pooling` the first token's state. */
void bert_encode(Bert *bert, const uint32_t *ids, const uint32_t *starts, size_t count,
                 bool cls_pooling, float *embeddings);

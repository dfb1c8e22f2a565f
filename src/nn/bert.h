/* A trained BERT or DistilBERT, from its published config.json and weights. It only runs forward.
 */
#pragma once

#include "hub/model_json.h"
#include "hub/safetensors.h"
#include "tensor/device_select.h"

typedef struct Bert Bert;

typedef struct {
    size_t width, vocab_size;
    size_t max_positions; /* the longest sequence */
    size_t max_tokens;    /* for tokens at once; at least that */
} BertConfig;

/* `weights` must outlive it. */
Bert *bert_new(Device *device, Json *config, const Safetensors *weights, GError **error);
void bert_free(Bert *bert);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bert, bert_free)

/* Fails if config.json is of another kind of network. */
bool bert_read_config(Json *config, BertConfig *shape, GError **error);

/* Its room may be larger than bert_read_config() said. */
BertConfig bert_config(const Bert *bert);
/* About the floating-point operations for one token. */
double bert_flops(const Bert *bert);

/* Fills in a row for each of `count` packed sequences, which must fit its room: the mean of the
 * last layer's states, or else the first token's. `starts` begins with 0 and ends with the total.
 */
void bert_encode(Bert *bert, const uint32_t *ids, const uint32_t *starts, size_t count,
                 bool of_first, float *rows);

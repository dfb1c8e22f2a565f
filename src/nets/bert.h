/* A trained BERT or DistilBERT, from its published config.json and weights. It only runs forward.
 */
#pragma once

#include "compute/devices.h"
#include "models/json_file.h"
#include "models/safetensors.h"

typedef struct Bert Bert;

typedef struct {
    size_t width, ids;
    size_t positions; /* the longest sequence */
    size_t room;      /* for tokens at once; at least that */
} BertShape;

/* `weights` must outlive it. */
Bert *bert_new(Device *device, Config *config, const Safetensors *weights, GError **error);
void bert_free(Bert *bert);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bert, bert_free)

/* Fails if config.json is of another kind of network. */
bool bert_shape(Config *config, BertShape *shape, GError **error);

/* Its room may be larger than bert_shape() said. */
BertShape bert_shape_of(const Bert *bert);
/* About the floating-point operations for one token. */
double bert_work(const Bert *bert);

/* Fills in a row for each of `count` packed sequences, which must fit its room: the mean of the
 * last layer's states, or else the first token's. `starts` begins with 0 and ends with the total.
 */
void bert_run(Bert *bert, const uint32_t *ids, const uint32_t *starts, size_t count, bool of_first,
              float *rows);

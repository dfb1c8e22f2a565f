/* Runs an encoder of BERT's family: token ids in, and one embedding for each sequence out. A
 * BertRunner holds the activations of one batch. For tuning, make it with the adapter, and follow a
 * bert_forward() with at most one bert_backward(). Several runners may share weights and adapter.
 */
#pragma once

#include "nn/bert_adapter.h"
#include "nn/bert_weights.h"

/* Packed sequences: sequence s is `ids[starts[s]]` up to `ids[starts[s + 1]]`. */
typedef struct {
    const uint32_t *ids, *starts;
    size_t count;
    const uint8_t *types; /* each id's token type; NULL for all 0 */
} TokenBatch;

typedef struct BertRunner BertRunner;

/* `max_length` is that of the longest sequence. With `cls_pooling` an embedding is the last layer's
 * state of the first token, and otherwise the mean of all the tokens' states. `adapter` is NULL
 * outside tuning. It and `weights` must outlive the result. `device` is that of the weights, or one
 * of its workers (tensor/data_parallel.h). */
BertRunner *bert_runner_new(Device *device, const BertWeights *weights, const BertAdapter *adapter,
                            size_t max_length, bool cls_pooling, GError **error);
void bert_runner_free(BertRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BertRunner, bert_runner_free)

/* How much of the device's memory the runner takes. */
uint64_t bert_runner_bytes(const BertRunner *runner);
/* Whether the runner takes all the sequences from `first` on at once. */
bool bert_runner_takes(const BertRunner *runner, TokenBatch all, size_t first);
/* As many of the sequences of `all`, from `first` on, as the runner takes at once. */
TokenBatch bert_runner_slice(const BertRunner *runner, TokenBatch all, size_t first);

/* Fills in a row of the model's width for each sequence. `training` is NULL for no dropout. */
void bert_forward(BertRunner *runner, TokenBatch batch, const TrainBatch *training,
                  float *embeddings);
/* Adds to the adapter's gradients, given those of the last forward pass's embeddings. */
void bert_backward(BertRunner *runner, const float *d_embeddings);

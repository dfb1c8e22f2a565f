/* The gradient of a contrastive loss with respect to an encoder's LoRA adapter.
 *
 * Such a loss needs every embedding of a batch before any backward pass. The batch is run in
 * slices, each of which keeps its activations while there is memory for them. The other slices are
 * run forward again before their backward pass (gradient caching), so any batch fits. */
#pragma once

#include "nn/bert.h"
#include "nn/contrastive.h"

typedef struct BertTuner BertTuner;

typedef struct {
    size_t max_length; /* of a text, in tokens */
    bool cls_pooling;
    uint64_t
        activation_bytes; /* about the most to spend on activations; one slice always gets its */
    ContrastiveLoss loss;
} BertTunerConfig;

/* `weights` must allow a backward pass. They and the adapter must outlive the result. */
BertTuner *bert_tuner_new(const BertWeights *weights, const BertAdapter *adapter,
                          BertTunerConfig config, GError **error);
void bert_tuner_free(BertTuner *tuner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BertTuner, bert_tuner_free)

/* Returns the loss of the texts, which are `batch`'s documents and then its queries; NaN if the job
 * is cancelled. Unless `training` is NULL, it applies dropout and adds to the adapter's gradients.
 */
double bert_tuner_run(BertTuner *tuner, TokenBatch texts, ContrastiveBatch batch,
                      const TrainBatch *training, const Job *job);

/* The paper's task classifier: symbols and their positions are embedded, pass through a
 * Transformer, and are averaged over each window; a last layer gives each task's logit. */
#pragma once

#include "data/sequences.h"
#include "nn/transformer.h"

typedef struct {
    size_t vocab_size, classes;
    size_t max_positions; /* the most symbols that a window has */
    /* If not 0, a symbol is not embedded but given a fixed code this wide, which is projected. */
    size_t code_width;
    TransformerConfig encoder;
} SequenceClassifierConfig;

typedef struct SequenceClassifier SequenceClassifier;

/* `codes` has a row for each symbol, or is NULL. The weights are zero until trained or written. */
SequenceClassifier *sequence_classifier_new(Device *device, SequenceClassifierConfig shape,
                                            const float *codes, GError **error);
void sequence_classifier_free(SequenceClassifier *classifier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SequenceClassifier, sequence_classifier_free)

Weights *sequence_classifier_weights(SequenceClassifier *classifier);
/* For train_network(). The windows and labels must outlast that. */
Trainable sequence_classifier_trainable(SequenceClassifier *classifier, const Sequences *windows,
                                        const uint32_t *labels);
/* Fills in a row of logits, or else of probabilities, for each window. Fails only if `job` is
 * cancelled. */
bool sequence_classifier_predict(SequenceClassifier *classifier, const Sequences *windows,
                                 bool as_probabilities, float *rows, const Job *job,
                                 GError **error);

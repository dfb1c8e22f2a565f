/* A Transformer that classifies sequences of symbols; actlex uses it to recognise the task in a
 * window. Symbols and positions are embedded, pass through the encoder layers, and are averaged
 * over each sequence. A last dense layer gives each class's logit.
 *
 * After sequence_classifier_new(), either train it (sequence_classifier_trainable() and trainer.h)
 * or write saved weights into it; then predict. Batches are split to the device's micro-batch. */
#pragma once

#include "data/sequences.h"
#include "nn/transformer.h"

typedef struct {
    size_t vocab_size, classes;
    size_t max_positions; /* the length of the longest sequence */
    /* 0 to learn the symbols' embeddings. Otherwise each symbol has a fixed code of this width,
     * such as an autoencoder's, and a projection of the codes is learnt. */
    size_t code_width;
    TransformerConfig encoder;
} SequenceClassifierConfig;

typedef struct SequenceClassifier SequenceClassifier;

/* `codes` has a row for each symbol, and is copied; it is ignored if `code_width` is 0. The weights
 * start as zeros. `device` must outlive the classifier. */
SequenceClassifier *sequence_classifier_new(Device *device, SequenceClassifierConfig config,
                                            const float *codes, GError **error);
void sequence_classifier_free(SequenceClassifier *classifier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SequenceClassifier, sequence_classifier_free)

/* The classifier owns them. */
Weights *sequence_classifier_weights(SequenceClassifier *classifier);
/* For train_network(). `sequences` and their `labels` are borrowed until the training ends. */
Trainable sequence_classifier_trainable(SequenceClassifier *classifier, const Sequences *sequences,
                                        const uint32_t *labels);
/* Fills in `rows` with each sequence's logits or probabilities, `classes` of them. Fails if `job`
 * is cancelled or the device fails. */
bool sequence_classifier_predict(SequenceClassifier *classifier, const Sequences *sequences,
                                 bool as_probabilities, float *rows, const Job *job,
                                 GError **error);

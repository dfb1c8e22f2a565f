/* The paper's task classifier: symbols and their positions are embedded, pass through a
 * Transformer, and are averaged over each window; a last layer gives each task's logit. */
#pragma once

#include "lexicon/sequences.h"
#include "nets/transformer.h"

typedef struct {
    size_t symbols, classes;
    size_t positions; /* the most symbols that a window has */
    /* If not 0, a symbol is not embedded but given a fixed code this wide, which is projected. */
    size_t code_width;
    TransformerShape body;
} ClassifierShape;

typedef struct Classifier Classifier;

/* `codes` has a row for each symbol, or is NULL. The weights are zero until trained or written. */
Classifier *classifier_new(Device *device, ClassifierShape shape, const float *codes,
                           GError **error);
void classifier_free(Classifier *classifier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Classifier, classifier_free)

Weights *classifier_weights(Classifier *classifier);
/* For training_run(). The windows and labels must outlast that. */
Learner classifier_learner(Classifier *classifier, const Sequences *windows,
                           const uint32_t *labels);
/* Fills in a row of logits, or else of probabilities, for each window. Fails only if `job` is
 * cancelled. */
bool classifier_predict(Classifier *classifier, const Sequences *windows, bool as_probabilities,
                        float *rows, const Job *job, GError **error);

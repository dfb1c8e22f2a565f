/* The Transformer recogniser, which tells the task from one window. It reads the window as
 * activities, or as the codes of an autoencoder that is trained first. A fitted recogniser holds
 * its weights in host memory and belongs to no device. The caller frees it. */
#pragma once

#include "lexicon/vocabulary.h"
#include "nn/sequence_classifier.h"

typedef struct {
    TransformerConfig shape;
    TrainConfig training;
    size_t autoencoder_depth; /* in layers; 0 for no autoencoder */
    size_t autoencoder_epochs;
} TransformerRecogniserConfig;

typedef struct TransformerRecogniser TransformerRecogniser;

typedef struct {
    const Vocabulary *vocabulary; /* must outlive the recogniser */
    const Sequences *windows;     /* of atoms */
    const uint32_t *tasks;        /* of each window */
    size_t window;                /* in atoms */
    size_t task_count;
    LossCallback on_autoencoder_loss, on_classifier_loss;
} RecogniserTrainingData;

TransformerRecogniser *transformer_recogniser_fit(Device *device,
                                                  const TransformerRecogniserConfig *config,
                                                  const RecogniserTrainingData *data,
                                                  const Job *job, GError **error);
void transformer_recogniser_free(TransformerRecogniser *recogniser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TransformerRecogniser, transformer_recogniser_free)

/* Fills in a row of each task's probability for each window of atoms. */
bool transformer_recogniser_predict_proba(const TransformerRecogniser *recogniser, Device *device,
                                          const Sequences *windows, float *probabilities,
                                          const Job *job, GError **error);

/* The floating-point operations of predicting so many windows. */
double transformer_recogniser_flops(const TransformerRecogniser *recogniser, size_t windows);

/* To and from the fields of a saved model (see serialize.h). The packed GVariant is floating.
 * Unpacking returns NULL if the fields are damaged. */
GVariant *transformer_recogniser_pack(const TransformerRecogniser *recogniser);
TransformerRecogniser *transformer_recogniser_unpack(GVariant *fields, const Vocabulary *vocabulary,
                                                     size_t window, size_t task_count);

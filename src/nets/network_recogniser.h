/* Tells the task from one window with the Transformer classifier, which reads it as activities or
 * as an autoencoder's codes. A fitted one holds only numbers, and belongs to no device. */
#pragma once

#include "lexicon/vocabulary.h"
#include "nets/classifier.h"

typedef struct {
    TransformerShape shape;
    Training training;
    size_t autoencoder_depth; /* 0 for none */
    size_t autoencoder_epochs;
} NetworkRecipe;

typedef struct NetworkRecogniser NetworkRecogniser;

typedef struct {
    const Vocabulary *vocabulary; /* must outlive the recogniser */
    const Sequences *windows;     /* of atoms */
    const uint32_t *tasks;
    size_t window, task_count;
    Observer of_autoencoder, of_classifier;
} NetworkLessons;

NetworkRecogniser *network_recogniser_fit(Device *device, const NetworkRecipe *recipe,
                                          const NetworkLessons *lessons, const Job *job,
                                          GError **error);
void network_recogniser_free(NetworkRecogniser *recogniser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NetworkRecogniser, network_recogniser_free)

/* Fills in a row of each task's probability for each window of atoms. */
bool network_recogniser_guess(const NetworkRecogniser *recogniser, Device *device,
                              const Sequences *windows, float *probabilities, const Job *job,
                              GError **error);

/* The floating-point operations of guessing. */
double network_recogniser_work(const NetworkRecogniser *recogniser, size_t windows);

/* For saving: floating fields (see packing.h), and back. NULL if they are damaged. */
GVariant *network_recogniser_pack(const NetworkRecogniser *recogniser);
NetworkRecogniser *network_recogniser_unpack(GVariant *fields, const Vocabulary *vocabulary,
                                             size_t window, size_t task_count);

/* An autoencoder of single atoms, whose codes are an alternative to BPE as the task classifier's
 * input. An atom is embedded in 128 numbers, narrowed by `depth` dense layers (to 64, 32, 16), and
 * widened again by as many. A last layer gives logits over the atoms. Every other dense layer is
 * followed by ReLU and dropout.
 *
 * Create it, train it (trainer.h), and take its codes. */
#pragma once

#include "data/sequences.h"
#include "nn/trainer.h"

enum { MAX_AUTOENCODER_DEPTH = 3 };

typedef struct Autoencoder Autoencoder;

/* `symbols` is the number of distinct atoms, and `depth` is from 1 to MAX_AUTOENCODER_DEPTH.
 * `device` must outlive the autoencoder. */
Autoencoder *autoencoder_new(Device *device, size_t symbols, size_t depth, GError **error);
void autoencoder_free(Autoencoder *autoencoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Autoencoder, autoencoder_free)

/* For train_network(): learns to reconstruct every atom of `windows`, which are borrowed until the
 * training ends. */
Trainable autoencoder_trainable(Autoencoder *autoencoder, const Sequences *windows);

size_t autoencoder_code_width(size_t depth);
/* The bottleneck's output: autoencoder_code_width() floats for each symbol. The caller frees it. */
float *autoencoder_codes(Autoencoder *autoencoder);

/* The paper's autoencoder, its rival to BPE. An atom is embedded in 128 numbers, narrowed by one to
 * three dense layers (64, 32, 16), widened again by as many, and told apart by a last. Each dense
 * layer but that last is rectified and followed by dropout. */
#pragma once

#include "data/sequences.h"
#include "nn/trainer.h"

enum { MAX_AUTOENCODER_DEPTH = 3 };

typedef struct Autoencoder Autoencoder;

Autoencoder *autoencoder_new(Device *device, size_t symbols, size_t depth, GError **error);
void autoencoder_free(Autoencoder *autoencoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Autoencoder, autoencoder_free)

/* For train_network(), on the reconstruction of every atom of the windows, which must outlast it.
 */
Trainable autoencoder_trainable(Autoencoder *autoencoder, const Sequences *windows);

size_t autoencoder_code_width(size_t depth);
/* The encoder's output: a row for each symbol. The caller frees it. */
float *autoencoder_codes(Autoencoder *autoencoder);

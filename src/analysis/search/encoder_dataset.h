/* The sessions on which a sentence encoder is tuned, and the texts that are drawn from them for
 * each batch.
 *
 * For search, a session is pulled towards its own queries, and comes with another session of its
 * interface as a hard negative. For goals, it comes with another route to its goal, and both are
 * pulled together and towards the goal's name. Steps are dropped at random, so that no one of them
 * decides. */
#pragma once

#include "analysis/summaries/scoring.h"
#include "llm/encoder_tuning.h"

/* More sessions than this are sampled, which keeps a tuning to minutes. */
enum { MAX_TUNING_SESSIONS = 4000 };

typedef struct EncoderDataset EncoderDataset;

/* `targets` (of ReferenceText) are the sessions' queries, or their goals' names. Sessions without a
 * route are left out. `held_out` is the share of the others that is kept for validation. Fails if
 * there is nothing to tell apart. The caller frees the result. */
EncoderDataset *encoder_dataset_new(const Study *study, EncoderPurpose purpose,
                                    const GArray *targets, double held_out, GError **error);
void encoder_dataset_free(EncoderDataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EncoderDataset, encoder_dataset_free)

/* These borrow from the dataset. */
ContrastiveExamples encoder_dataset_training(const EncoderDataset *dataset);
ContrastiveExamples encoder_dataset_held_out(const EncoderDataset *dataset);
/* The trace_fingerprint() of each training session, separated by spaces. */
const char *encoder_dataset_fingerprints(const EncoderDataset *dataset);
/* How many sessions were passed over because there are more than MAX_TUNING_SESSIONS. */
size_t encoder_dataset_unsampled(const EncoderDataset *dataset);

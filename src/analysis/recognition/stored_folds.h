/* Writes the folds of task recognition into the workspace, and copies them to and from shard files.
 * results.h reads them back.
 *
 * In the workspace and in shard files alike, probabilities and loss curves are blobs of
 * little-endian floats, and the task names are a blob of strings that each end in NUL. */
#pragma once

#include "analysis/recognition/fold.h"

/* A point of a loss curve. */
typedef struct {
    float epoch, loss;
} EpochLoss;

/* The id of the configuration's row in the workspace, or 0 (see store/recognitions.h). */
int64_t recognition_stored_id(const Study *study, const RecognitionConfig *config);
/* `fold` may be NO_FOLD, for the final model. */
bool recognition_fold_is_stored(const Study *study, const RecognitionConfig *config, size_t fold);

/* Stores a fold that has run: its predictions and `curve` (of EpochLoss), or for NO_FOLD its model.
 * `seconds` is its share of the wall-clock time. Needs fit_begin_store(). */
void recognition_fold_store(const Study *study, const RecognitionFold *fold, double seconds,
                            const GArray *curve);

/* As CrossvalOps.pack and CrossvalOps.unpack. */
void recognition_fold_pack(const Study *study, const RecognitionConfig *config, size_t fold,
                           const GPtrArray *sessions, GVariantDict *fields);
bool recognition_fold_unpack(const Study *study, const GPtrArray *sessions, GVariant *fields);

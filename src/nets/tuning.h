/* Trains an adapter to write answers after prompts: Adam with betas 0.9 and 0.95, and a rate that
 * rises over the first twentieth of the steps and falls along a cosine. The order of calls is: new;
 * perhaps resume; then step until none is left. A run that is resumed ends with the same weights as
 * one that never stopped. */
#pragma once

#include "nets/adapter.h"

/* Only the answer carries loss. */
typedef struct {
    GArray *ids;     /* the prompt's, and then the answer's */
    size_t answer;   /* where that starts, from 1 */
    float *emphases; /* for each of its tokens */
} Exercise;

void exercise_clear(void *exercise);
/* An empty array of Exercise, which frees what they hold. */
GArray *exercises_new(void);

typedef struct {
    size_t epochs, batch;
    double rate;
    uint64_t seed;
} Schedule;

/* Mean losses of an answer's token. */
typedef struct {
    double epoch;
    double training;   /* emphasised, since the last point */
    double validation; /* plain; NaN except at the end of an epoch */
} TuningPoint;

typedef struct Tuning Tuning;

/* All four must outlive it. `held_out` may be empty. */
Tuning *tuning_new(const LanguageNet *net, Adapter *adapter, const GArray *exercises,
                   const GArray *held_out, Schedule schedule, GError **error);
void tuning_free(Tuning *tuning);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tuning, tuning_free)

size_t tuning_steps_left(const Tuning *tuning);
/* After a failure or a cancel, nothing of the step has been applied. */
bool tuning_step(Tuning *tuning, const Job *job, GError **error);

/* Of TuningPoint. */
const GArray *tuning_curve(const Tuning *tuning);
/* In the steps of this run, with prompts and without validation. NaN if there were none. */
double tuning_tokens_per_second(const Tuning *tuning);

/* In the layout of packing.h. The caller frees it. */
GBytes *tuning_checkpoint(const Tuning *tuning, GError **error);
/* From that layout or the unversioned one. Fails, and nothing changes, if the checkpoint is
 * damaged, of a newer version, or of other exercises, sizes or schedule. */
bool tuning_resume(Tuning *tuning, GBytes *checkpoint, GError **error);

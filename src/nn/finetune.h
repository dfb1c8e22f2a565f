/* Trains an adapter to write answers after prompts: Adam with betas 0.9 and 0.95, and a rate that
 * rises over the first twentieth of the steps and falls along a cosine. The order of calls is: new;
 * perhaps resume; then step until none is left. A run that is resumed ends with the same weights as
 * one that never stopped. */
#pragma once

#include "nn/lora_adapter.h"

/* Only the answer carries loss. */
typedef struct {
    GArray *ids;          /* the prompt's, and then the answer's */
    size_t answer_start;  /* where that starts, from 1 */
    float *token_weights; /* for each of its tokens */
} FinetuneExample;

void finetune_example_clear(void *exercise);
/* An empty array of FinetuneExample, which frees what they hold. */
GArray *finetune_examples_new(void);

typedef struct {
    size_t epochs, batch_size;
    double learning_rate;
    uint64_t seed;
} FinetuneConfig;

/* Mean losses of an answer's token. */
typedef struct {
    double epoch;
    double training;   /* emphasised, since the last point */
    double validation; /* plain; NaN except at the end of an epoch */
} FinetuneLossPoint;

typedef struct Finetuner Finetuner;

/* All four must outlive it. `held_out` may be empty. */
Finetuner *finetuner_new(const LlmWeights *net, LoraAdapter *adapter, const GArray *exercises,
                         const GArray *held_out, FinetuneConfig schedule, GError **error);
void finetuner_free(Finetuner *tuning);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Finetuner, finetuner_free)

size_t finetuner_steps_left(const Finetuner *tuning);
/* After a failure or a cancel, nothing of the step has been applied. */
bool finetuner_step(Finetuner *tuning, const Job *job, GError **error);

/* Of FinetuneLossPoint. */
const GArray *finetuner_loss_curve(const Finetuner *tuning);
/* In the steps of this run, with prompts and without validation. NaN if there were none. */
double finetuner_tokens_per_second(const Finetuner *tuning);

/* In the layout of serialize.h. The caller frees it. */
GBytes *finetuner_checkpoint(const Finetuner *tuning, GError **error);
/* From that layout or the unversioned one. Fails, and nothing changes, if the checkpoint is
 * damaged, of a newer version, or of other exercises, sizes or schedule. */
bool finetuner_resume(Finetuner *tuning, GBytes *checkpoint, GError **error);

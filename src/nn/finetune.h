/* Supervised fine-tuning of a language model's LoRA adapter, on prompts and their answers. It runs
 * the loop of trainer.h, with Adam's betas at 0.9 and 0.95, a linear warm-up and cosine decay.
 *
 * The order of calls is finetuner_new(), perhaps finetuner_resume(), and then finetuner_step()
 * until no step is left. A checkpoint may be taken between any two steps; a run that is resumed
 * from it ends with the same weights as one that never stopped. */
#pragma once

#include "nn/lora_adapter.h"

/* One prompt with its answer. The loss counts only the answer's tokens. */
typedef struct {
    GArray *ids;          /* uint32_t tokens: the prompt's, and then the answer's */
    size_t answer_start;  /* the index of the answer's first token; at least 1 */
    float *token_weights; /* each answer token's factor in the training loss */
} FinetuneExample;

/* Frees what a FinetuneExample holds. */
void finetune_example_clear(void *example);
/* An empty array of FinetuneExample, which clears its elements. The caller unrefs it. */
GArray *finetune_examples_new(void);

typedef struct {
    size_t epochs, batch_size;
    double learning_rate;
    uint64_t seed;
} FinetuneConfig;

/* A point of the loss curve. The losses are means over answer tokens. */
typedef struct {
    double epoch;
    double training;   /* with the token weights, since the previous point */
    double validation; /* unweighted, on the held-out examples; NaN except at the end of an epoch */
} FinetuneLossPoint;

typedef struct Finetuner Finetuner;

/* Initialises the adapter's weights. The model, the adapter and both arrays of FinetuneExample must
 * outlive the result. `held_out` may be empty. */
Finetuner *finetuner_new(const LlmWeights *model, LoraAdapter *adapter, const GArray *examples,
                         const GArray *held_out, FinetuneConfig config, GError **error);
void finetuner_free(Finetuner *finetuner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Finetuner, finetuner_free)

size_t finetuner_steps_left(const Finetuner *finetuner);
/* Trains on one batch. After a failure or a cancel, the weights are as they were before the step.
 */
bool finetuner_step(Finetuner *finetuner, const Job *job, GError **error);

/* An array of FinetuneLossPoint, which the finetuner owns. */
const GArray *finetuner_loss_curve(const Finetuner *finetuner);
/* The speed of the steps since finetuner_new(), counting prompts but not validation. NaN before the
 * first step. */
double finetuner_tokens_per_second(const Finetuner *finetuner);

/* The weights, Adam's moments, the progress and the loss curve, in the format of util/serialize.h.
 * The caller unrefs the result. */
GBytes *finetuner_checkpoint(const Finetuner *finetuner, GError **error);
/* Restores a checkpoint, in that format or the older one of util/legacy_format.h. Fails, and
 * changes nothing, if it is damaged, from a newer version, or from a run with other examples or
 * settings. */
bool finetuner_resume(Finetuner *finetuner, GBytes *checkpoint, GError **error);

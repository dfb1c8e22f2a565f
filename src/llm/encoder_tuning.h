/* Tunes a sentence encoder contrastively, by training a LoRA adapter. The caller says which texts
 * belong together, a batch at a time. The order of calls is encoder_tuner_new(),
 * encoder_tuner_step() until no step is left, and then the two functions that write the adapter. */
#pragma once

#include "llm/encoder_model.h"
#include "nn/contrastive.h"
#include "nn/finetune.h"

/* Texts, each in a group. Those of one group are pulled together, and the others pushed apart. */
typedef struct {
    GPtrArray *texts; /* of char *, which it owns */
    GArray *groups;   /* of uint32_t */
} GroupedTexts;

/* Takes ownership of `text`. */
void grouped_texts_add(GroupedTexts texts, char *text, uint32_t group);

typedef struct {
    GroupedTexts documents, queries;
} TextBatch;

/* Examples, of which `draw` makes texts. It may vary them by `random`, and by nothing else. */
typedef struct {
    size_t count;
    void (*draw)(const void *examples, size_t index, Random *random, TextBatch batch);
    const void *examples;
} ContrastiveExamples;

typedef struct {
    size_t rank; /* unless the model has an adapter, which is then tuned further */
    TrainConfig training;
    ContrastiveLoss loss;
} EncoderTuningConfig;

typedef struct EncoderTuner EncoderTuner;

/* The model and the examples must outlive the result. `held_out` may have none. */
EncoderTuner *encoder_tuner_new(const EncoderModel *model, ContrastiveExamples examples,
                                ContrastiveExamples held_out, EncoderTuningConfig config, Job *job,
                                GError **error);
void encoder_tuner_free(EncoderTuner *tuner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EncoderTuner, encoder_tuner_free)

size_t encoder_tuner_steps_left(const EncoderTuner *tuner);
bool encoder_tuner_step(EncoderTuner *tuner, const Job *job, GError **error);
/* An array of FinetuneLossPoint, which the tuner owns. Its first point is the held-out loss before
 * any tuning. */
const GArray *encoder_tuner_loss_curve(const EncoderTuner *tuner);
double encoder_tuner_tokens_per_second(const EncoderTuner *tuner);
const BertAdapter *encoder_tuner_adapter(const EncoderTuner *tuner);

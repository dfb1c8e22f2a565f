/* What `tune` teaches: exercises made of the study's traces. */
#pragma once

#include "commands/forecast.h"

typedef struct {
    LanguageModel *model;
    GArray *examples, *held_out; /* of FinetuneExample */
    GString *fingerprints;       /* the marks of those that are learnt from */
} FinetuneDataset;

void finetune_dataset_clear(FinetuneDataset *dataset);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FinetuneDataset, finetune_dataset_clear)

typedef struct {
    const char *base;
    PromptFormat format;
    double lambda;   /* the emphasis of an element's tokens */
    double held_out; /* share of the sessions */
    size_t context;
    const char *summaries; /* for forecasts: as summarise_histories() takes it */
    size_t candidates;
} FinetuneDataConfig;

/* Both open the model only once there is something to teach it. */
bool finetune_dataset_of_summaries(CommandContext *context, FinetuneDataConfig config,
                                   FinetuneDataset *dataset, GError **error);
bool finetune_dataset_of_forecasts(CommandContext *context, FinetuneDataConfig config,
                                   FinetuneDataset *dataset, GError **error);

/* UI element attention: an answer's token has the emphasis `lambda` if it is also one of a label or
 * a value, which `details` has one to a line. */
FinetuneExample summary_example(const LanguageModel *model, const char *prompt,
                                const char *intention, const char *details, double lambda);

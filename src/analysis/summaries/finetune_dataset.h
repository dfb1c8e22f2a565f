/* Builds the training examples for a LoRA adapter from a study's traces: prompts with their stated
 * intentions, or multiple-choice questions about the next element. Building a data set loads the
 * base model, whose tokenizer it needs. See adapter_tuning.h for the training itself. */
#pragma once

#include "analysis/forecast/multiple_choice.h"

typedef struct {
    const char *base; /* the model to adapt */
    PromptFormat format;
    double held_out; /* the share of the sessions that is kept for validation */
    /* Only for summaries: */
    bool uses_stored_subgoals; /* and not the rules' */
    double lambda;             /* see summary_example() */
    size_t max_tokens;         /* of an example; longer sessions are left out */
    /* Only for forecasts, and recorded in the adapter: */
    const char
        *summariser; /* what summarised the histories; NULL if the adapter is for summaries */
    size_t candidates;
} FinetuneDataConfig;

/* Zero it before use, and clear it afterwards even if building it failed. */
typedef struct {
    LanguageModel *model;
    GArray *examples, *held_out; /* of FinetuneExample */
    GString *fingerprints;       /* trace_fingerprint() of each training session, between spaces */
    size_t too_long;             /* sessions that were left out */
} FinetuneDataset;

void finetune_dataset_clear(FinetuneDataset *dataset);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FinetuneDataset, finetune_dataset_clear)

/* The sessions that have both a trace and a stated intention: an array of const Session * that the
 * caller frees. */
GPtrArray *sessions_with_targets(const Study *study);

/* `sessions` comes from sessions_with_targets(). Every one of them may turn out too long. */
bool finetune_dataset_of_summaries(const Study *study, const GPtrArray *sessions,
                                   FinetuneDataConfig config, FinetuneDataset *dataset,
                                   GError **error);
bool finetune_dataset_of_forecasts(const Study *study, const NextElementDataset *points,
                                   FinetuneDataConfig config, FinetuneDataset *dataset,
                                   GError **error);

/* An example with SummAct's UI element attention: a token of the intention has the loss weight
 * `lambda` if it also occurs in `details`, the trace's labels and values, and otherwise 1. */
FinetuneExample summary_example(const LanguageModel *model, const char *prompt,
                                const char *intention, const char *details, double lambda);

/* Writes the continuations of many prompts together. What they all begin with is computed once (but
 * for T5), as is a prompt for all its drafts. Each step mixes the next tokens of those under way
 * with the prompts of new ones. */
#pragma once

#include "hub/tokenizer.h"
#include "nn/lora_adapter.h"

enum { MAX_SAMPLES_PER_PROMPT = 64 };

typedef struct {
    const GPtrArray *prompts; /* of arrays of ids, none empty */
    size_t samples;           /* continuations of each, from 1 to MAX_SAMPLES_PER_PROMPT */
    size_t max_new_tokens;    /* tokens of a continuation; with its prompt it must fit the model */
    /* The next token of a draft, or NO_TOKEN to end there. */
    uint32_t (*next_token)(size_t prompt, size_t draft, const float *logits, void *data);
    /* Called as the last draft of each ends, in no fixed order. */
    bool (*on_finished)(size_t prompt, void *data, GError **error);
    void *data;
} GenerationBatch;

/* `adapter` may be NULL. */
bool generation_run(const LlmWeights *net, const LoraAdapter *adapter,
                    const GenerationBatch *generation, const Job *job, GError **error);

/* The id with the highest logit. */
uint32_t logits_argmax(const float *logits, size_t count);

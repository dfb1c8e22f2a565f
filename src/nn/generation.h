/* Generates continuations of many prompts, with continuous batching: each step is one forward pass
 * that mixes the next token of every running sample (decode) with chunks of new prompts (chunked
 * prefill), and a prompt is admitted as soon as the KV cache has room for it.
 *
 * With prefix caching, the tokens that all prompts begin with are computed once (not for T5, whose
 * encoder reads a prompt whole). A prompt's samples also share its keys and values. */
#pragma once

#include "hub/tokenizer.h"
#include "nn/lora_adapter.h"

enum { MAX_SAMPLES_PER_PROMPT = 64 };

typedef struct {
    const GPtrArray *prompts; /* of GArrays of uint32_t token ids, none empty */
    size_t samples;           /* continuations of each prompt, from 1 to MAX_SAMPLES_PER_PROMPT */
    size_t max_new_tokens;    /* of a sample; with its prompt, it must fit the model's context */
    /* The decoding strategy: returns a sample's next token, or NO_TOKEN to end the sample. */
    uint32_t (*next_token)(size_t prompt, size_t sample, const float *logits, void *data);
    /* Called when all of a prompt's samples have ended. Prompts finish in no fixed order. */
    bool (*on_finished)(size_t prompt, void *data, GError **error);
    void *data;
} GenerationBatch;

/* Returns when every prompt is finished. `adapter` may be NULL. The callbacks run on the caller's
 * thread. Fails if `job` is cancelled, the device fails, or `on_finished` does. */
bool generation_run(const LlmWeights *model, const LoraAdapter *adapter,
                    const GenerationBatch *batch, const Job *job, GError **error);

/* The token with the highest logit, as in greedy decoding. */
uint32_t logits_argmax(const float *logits, size_t count);

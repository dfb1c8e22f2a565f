/* Generates continuations of many prompts, with continuous batching: each step is one forward pass
 * that mixes the next token of every running beam (decode) with chunks of new prompts (chunked
 * prefill), and a prompt is admitted as soon as the KV cache has room for it.
 *
 * With prefix caching, the tokens that all prompts begin with are computed once (not for T5, whose
 * encoder reads a prompt whole). A prompt's beams share its keys and values, and a beam that forks
 * has its own ones copied. */
#pragma once

#include "hub/tokenizer.h"
#include "nn/lora_adapter.h"

enum { MAX_BEAM_WIDTH = 64 };

/* A beam of the next step: one of this step's, with a token appended. */
typedef struct {
    uint32_t parent, token;
} Continuation;

typedef struct {
    const GPtrArray *prompts; /* of GArrays of uint32_t token ids, none empty */
    size_t beam_width;        /* the most beams of a prompt, from 1 to MAX_BEAM_WIDTH */
    size_t max_new_tokens;    /* of a beam; with its prompt, it must fit the model's context */
    /* The decoding strategy. `logits` has a row for each of the prompt's `count` beams, of which
     * there is one at first. It fills `next` with the next step's beams and returns their number:
     * at most `beam_width` the first time and `count` later, and 0 to finish the prompt. */
    size_t (*extend)(size_t prompt, const float *logits, size_t count, Continuation *next,
                     void *data);
    /* Called when a prompt has no beam left, or is at the token limit; in no fixed order. */
    bool (*on_finished)(size_t prompt, void *data, GError **error);
    void *data;
    /* For the note that says how long the work will take: how many prompts it has, those of later
     * batches included, or 0 for no note; and the usual length of an answer. */
    size_t announced_prompts, usual_new_tokens;
} GenerationBatch;

/* Returns when every prompt is finished. `adapter` may be NULL. The callbacks run on the caller's
 * thread. Fails if `job` is cancelled, the device fails, or `on_finished` does. */
bool generation_run(const LlmWeights *model, const LoraAdapter *adapter,
                    const GenerationBatch *batch, Job *job, GError **error);

/* The token with the highest logit, as in greedy decoding. */
uint32_t logits_argmax(const float *logits, size_t count);

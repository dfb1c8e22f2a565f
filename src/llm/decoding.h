/* Turns a local language model's logits into text: greedy decoding, or beam search that keeps to
 * what the trace supports. nn/generation.h does the batching. */
#pragma once

#include "llm/chat_client.h"
#include "llm/language_model.h"
#include "nn/generation.h"

typedef enum { PROMPT_FOR_INTENTION, PROMPT_FOR_SUBGOALS } PromptKind;

/* The most tokens that a local model may generate. */
static inline size_t max_answer_tokens(PromptKind kind)
{
    return kind == PROMPT_FOR_INTENTION ? 64 : 96;
}

/* A batch of prompts. The two arrays hold char *, one for each prompt. */
typedef struct {
    PromptKind kind;
    const GPtrArray *prompts;
    const GPtrArray *source_texts; /* what an answer must be faithful to */
    CompletionCallback *on_completion;
    void *data;
    size_t announced_prompts; /* as in GenerationBatch */
} GenerationRequest;

typedef struct {
    bool constrained;  /* penalise what the source text does not support, and repeated n-grams */
    size_t beam_width; /* 1 unless `constrained` */
} DecodingConfig;

/* A description for a summary's provenance, such as "4 beams". It is stored, and compared with
 * stored ones. */
SmallString decoding_name(DecodingConfig decoding);

/* Answers every prompt through the request's callback. An answer does not depend on the other
 * prompts in the request. */
bool decoding_run(const LanguageModel *model, const GenerationRequest *request,
                  DecodingConfig decoding, Job *job, GError **error);

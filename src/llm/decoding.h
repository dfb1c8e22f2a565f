/* Turns a local language model's logits into text: greedy decoding, or constrained top-k sampling
 * followed by minimum Bayes risk (MBR) selection. nn/generation.h does the batching. */
#pragma once

#include "llm/chat_client.h"
#include "llm/encoder.h"
#include "llm/language_model.h"
#include "nn/generation.h"

typedef enum { PROMPT_FOR_INTENTION, PROMPT_FOR_SUBGOALS } PromptKind;

/* The most tokens that a local model may generate. */
static inline size_t max_answer_tokens(PromptKind kind)
{
    return kind == PROMPT_FOR_INTENTION ? 64 : 96;
}

/* A batch of prompts. The three arrays hold char *, one for each prompt. */
typedef struct {
    PromptKind kind;
    const GPtrArray *prompts;
    const GPtrArray *source_texts;   /* an answer may use only the names and numbers in its text */
    const GPtrArray *rule_summaries; /* guide MBR selection; read only with several samples */
    CompletionCallback *on_completion;
    void *data;
} GenerationRequest;

typedef struct {
    bool constrained; /* reject unsupported names and numbers, and repeated n-grams */
    size_t samples;   /* for each prompt; the first is greedy, and MBR selects the answer */
    uint64_t seed;
    SentenceEncoder *reranker; /* embeds the samples for MBR; needed if there are several */
} DecodingConfig;

/* A description for a summary's provenance, such as "16 drafts". It is stored, and compared with
 * stored ones. */
SmallString decoding_name(DecodingConfig decoding);

/* Answers every prompt through the request's callback. An answer does not depend on the other
 * prompts in the request. */
bool decoding_run(const LanguageModel *model, const GenerationRequest *request,
                  DecodingConfig decoding, Job *job, GError **error);

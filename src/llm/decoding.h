/* How a language model's logits become text. */
#pragma once

#include "llm/chat_client.h"
#include "llm/encoder.h"
#include "llm/language_model.h"
#include "nn/generation.h"

typedef enum { PROMPT_FOR_INTENTION, PROMPT_FOR_SUBGOALS } PromptKind;

/* The most that a model here may write. */
static inline size_t max_answer_tokens(PromptKind kind)
{
    return kind == PROMPT_FOR_INTENTION ? 64 : 96;
}

typedef struct {
    PromptKind kind;
    const GPtrArray *prompts; /* of char * */
    const GPtrArray
        *source_texts; /* of char *, for each prompt: all the names and numbers that it has */
    const GPtrArray
        *rule_summaries; /* of char *, for each prompt: the rules' summary; for several drafts */
    CompletionCallback *on_completion;
    void *data;
} GenerationRequest;

/* The first draft takes the likeliest token each time, and the others draw theirs. */
typedef struct {
    bool constrained; /* in the trace, and kept from repeating itself */
    size_t samples;   /* of which the one most like the rest is the answer */
    uint64_t seed;
    SentenceEncoder *reranker; /* of that, if there are several */
} DecodingConfig;

SmallString decoding_name(DecodingConfig decoding);

/* A prompt's answer does not depend on the other prompts. */
bool decoding_run(const LanguageModel *model, const GenerationRequest *request,
                  DecodingConfig decoding, Job *job, GError **error);

/* How a language model's logits become text. */
#pragma once

#include "language/encoder.h"
#include "language/language_model.h"
#include "models/server.h"
#include "nets/generation.h"

typedef enum { ASK_INTENTION, ASK_SUBGOALS } Asking;

/* The most that a model here may write. */
static inline size_t answer_tokens(Asking asking)
{
    return asking == ASK_INTENTION ? 64 : 96;
}

typedef struct {
    Asking asking;
    const GPtrArray *prompts; /* of char * */
    const GPtrArray *traces; /* of char *, for each prompt: all the names and numbers that it has */
    const GPtrArray
        *outlines; /* of char *, for each prompt: the rules' summary; for several drafts */
    Answered *answered;
    void *data;
} Commission;

/* The first draft takes the likeliest token each time, and the others draw theirs. */
typedef struct {
    bool grounded; /* in the trace, and kept from repeating itself */
    size_t drafts; /* of which the one most like the rest is the answer */
    uint64_t seed;
    Encoder *judge; /* of that, if there are several */
} Decoding;

Short decoding_name(Decoding decoding);

/* A prompt's answer does not depend on the other prompts. */
bool drafting_run(const LanguageModel *model, const Commission *commission, Decoding decoding,
                  Job *job, GError **error);

/* Writes the continuations of many prompts together. What they all begin with is computed once (but
 * for T5), as is a prompt for all its drafts. Each step mixes the next tokens of those under way
 * with the prompts of new ones. */
#pragma once

#include "models/tokenizer.h"
#include "nets/adapter.h"

enum { MOST_DRAFTS = 64 };

typedef struct {
    const GPtrArray *prompts; /* of arrays of ids, none empty */
    size_t drafts;            /* continuations of each, from 1 to MOST_DRAFTS */
    size_t most;              /* tokens of a continuation; with its prompt it must fit the model */
    /* The next token of a draft, or NO_TOKEN to end there. */
    uint32_t (*choose)(size_t prompt, size_t draft, const float *logits, void *data);
    /* Called as the last draft of each ends, in no fixed order. */
    bool (*finish)(size_t prompt, void *data, GError **error);
    void *data;
} Generation;

/* `adapter` may be NULL. */
bool generation_run(const LanguageNet *net, const Adapter *adapter, const Generation *generation,
                    const Job *job, GError **error);

/* The id with the highest logit. */
uint32_t logits_best(const float *logits, size_t count);

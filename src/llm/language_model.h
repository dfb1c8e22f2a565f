/* A language model with its tokenizer and perhaps an adapter, found by name and loaded. One thread
 * at a time uses it. */
#pragma once

#include "hub/cache.h"
#include "hub/tokenizer.h"
#include "llm/adapter_files.h"
#include "nn/lora_adapter.h"

#define DEFAULT_LANGUAGE_MODEL "google/flan-t5-base"

typedef struct {
    Device *device;
    WeightFiles *weight_files;
    Tokenizer *tokenizer;
    LlmWeights *net;
    LoraAdapter *adapter; /* or NULL */
    uint32_t eos_token;   /* the token that closes an answer */
} LanguageModel;

/* As hub_model_folder(). It fetches no weights for a model whose network or tokenizer is not
 * supported.
 */
char *language_model_fetch(const char *name, FetchPolicy policy, Job *job, GError **error);

/* Fetches it if need be, but not if it is too large for the memory. `adapter` may be NULL. */
LanguageModel *language_model_open(const char *name, const AdapterFiles *adapter, bool trainable,
                                   Job *job, GError **error);
void language_model_free(LanguageModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LanguageModel, language_model_free)

/* The ids of a prompt. The caller frees them. */
GArray *language_model_encode(const LanguageModel *model, const char *text);
/* Whether it has tokens for all but a twentieth of the letters of valid UTF-8. */
bool language_model_covers(const LanguageModel *model, const char *text);

/* A local language model, with its tokenizer and perhaps a LoRA adapter. Opening one loads all its
 * weights, which takes seconds. One thread at a time may use it. */
#pragma once

#include "hub/cache.h"
#include "hub/tokenizer.h"
#include "llm/adapter_files.h"
#include "llm/chat_template.h"
#include "nn/lora_adapter.h"

#define DEFAULT_LANGUAGE_MODEL "google/flan-t5-base"

typedef struct {
    Device *device;
    WeightFiles *weight_files;
    Tokenizer *tokenizer;
    LlmWeights *net;
    LoraAdapter *adapter; /* NULL if there is none, or it is merged into `net` */
    ChatTemplate chat;    /* CHAT_NONE also if the adapter was tuned without the template */
    uint32_t eos_token;   /* ends an answer */
} LanguageModel;

/* Like hub_model_folder(), but fetches no weights for a model whose network or tokenizer is not
 * supported. */
char *language_model_fetch(const char *name, FetchPolicy policy, Job *job, GError **error);

/* Fetches only the small files that say what chat template the model has. */
bool language_model_chat_family(const char *name, ChatFamily *family, Job *job, GError **error);

/* Downloads the model if need be, unless it would not fit in memory. `adapter` may be NULL. Set
 * `trainable` to fine-tune it; otherwise the adapter is merged. The caller frees the model. */
LanguageModel *language_model_open(const char *name, const AdapterFiles *adapter, bool trainable,
                                   Job *job, GError **error);
void language_model_free(LanguageModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LanguageModel, language_model_free)

/* The token ids (uint32_t) of a prompt, in the model's chat template if that is known. The caller
 * frees them. */
GArray *language_model_encode(const LanguageModel *model, const char *text);
/* How many tokens the text would have as a prompt without a chat template. */
size_t language_model_count_tokens(const LanguageModel *model, const char *text);
/* Whether the tokenizer knows at least 95% of the letters in `text`, which is valid UTF-8. T5
 * lacks most non-Latin scripts. */
bool language_model_covers(const LanguageModel *model, const char *text);

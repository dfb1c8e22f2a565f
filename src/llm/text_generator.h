/* What answers prompts: a language model here, with or without an adapter, or a server. The order
 * of calls is: new, which is cheap; load; then any number of the others. */
#pragma once

#include "data/privacy.h"
#include "llm/decoding.h"
#include "llm/prompts.h"

enum { DEFAULT_CONTEXT_TOKENS = 768 };

typedef struct {
    char *name;              /* says what made an answer; it holds no key */
    PromptFormat format;     /* the adapter's, or else the paper's */
    AdapterFiles *adapter;   /* or NULL */
    ChatServer server;       /* if its `url` is set */
    char *served_model;      /* the name of that one's model */
    const char *base;        /* otherwise */
    LanguageModel *model;    /* once loaded */
    DecodingConfig decoding; /* of a model here */
    size_t context_tokens;   /* the most tokens of a trace in one prompt */
    Masker *masker;          /* of a server's prompts, which need one; the author frees it */
    GHashTable
        *masked_values; /* each prompt that awaits its answer -> the Names of its masked values */
} TextGenerator;

/* `with` is a URL, a model or an adapter, and must outlive it. Where `server` names no model, its
 * only one is meant. */
TextGenerator *generator_new(const char *with, ChatServer server, size_t context, Job *job,
                             GError **error);
void generator_free(TextGenerator *generator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextGenerator, generator_free)

bool generator_load(TextGenerator *generator, Job *job, GError **error);

/* An array of LineRange that the caller frees: as few and as equal as fit a prompt, and empty if
 * the account is. A line or a place that is too long for the model is shortened in the account.
 * NULL if the model has no room for a trace beside the prompt's own words. */
GArray *generator_split_trace(const TextGenerator *generator, PromptTrace *trace, PromptKind kind,
                              GError **error);

/* The prompt for a part of a session's account. In a server's, each private value is a numbered
 * placeholder, which generator_run() puts back into the answer. The caller frees it after that. */
char *generator_prompt(TextGenerator *generator, const PromptTrace *trace, LineRange part,
                       PromptKind kind, const char *session);

bool generator_run(TextGenerator *generator, const GenerationRequest *request, Job *job,
                   GError **error);

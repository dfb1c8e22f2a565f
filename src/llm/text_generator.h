/* Answers prompts with a local language model, with or without an adapter, or with a chat server.
 * The order of calls is: generator_new(), which loads no weights; generator_load(), which loads a
 * local model; then, for each batch, generator_split_trace(), generator_prompt() and
 * generator_run(). */
#pragma once

#include "data/privacy.h"
#include "llm/decoding.h"
#include "llm/prompts.h"

#define DEFAULT_CONTEXT_TOKENS 768

typedef struct {
    char *name;                /* identifies the model in provenance; never holds an API key */
    PromptFormat format;       /* the adapter's, or else SummAct's */
    AdapterFiles *adapter;     /* or NULL */
    ChatServer server;         /* used if its `url` is set */
    char *served_model;        /* owns the string `server.model` */
    const char *base;          /* otherwise, the name of the local model */
    ChatFamily chat;           /* that model's, unless an adapter says what it was tuned with */
    LanguageModel *model;      /* the local model, once loaded */
    DecodingConfig decoding;   /* for the local model */
    size_t context_tokens;     /* the most tokens of a trace in one prompt */
    Masker *masker;            /* required for a server; freed with the generator */
    GHashTable *masked_values; /* unanswered prompt -> StringTable of its masked values */
} TextGenerator;

/* `with` is a URL, a model or an adapter, and must outlive the generator. If `server` names no
 * model, the server's only model is used. */
TextGenerator *generator_new(const char *with, ChatServer server, size_t context_tokens, Job *job,
                             GError **error);
void generator_free(TextGenerator *generator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextGenerator, generator_free)

bool generator_load(TextGenerator *generator, Job *job, GError **error);

/* False if the local model's tokenizer lacks the script of the trace's labels. */
bool generator_can_read(const TextGenerator *generator, const PromptTrace *trace);
/* Splits a trace into as few and as equal ranges as fit in a prompt: an array of LineRange that
 * the caller frees, empty if the trace is. A line or site that is too long for the model is
 * truncated in the trace. Fails if the model has no room for any trace. */
GArray *generator_split_trace(const TextGenerator *generator, PromptTrace *trace, PromptKind kind,
                              GError **error);

/* The prompt for a range of a session's trace. For a server, each private value becomes a numbered
 * placeholder, which generator_run() restores in the answer. The caller frees the prompt after
 * that run. */
char *generator_prompt(TextGenerator *generator, const PromptTrace *trace, LineRange part,
                       PromptKind kind, const char *session);

bool generator_run(TextGenerator *generator, const GenerationRequest *request, Job *job,
                   GError **error);

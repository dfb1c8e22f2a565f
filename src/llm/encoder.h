/* A sentence encoder in sentence-transformers' layout. It embeds texts as unit vectors, whose dot
 * product is their cosine similarity. The order of calls is: fetch, open, perhaps select a device,
 * embed, free. Opening loads the whole network, so keep an encoder for reuse. One thread at a time
 * may use it. */
#pragma once

#include "hub/cache.h"
#include "llm/adapter_files.h"

#define DEFAULT_ENCODER "sentence-transformers/all-MiniLM-L6-v2"

extern const ModelFiles encoder_files;

typedef struct SentenceEncoder SentenceEncoder;

/* What is embedded. The default encoder has a built-in adapter for search and one for goals. */
typedef enum {
    ENCODER_FOR_SENTENCES, /* any text, by the model as it was published */
    ENCODER_FOR_SEARCH,    /* summaries, and the queries that look for them */
    ENCODER_FOR_GOALS,     /* routes (text/route_text.h), and the names of goals */
    ENCODER_PURPOSES,
} EncoderPurpose;

/* "search" or "goals", as `tune --for` and an adapter's metadata have it; else "sentences". */
const char *encoder_purpose_name(EncoderPurpose purpose);

/* A published model, and the adapter to apply to it. */
typedef struct {
    char *base;
    AdapterFiles *adapter; /* may be NULL */
} EncoderChoice;

/* `name` is BUILT_IN_ADAPTER, the folder of an adapter, or a model's name or folder. Fails if the
 * adapter was tuned for another purpose; ENCODER_FOR_SENTENCES takes only an adapter's base.
 * `choice` must be zeroed, and is cleared by the caller either way. */
bool encoder_choose(const char *name, EncoderPurpose purpose, EncoderChoice *choice,
                    GError **error);
void encoder_choice_clear(EncoderChoice *choice);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EncoderChoice, encoder_choice_clear)

/* Like hub_model_folder(), but fetches no weights for a model whose network, modules or tokenizer
 * are not supported. */
char *encoder_fetch(const char *model, FetchPolicy policy, Job *job, GError **error);

SentenceEncoder *encoder_open(const char *folder, Job *job, GError **error);
/* Takes ownership of `adapter`, which may be NULL, even on failure. */
SentenceEncoder *encoder_open_adapted(const char *folder, AdapterFiles *adapter, Job *job,
                                      GError **error);
void encoder_free(SentenceEncoder *encoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SentenceEncoder, encoder_free)

/* Moves the encoder to a GPU, if there is one and embedding `bytes` of text justifies the move. */
bool encoder_select_device(SentenceEncoder *encoder, size_t bytes, Job *job, GError **error);

bool encoder_is_on_gpu(const SentenceEncoder *encoder);
size_t encoder_dimensions(const SentenceEncoder *encoder);
/* NULL if it has none. */
const AdapterFiles *encoder_adapter(const SentenceEncoder *encoder);
/* A digest of the model's files and settings, independent of their location. Stored embeddings are
 * keyed by it. */
const char *encoder_fingerprint(const SentenceEncoder *encoder);

/* Writes one row of encoder_dimensions() floats for each text, and advances the job by its
 * bytes. A text gets the model's document prompt, if it has one, and is truncated to the longest
 * input. Batching affects a row only through a GPU's rounding. */
bool encoder_embed(SentenceEncoder *encoder, const char *const *texts, size_t count, float *vectors,
                   Job *job, GError **error);
/* Like encoder_embed() for one search query, which gets the model's query prompt. */
bool encoder_embed_query(SentenceEncoder *encoder, const char *text, float *vector, Job *job,
                         GError **error);

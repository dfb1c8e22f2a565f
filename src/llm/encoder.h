/* A sentence encoder in sentence-transformers' layout: texts become vectors of length one, whose
 * products say how alike they are in meaning. One thread at a time uses it. */
#pragma once

#include "hub/cache.h"

#define DEFAULT_ENCODER "sentence-transformers/all-MiniLM-L6-v2"

extern const ModelFiles encoder_files;

typedef struct SentenceEncoder SentenceEncoder;

/* As hub_model_folder(), but it fetches no weights for a model whose network, modules or tokenizer
 * are not supported. */
char *encoder_fetch(const char *model, FetchPolicy policy, Job *job, GError **error);

SentenceEncoder *encoder_open(const char *folder, Job *job, GError **error);
void encoder_free(SentenceEncoder *encoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SentenceEncoder, encoder_free)

/* Moves it to a card, if so many bytes of text are worth that. */
bool encoder_select_device(SentenceEncoder *encoder, size_t bytes, Job *job, GError **error);

size_t encoder_dimensions(const SentenceEncoder *encoder);
/* Follows from what is in its files, not from where they are. */
const char *encoder_fingerprint(const SentenceEncoder *encoder);

/* Fills in a row for each text, which depends on the others only by a card's rounding. What is past
 * the model's longest input is not read. The job advances by one for each. Each text gets the
 * model's document prompt, if it has one. */
bool encoder_embed(SentenceEncoder *encoder, const char *const *texts, size_t count, float *vectors,
                   Job *job, GError **error);
/* The same for what is searched for, which gets the model's query prompt instead. */
bool encoder_embed_query(SentenceEncoder *encoder, const char *text, float *vector, Job *job,
                         GError **error);

/* A sentence encoder in sentence-transformers' layout: texts become vectors of length one, whose
 * products say how alike they are in meaning. One thread at a time uses it. */
#pragma once

#include "models/hub.h"

#define DEFAULT_ENCODER "sentence-transformers/all-MiniLM-L6-v2"

extern const ModelFiles encoder_files;

typedef struct Encoder Encoder;

/* As hub_folder(), but it fetches no weights for a model whose network, modules or tokenizer are
 * not supported. */
char *encoder_fetch(const char *model, HubEffort effort, Job *job, GError **error);

Encoder *encoder_open(const char *folder, Job *job, GError **error);
void encoder_free(Encoder *encoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Encoder, encoder_free)

/* Moves it to a card, if so many bytes of text are worth that. */
bool encoder_expect(Encoder *encoder, size_t bytes, Job *job, GError **error);

size_t encoder_width(const Encoder *encoder);
/* Follows from what is in its files, not from where they are. */
const char *encoder_identity(const Encoder *encoder);

/* Fills in a row for each text, which depends on the others only by a card's rounding. What is past
 * the model's longest input is not read. The job advances by one for each. Each text gets the
 * model's document prompt, if it has one. */
bool encoder_embed(Encoder *encoder, const char *const *texts, size_t count, float *vectors,
                   Job *job, GError **error);
/* The same for what is searched for, which gets the model's query prompt instead. */
bool encoder_embed_query(Encoder *encoder, const char *text, float *vector, Job *job,
                         GError **error);

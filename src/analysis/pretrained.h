/* The pretrained models that the analyses use, sentence encoders and language models alike: what
 * state each is in, and fetching one without knowing its kind. */
#pragma once

#include "llm/encoder.h"
#include "llm/language_model.h"
#include "llm/reranker.h"

typedef struct {
    const char *state; /* "ready", "damaged", "not usable", "partly fetched" or "not fetched" */
    const char
        *kind;      /* "encoder", "reranker" or "language model"; NULL if the model is not usable */
    uint64_t bytes; /* in the cache */
    char *folder;   /* NULL unless all its files are here; the caller frees it */
} PretrainedStatus;

bool pretrained_is_default(const char *name);
/* Downloads nothing. */
PretrainedStatus pretrained_status(const char *name, Job *job);
/* Downloads what is missing or fails its checksum. Fails if the model is not supported. */
bool pretrained_fetch(const char *name, Job *job, GError **error);

/* A corpus: the atoms (see lexicon/atoms.h) of a study's sessions in one modality. Making a
 * session's atoms means reading all its events, so they are cached in the workspace. */
#pragma once

#include "analysis/study.h"
#include "store/vocabularies.h"

typedef struct {
    Modality modality;
    StringTable *atoms;   /* the names of the atoms, sorted; includes END_ATOM */
    Sequences *sequences; /* one for each of `sessions`, ending in END_ATOM */
    GPtrArray *sessions;  /* of const Session *: those of the study that have the modality */
} Corpus;

/* Caches the atoms of the sessions that lack them. */
bool corpus_prepare(const Study *study, Modality modality, GError **error);
/* Calls corpus_prepare(), and reads the cache. The corpus borrows the study's sessions. */
Corpus *corpus_load(const Study *study, Modality modality, GError **error);
void corpus_free(Corpus *corpus);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Corpus, corpus_free)

/* The atoms of a study's sessions in one modality. Each session's are cached in the workspace. */
#pragma once

#include "analysis/study.h"

typedef struct {
    Modality modality;
    StringTable *atoms;   /* numbered in byte order; includes End */
    Sequences *sequences; /* one for each session that has atoms, closed by End */
    GPtrArray *sessions;  /* of const Session *: whose they are */
} Corpus;

/* Fills the cache where it is missing, which means reading every event. */
bool corpus_prepare(const Study *study, Modality modality, GError **error);
/* Prepares, and then reads the cache. */
Corpus *corpus_load(const Study *study, Modality modality, GError **error);
void corpus_free(Corpus *corpus);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Corpus, corpus_free)

/* Names as one blob, each ending in NUL; and back, adding to `names`. The array has the number
 * that each got, as a Symbol. The caller frees the results. */
GBytes *string_table_pack(const StringTable *names);
GArray *string_table_unpack(Value blob, StringTable *names);

/* A vocabulary as a JSON file, which another workspace can apply. docs/reference/formats.md has the
 * layout.
 *
 * An activity that is withheld for privacy keeps its place, so that the later ones keep their ids.
 * In a Vocabulary it is the merge of End with End, which never occurs. */
#pragma once

#include "lexicon/atoms.h"
#include "lexicon/vocabulary.h"

typedef struct {
    Modality modality;
    StringTable *atoms; /* the name of each atom */
    Vocabulary *vocabulary;
} VocabularyFile;

/* `descriptions` has the text of each merge to write, or NULL to withhold it. An activity must be
 * withheld if one of its parts is. The caller frees the result. */
char *vocabulary_file_write(VocabularyFile file, const GPtrArray *descriptions);

/* Fails, naming `path`, if the text is no such file, or a damaged or a newer one. The caller frees
 * the result. */
VocabularyFile *vocabulary_file_read(const char *text, const char *path, GError **error);
void vocabulary_file_free(VocabularyFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VocabularyFile, vocabulary_file_free)

bool merge_is_withheld(const StringTable *atoms, const Merge *merge);

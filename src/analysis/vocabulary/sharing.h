/* Saves a vocabulary for other workspaces, and applies one that was saved. An applied vocabulary is
 * kept in the workspace, and lexicon_get_preferred() gives it until lexicon_prefer() is called. */
#pragma once

#include "analysis/vocabulary/lexicon.h"

typedef struct {
    char *text;               /* of the file (see lexicon/vocabulary_file.h); the caller frees it */
    size_t written, withheld; /* activities */
} SavedVocabulary;

/* The first `merges` activities, less those that an export would mask (see data/privacy.h). `text`
 * is NULL on failure. */
SavedVocabulary lexicon_save(const Study *study, const Lexicon *lexicon, size_t merges, bool reveal,
                             GError **error);

/* Applies the vocabulary in a file, and sets `modality` to its own. Nothing changes if the file
 * cannot be read, or the study lacks that modality. `modality` must start as MODALITIES, or as the
 * one that the file must have. */
bool lexicon_apply_file(const Study *study, const char *path, Modality *modality, GError **error);

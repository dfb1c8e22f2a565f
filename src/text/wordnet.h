/* Synonyms from WordNet's database files. They are mapped, not read, and a word costs a few binary
 * searches. An open WordNet never changes, so threads may share it. */
#pragma once

#include "util/string_table.h"

typedef struct WordNet WordNet;

/* Opens the folder that WNSEARCHDIR names, or else /usr/share/wordnet. Returns NULL and sets
 * `error` if a file is missing or plainly cut short. Other damage only loses or garbles entries. */
WordNet *wordnet_open(GError **error);
void wordnet_free(WordNet *wordnet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WordNet, wordnet_free)

/* The words that share a sense with `word`, which is in lower case, or with what it may be an
 * inflection of, in any part of speech. They keep WordNet's capitals, and phrases are left out.
 * Only the commonest `senses` of each part of speech count. The caller frees the set. */
StringTable *wordnet_synonyms(const WordNet *wordnet, const char *word, size_t senses);

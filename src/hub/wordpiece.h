/* BERT's WordPiece tokenizer, with its normaliser. encoder_tokenizer.h adds the special tokens. */
#pragma once

#include "util/json.h"

typedef struct WordPiece WordPiece;

/* `file` is a tokenizer.json, and must outlive the result. Returns NULL if it has another
 * normaliser or pre-tokenizer, no unknown token, or an id that is not below `vocab_size`. */
WordPiece *wordpiece_new(Json *file, size_t vocab_size);
void wordpiece_free(WordPiece *tokenizer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WordPiece, wordpiece_free)

/* Appends the text's ids to `ids` (of uint32_t). It stops after the word with which `ids` reaches
 * `max_length`. */
void wordpiece_encode(const WordPiece *tokenizer, const char *text, size_t max_length, GArray *ids);

/* BERT's WordPiece tokenizer, read from a tokenizer.json. Any number of threads may share one. */
#pragma once

#include "util/error.h"

typedef struct WordPiece WordPiece;

/* Fails unless every id is below `vocab_size`. The caller frees the tokenizer. */
WordPiece *wordpiece_read(const char *folder, size_t vocab_size, GError **error);
void wordpiece_free(WordPiece *tokenizer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WordPiece, wordpiece_free)

/* Appends [CLS], the text's ids and [SEP] to `ids` (of uint32_t), truncating the text so that at
 * most `max_tokens` are added. `max_tokens` must be 2 or more. */
void wordpiece_encode(const WordPiece *tokenizer, const char *text, size_t max_tokens, GArray *ids);

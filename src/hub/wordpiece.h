/* BERT's tokenizer, as a tokenizer.json describes it. Any number of threads may use one. */
#pragma once

#include "util/error.h"

typedef struct WordPiece WordPiece;

/* Every id will be below `id_count`. */
WordPiece *wordpiece_read(const char *folder, size_t vocab_size, GError **error);
void wordpiece_free(WordPiece *tokenizer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WordPiece, wordpiece_free)

/* Appends the text's ids (uint32_t), between those that open and close it: `most` in all, at most,
 * which is 2 or more. */
void wordpiece_encode(const WordPiece *tokenizer, const char *text, size_t max_tokens, GArray *ids);

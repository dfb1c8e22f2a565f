/* A sentence encoder's tokenizer, read from a tokenizer.json: WordPiece (BERT, MPNet), byte-level
 * BPE (RoBERTa) or Unigram (XLM-R), with the two special tokens that the model expects around every
 * text. Several threads may use it at once. */
#pragma once

#include "util/error.h"

typedef struct EncoderTokenizer EncoderTokenizer;

/* Fails unless every id is below `vocab_size`. The caller frees the tokenizer. */
EncoderTokenizer *encoder_tokenizer_read(const char *folder, size_t vocab_size, GError **error);
void encoder_tokenizer_free(EncoderTokenizer *tokenizer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EncoderTokenizer, encoder_tokenizer_free)

/* Appends the opening token ([CLS] or <s>), the text's ids and the closing token to `ids` (of
 * uint32_t). The text is cut so that at most `max_tokens`, which must be 2 or more, are added. */
void encoder_tokenize(EncoderTokenizer *tokenizer, const char *text, size_t max_tokens,
                      GArray *ids);

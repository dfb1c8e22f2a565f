/* A language model's tokenizer, as a tokenizer.json describes it: BPE over bytes (SmolLM2, Qwen,
 * Llama 3), BPE over characters with bytes to fall back on (Mistral, Llama 2), or SentencePiece's
 * unigram model (T5). The name of a special token in a text is only text. One thread at a time uses
 * it. */
#pragma once

#include "hub/model_json.h"

#define NO_TOKEN UINT32_MAX
#define SPACE_MARK "▁"

typedef struct Tokenizer Tokenizer;

/* Each kind's own state follows this. */
struct Tokenizer {
    /* Appends the ids of valid UTF-8. If `ids` is empty the text opens an input, and gets whatever
     * the model expects there. */
    void (*encode)(Tokenizer *tokenizer, const char *text, GArray *ids);
    void (*free)(Tokenizer *tokenizer);
    /* By id: the bytes that it stands for, which may be part of a character. NULL for a special
     * one. */
    char **pieces;
    size_t vocab_size;
    uint32_t unknown; /* stands for characters that it cannot spell; or NO_TOKEN */
};

/* Every id will be below `id_count`. */
Tokenizer *tokenizer_read(const char *folder, size_t vocab_size, GError **error);
void tokenizer_free(Tokenizer *tokenizer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tokenizer, tokenizer_free)

/* An empty array of ids (uint32_t). */
GArray *token_ids_new(void);
void tokenizer_encode(Tokenizer *tokenizer, const char *text, GArray *ids);

/* For tokenizer_read() and the kinds. These two return NULL if the file is not understood. */
Tokenizer *bpe_tokenizer_new(Json *file, size_t vocab_size);
Tokenizer *unigram_tokenizer_new(Json *file, size_t vocab_size);
/* The steps of a stage, which is one itself unless it is a sequence. NULL past the last. */
Json *tokenizer_step(Json *file, const char *stage, const char *list, size_t index);

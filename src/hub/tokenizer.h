/* A language model's tokenizer, read from a tokenizer.json: byte-level BPE (SmolLM2, Qwen, Llama
 * 3), BPE with byte fallback (Mistral, Llama 2), or SentencePiece's unigram model (T5). The name
 * of a special token in a text is encoded as ordinary text. One thread at a time may use a
 * tokenizer. */
#pragma once

#include "hub/model_json.h"

#define NO_TOKEN UINT32_MAX
#define SPACE_MARK "▁"

typedef struct Tokenizer Tokenizer;

/* The common first member of each kind of tokenizer. */
struct Tokenizer {
    /* Appends the ids of valid UTF-8. If `ids` is empty, the text starts an input and gets the
     * BOS token or leading space that the model expects. */
    void (*encode)(Tokenizer *tokenizer, const char *text, GArray *ids);
    void (*free)(Tokenizer *tokenizer);
    /* Each token's bytes, by id; they may be part of a character. NULL for a special token. */
    char **pieces;
    size_t vocab_size;
    uint32_t unknown; /* the id of <unk>, or NO_TOKEN if there is none */
    /* Appends the ids of a whole input, without a BOS token. `parts` ends with NULL; the second,
     * fourth and so on name special tokens, and are text if there is none of that name. NULL for
     * the unigram model. */
    void (*encode_marked)(Tokenizer *tokenizer, const char *const *parts, GArray *ids);
};

/* Fails unless every id is below `vocab_size`. The caller frees the tokenizer. */
Tokenizer *tokenizer_read(const char *folder, size_t vocab_size, GError **error);
void tokenizer_free(Tokenizer *tokenizer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tokenizer, tokenizer_free)

/* An empty array of ids (uint32_t). */
GArray *token_ids_new(void);
/* Calls `encode`, after replacing any invalid UTF-8. */
void tokenizer_encode(Tokenizer *tokenizer, const char *text, GArray *ids);

/* The rest is internal to the tokenizers. The constructors return NULL if the file is not
 * supported. */
Tokenizer *tokenizer_new(Json *file, size_t vocab_size);
Tokenizer *bpe_tokenizer_new(Json *file, size_t vocab_size);
Tokenizer *unigram_tokenizer_new(Json *file, size_t vocab_size);
/* Step `index` of a stage such as "normalizer", which is one step or has a sequence of steps under
 * the key `list`. Returns NULL past the last step. */
Json *tokenizer_step(Json *file, const char *stage, const char *list, size_t index);
/* "BPE", "Unigram" or "WordPiece". Older files do not name it, and are known by their keys. */
const char *tokenizer_model_type(Json *file);

#include "hub/tokenizer.h"

GArray *token_ids_new(void)
{
    return g_array_sized_new(false, false, sizeof(uint32_t), 1);
}

Json *tokenizer_step(Json *file, const char *stage, const char *list, size_t index)
{
    Json *steps = json_at(json_at(file, stage), list);
    if (steps)
        return json_child(steps, index);
    return index == 0 ? json_at(file, stage) : NULL;
}

Tokenizer *tokenizer_read(const char *folder, size_t vocab_size, GError **error)
{
    g_autoptr(Json) file = model_json_read(folder, "tokenizer.json", error);
    if (!file)
        return NULL;
    bool unigram = json_string_equals(file, "model/type", "Unigram");
    Tokenizer *tokenizer = (unigram ? unigram_tokenizer_new : bpe_tokenizer_new)(file, vocab_size);
    g_autofree char *path = g_build_filename(folder, "tokenizer.json", NULL);
    if (!tokenizer)
        model_file_damaged(path, error,
                           "it does not fit the model, or is not Unigram, byte-level BPE or BPE "
                           "with byte fallback");
    return tokenizer;
}

void tokenizer_free(Tokenizer *tokenizer)
{
    for (size_t i = 0; i < tokenizer->vocab_size; i++)
        g_free(tokenizer->pieces[i]);
    g_free(tokenizer->pieces);
    tokenizer->free(tokenizer);
}

void tokenizer_encode(Tokenizer *tokenizer, const char *text, GArray *ids)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    tokenizer->encode(tokenizer, valid, ids);
}

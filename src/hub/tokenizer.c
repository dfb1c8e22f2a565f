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

const char *tokenizer_model_type(Json *file)
{
    const char *type = json_string_at(file, "model/type", NULL);
    if (type)
        return type;
    if (json_at(file, "model/merges"))
        return "BPE";
    return json_is(json_at(file, "model/vocab"), JSON_ARRAY) ? "Unigram" : "WordPiece";
}

Tokenizer *tokenizer_new(Json *file, size_t vocab_size)
{
    if (g_str_equal(tokenizer_model_type(file), "Unigram"))
        return unigram_tokenizer_new(file, vocab_size);
    return bpe_tokenizer_new(file, vocab_size);
}

Tokenizer *tokenizer_read(const char *folder, size_t vocab_size, GError **error)
{
    g_autoptr(Json) file = model_json_read(folder, "tokenizer.json", error);
    if (!file)
        return NULL;
    Tokenizer *tokenizer = tokenizer_new(file, vocab_size);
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

#include "models/tokenizer.h"

GArray *tokens_new(void)
{
    return g_array_sized_new(false, false, sizeof(uint32_t), 1);
}

Config *tokenizer_step(Config *file, const char *stage, const char *list, size_t index)
{
    Config *steps = config_at(config_at(file, stage), list);
    return steps ? config_item(steps, index) : index == 0 ? config_at(file, stage) : NULL;
}

Tokenizer *tokenizer_read(const char *folder, size_t id_count, GError **error)
{
    g_autoptr(Config) file = config_read(folder, "tokenizer.json", error);
    if (!file)
        return NULL;
    bool unigram = config_says(file, "model/type", "Unigram");
    Tokenizer *tokenizer = (unigram ? unigram_tokenizer_new : pair_tokenizer_new)(file, id_count);
    g_autofree char *path = g_build_filename(folder, "tokenizer.json", NULL);
    if (!tokenizer)
        model_file_damaged(path, error,
                           "it does not fit the model, or is not Unigram, BPE over bytes or BPE "
                           "with byte fallback");
    return tokenizer;
}

void tokenizer_free(Tokenizer *tokenizer)
{
    for (size_t i = 0; i < tokenizer->id_count; i++)
        g_free(tokenizer->pieces[i]);
    g_free(tokenizer->pieces);
    tokenizer->free(tokenizer);
}

void tokenizer_encode(Tokenizer *tokenizer, const char *text, GArray *ids)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    tokenizer->encode(tokenizer, valid, ids);
}

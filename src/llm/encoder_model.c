#include "llm/encoder_model.h"

#include "hub/tokenizer.h"

static bool check_headless(Json *json, GError **error)
{
    const char *architecture = model_architecture(json);
    if (!g_regex_match_simple(
            "^((Bert|DistilBert|Roberta|XLMRoberta|MPNet)(Model|ForMaskedLM|ForPreTraining))?$",
            architecture, G_REGEX_RAW, 0))
        return fail(error,
                    "it is a %s, not a sentence encoder\n  the hidden states of a reranker, "
                    "classifier or tagger are no embeddings",
                    text_excerpt(architecture).text);
    return true;
}

Json *encoder_model_read_config(const char *folder, const char *name, BertConfig *network,
                                GError **error)
{
    g_autoptr(Json) config = model_json_read(folder, "config.json", error);
    if (!config || (bert_read_config(config, network, error) && check_headless(config, error)))
        return g_steal_pointer(&config);
    g_prefix_error(error, "%s: ", name);
    return NULL;
}

EncoderModel *encoder_model_open(const char *folder, AdapterFiles *adapter, GError **error)
{
    g_autoptr(EncoderModel) model = g_new(EncoderModel, 1);
    *model = (EncoderModel){.weights_path = g_build_filename(folder, ENCODER_WEIGHTS_FILE, NULL),
                            .adapter = adapter};
    model->json = encoder_model_read_config(folder, folder, &model->network, error);
    if (!model->json || !encoder_config_read(folder, &model->settings, error))
        return NULL;
    model->settings.max_tokens = CLAMP(model->settings.max_tokens, 2, model->network.max_length);
    if (adapter && !bert_check_adapter(&model->network, encoder_model_adapter(model),
                                       adapter->is_built_in ? NULL : error)) {
        if (!adapter->is_built_in)
            return NULL;
        /* A mirror has another model under the default one's name, which still works untuned. */
        g_clear_pointer(&model->adapter, adapter_files_free);
    }
    model->tokenizer = encoder_tokenizer_read(folder, model->network.vocab_size, error);
    model->weights = model->tokenizer ? safetensors_open(model->weights_path, error) : NULL;
    return model->weights ? g_steal_pointer(&model) : NULL;
}

void encoder_model_free(EncoderModel *model)
{
    g_clear_pointer(&model->tokenizer, encoder_tokenizer_free);
    g_clear_pointer(&model->weights, safetensors_close);
    g_clear_pointer(&model->adapter, adapter_files_free);
    json_free(model->json);
    encoder_config_clear(&model->settings);
    g_free(model->weights_path);
    g_free(model);
}

PeftAdapter encoder_model_adapter(const EncoderModel *model)
{
    return model->adapter ? (PeftAdapter){model->adapter->config, model->adapter->weights}
                          : (PeftAdapter){0};
}

PackedTexts packed_texts_new(void)
{
    return (PackedTexts){token_ids_new(), g_array_append_vals(token_ids_new(), &(uint32_t){0}, 1)};
}

void packed_texts_clear(PackedTexts *texts)
{
    g_array_unref(texts->ids);
    g_array_unref(texts->starts);
}

void packed_texts_add(PackedTexts texts, const EncoderModel *model, const char *prompt,
                      const char *text)
{
    g_autofree char *whole = g_strconcat(prompt, text, NULL);
    g_autofree char *valid = model->settings.lowercases ? g_utf8_make_valid(whole, -1) : NULL;
    g_autofree char *lower = valid ? g_utf8_strdown(valid, -1) : NULL;
    encoder_tokenize(model->tokenizer, lower ? lower : whole, model->settings.max_tokens,
                     texts.ids);
    g_array_append_vals(texts.starts, &(uint32_t){texts.ids->len}, 1);
}

TokenBatch packed_texts_batch(PackedTexts texts)
{
    return (TokenBatch){&g_array_index(texts.ids, uint32_t, 0),
                        &g_array_index(texts.starts, uint32_t, 0), texts.starts->len - 1, NULL};
}

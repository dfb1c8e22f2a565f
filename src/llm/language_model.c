#include "llm/language_model.h"

#include "tensor/device_select.h"

#define MIN_TOKENS 5000 /* a low estimate of the work, for choosing a device */

/* SIZE_MAX if the configuration names none. */
static size_t eos_token_of(Json *config)
{
    Json *ends = json_at(config, "eos_token_id");
    return json_count_at(json_is(ends, JSON_ARRAY) ? json_child(ends, 0) : ends, "", SIZE_MAX);
}

static Json *fetch_config(const char *name, FetchPolicy policy, LlmArchitecture *architecture,
                          Job *job, GError **error)
{
    g_autofree char *folder = hub_model_folder(
        name, (ModelFiles){.required = FILE_LIST("config.json"), .optional = FILE_LIST(NULL)},
        policy, job, error);
    g_autoptr(Json) config = folder ? model_json_read(folder, "config.json", error) : NULL;
    if (!config)
        return NULL;
    if (!llm_read_architecture(config, architecture, error)) {
        g_prefix_error(error, "%s: ", name);
        return NULL;
    }
    if (eos_token_of(config) >= architecture->vocab_size) {
        model_file_damaged(folder, error, "its config.json has no eos_token_id");
        return NULL;
    }
    return g_steal_pointer(&config);
}

static Tokenizer *fetch_tokenizer(const char *name, FetchPolicy policy,
                                  const LlmArchitecture *architecture, Job *job, GError **error)
{
    g_autofree char *folder = hub_model_folder(
        name, (ModelFiles){.required = FILE_LIST("tokenizer.json"), .optional = FILE_LIST(NULL)},
        policy, job, error);
    return folder ? tokenizer_read(folder, architecture->vocab_size, error) : NULL;
}

/* T5 is no chat model, so the hub is not asked. Clear the template after a success. */
static bool fetch_chat_template(const char *name, FetchPolicy policy,
                                const LlmArchitecture *architecture, ChatTemplate *template,
                                Job *job, GError **error)
{
    *template = (ChatTemplate){.family = CHAT_NONE};
    if (is_t5(architecture))
        return true;
    ModelFiles files = {.required = FILE_LIST(NULL),
                        .optional = FILE_LIST(CHAT_CONFIG_FILE, CHAT_TEMPLATE_FILE)};
    g_autofree char *folder = hub_model_folder(name, files, policy, job, error);
    return folder && chat_template_read(folder, template, error);
}

bool language_model_chat_family(const char *name, ChatFamily *family, Job *job, GError **error)
{
    LlmArchitecture architecture = {0};
    g_autoptr(Json) config = fetch_config(name, FETCH_MISSING, &architecture, job, error);
    g_auto(ChatTemplate) template = {0};
    if (!config || !fetch_chat_template(name, FETCH_MISSING, &architecture, &template, job, error))
        return false;
    *family = template.family;
    return true;
}

/* An adapter gets the prompts that it was tuned on. */
static bool choose_chat_template(LanguageModel *model, const char *name,
                                 const LlmArchitecture *architecture, AdapterChat tuned_with,
                                 Job *job, GError **error)
{
    if (tuned_with == TUNED_WITHOUT_TEMPLATE)
        return true;
    if (!fetch_chat_template(name, FETCH_MISSING, architecture, &model->chat, job, error))
        return false;
    if (!chat_template_is_known(&model->chat))
        return tuned_with != TUNED_WITH_TEMPLATE ||
               fail(error, "the adapter was tuned with a chat template, which %s lacks", name);
    return model->tokenizer->encode_marked ||
           fail(error, "%s has a chat template, which needs a BPE tokenizer", name);
}

static char *fetch_weights(const char *name, FetchPolicy policy, Job *job, GError **error)
{
    /* If a single weight file is cached, there is no need to ask the hub for an index. */
    g_autofree char *whole = hub_model_folder(
        name, (ModelFiles){.required = FILE_LIST(SINGLE_WEIGHT_FILE), .optional = FILE_LIST(NULL)},
        FETCH_NEVER, job, NULL);
    g_autofree char *folder =
        hub_model_folder(name,
                         (ModelFiles){.required = FILE_LIST(NULL),
                                      .optional = FILE_LIST(whole ? NULL : WEIGHT_INDEX_FILE)},
                         policy, job, error);
    g_auto(GStrv) shards = folder ? weight_file_names(folder, error) : NULL;
    return shards
               ? hub_model_folder(name, (ModelFiles){(const char *const *)shards, FILE_LIST(NULL)},
                                  policy, job, error)
               : NULL;
}

char *language_model_fetch(const char *name, FetchPolicy policy, Job *job, GError **error)
{
    LlmArchitecture architecture = {0};
    g_autoptr(Json) config = fetch_config(name, policy, &architecture, job, error);
    g_autoptr(Tokenizer) tokenizer =
        config ? fetch_tokenizer(name, policy, &architecture, job, error) : NULL;
    g_auto(ChatTemplate) template = {0};
    return tokenizer && fetch_chat_template(name, policy, &architecture, &template, job, error)
               ? fetch_weights(name, policy, job, error)
               : NULL;
}

/* Fails unless the weights fit in the device's memory. On the CPU, loading for tuning also needs
 * room for the largest matrix as floats. */
static bool check_memory(const char *name, Device *device, const LlmArchitecture *architecture,
                         bool trainable, GError **error)
{
    uint64_t needed = llm_weights_bytes(device, architecture, trainable);
    if (trainable && !device->is_gpu)
        needed += architecture->vocab_size * architecture->width * sizeof(float);
    uint64_t available = device->ops->free_bytes(device);
    g_autofree char *needs = g_format_size(needed);
    g_autofree char *has = g_format_size(available);
    return needed <= available ||
           device_fail_out_of_memory(
               device, error,
               "for %s, which needs %s%s where %s is free\n  choose a smaller model%s", name, needs,
               trainable ? " to be tuned" : "", has,
               trainable ? "" : ", or give --with the URL of a server");
}

LanguageModel *language_model_open(const char *name, const AdapterFiles *adapter, bool trainable,
                                   Job *job, GError **error)
{
    LlmArchitecture architecture = {0};
    g_autoptr(Json) config = fetch_config(name, FETCH_MISSING, &architecture, job, error);
    if (!config || (adapter && !adapter_check_weights(&architecture, adapter->config,
                                                      adapter->weights, error)))
        return NULL;
    Device *device = device_select_and_open(job, MIN_TOKENS * llm_flops(&architecture), error);
    if (!device)
        return NULL;
    g_autoptr(LanguageModel) model = g_new(LanguageModel, 1);
    *model = (LanguageModel){.device = device, .eos_token = (uint32_t)eos_token_of(config)};
    if (!check_memory(name, device, &architecture, trainable, error))
        return NULL;
    model->tokenizer = fetch_tokenizer(name, FETCH_MISSING, &architecture, job, error);
    if (!model->tokenizer ||
        !choose_chat_template(model, name, &architecture, adapter ? adapter->chat : TUNED_UNKNOWN,
                              job, error))
        return NULL;
    g_autofree char *folder = fetch_weights(name, FETCH_MISSING, job, error);
    model->weight_files = folder ? weight_files_open(folder, error) : NULL;
    if (!model->weight_files)
        return NULL;
    LlmSource source = {config, model->weight_files, .trainable = trainable};
    if (adapter && !trainable)
        source.adapter = (PeftAdapter){adapter->config, adapter->weights};
    model->net = llm_weights_new(model->device, source, job, error);
    if (!model->net)
        return NULL;
    if (adapter && trainable) {
        model->adapter = adapter_read(model->net, adapter->config, adapter->weights, error);
        if (!model->adapter)
            return NULL;
    }
    return g_steal_pointer(&model);
}

void language_model_free(LanguageModel *model)
{
    g_clear_pointer(&model->adapter, adapter_free);
    g_clear_pointer(&model->net, llm_weights_free);
    g_clear_pointer(&model->tokenizer, tokenizer_free);
    g_clear_pointer(&model->weight_files, g_ptr_array_unref);
    chat_template_clear(&model->chat);
    device_close(model->device);
    g_free(model);
}

static GArray *encode_plain(const LanguageModel *model, const char *text)
{
    GArray *ids = token_ids_new();
    if (!is_t5(&model->net->config)) {
        tokenizer_encode(model->tokenizer, text, ids);
        return ids;
    }
    g_autoptr(GString) line = g_string_new(text); /* T5 has no token for a line feed */
    g_string_replace(line, "\n", "; ", 0);
    tokenizer_encode(model->tokenizer, line->str, ids);
    return g_array_append_vals(ids, &model->eos_token, 1);
}

GArray *language_model_encode(const LanguageModel *model, const char *text)
{
    if (!chat_template_is_known(&model->chat))
        return encode_plain(model, text);
    GArray *ids = token_ids_new();
    chat_template_encode(&model->chat, model->tokenizer, text, ids);
    return ids;
}

size_t language_model_count_tokens(const LanguageModel *model, const char *text)
{
    g_autoptr(GArray) ids = encode_plain(model, text);
    return ids->len;
}

bool language_model_covers(const LanguageModel *model, const char *text)
{
    size_t letters = 0;
    size_t unknown = 0;
    g_autoptr(GArray) ids = token_ids_new();
    for (const char *at = text; model->tokenizer->unknown != NO_TOKEN && *at;
         at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        letters += g_unichar_isalpha(character) != 0;
        if (character < 0x80 || !g_unichar_isalpha(character))
            continue;
        tokenizer_encode(model->tokenizer,
                         small_printf("%.*s", (int)(g_utf8_next_char(at) - at), at).text,
                         g_array_set_size(ids, 0));
        unknown +=
            ids->len > 0 && g_array_index(ids, uint32_t, ids->len - 1) == model->tokenizer->unknown;
    }
    return 20 * unknown <= letters; /* at most 5% of the letters are unknown */
}

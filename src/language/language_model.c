#include "language/language_model.h"

#include "compute/devices.h"

#define FEWEST_TOKENS 5000 /* that a model is likely to be loaded for */

/* SIZE_MAX if the configuration names none. */
static size_t end_token(Config *config)
{
    Config *ends = config_at(config, "eos_token_id");
    return config_count(YAJL_IS_ARRAY(ends) ? config_item(ends, 0) : ends, "", SIZE_MAX);
}

static Config *fetch_config(const char *name, HubEffort effort, NetShape *shape, Job *job,
                            GError **error)
{
    g_autofree char *folder = hub_folder(
        name, (ModelFiles){FILE_LIST("config.json"), FILE_LIST(NULL)}, effort, job, error);
    g_autoptr(Config) config = folder ? config_read(folder, "config.json", error) : NULL;
    if (!config)
        return NULL;
    if (!net_shape(config, shape, error)) {
        g_prefix_error(error, "%s: ", name);
        return NULL;
    }
    if (end_token(config) >= shape->ids) {
        model_file_damaged(folder, error, "its config.json has no eos_token_id");
        return NULL;
    }
    return g_steal_pointer(&config);
}

static Tokenizer *fetch_tokenizer(const char *name, HubEffort effort, const NetShape *shape,
                                  Job *job, GError **error)
{
    g_autofree char *folder = hub_folder(
        name, (ModelFiles){FILE_LIST("tokenizer.json"), FILE_LIST(NULL)}, effort, job, error);
    return folder ? tokenizer_read(folder, shape->ids, error) : NULL;
}

static char *fetch_weights(const char *name, HubEffort effort, Job *job, GError **error)
{
    /* Where the weights are here already, there is no need to ask whether they have an index. */
    g_autofree char *whole = hub_folder(
        name, (ModelFiles){FILE_LIST(SINGLE_SHARD), FILE_LIST(NULL)}, HUB_LOOK, job, NULL);
    g_autofree char *folder =
        hub_folder(name, (ModelFiles){FILE_LIST(NULL), FILE_LIST(whole ? NULL : SHARD_INDEX)},
                   effort, job, error);
    g_auto(GStrv) shards = folder ? shard_names(folder, error) : NULL;
    return shards ? hub_folder(name, (ModelFiles){(const char *const *)shards, FILE_LIST(NULL)},
                               effort, job, error)
                  : NULL;
}

char *language_model_fetch(const char *name, HubEffort effort, Job *job, GError **error)
{
    NetShape shape = {0};
    g_autoptr(Config) config = fetch_config(name, effort, &shape, job, error);
    g_autoptr(Tokenizer) tokenizer =
        config ? fetch_tokenizer(name, effort, &shape, job, error) : NULL;
    return tokenizer ? fetch_weights(name, effort, job, error) : NULL;
}

/* The largest matrix passes through the host's memory as floats. */
static bool fits(const char *name, Device *device, const NetShape *shape, bool trainable,
                 GError **error)
{
    uint64_t needed = net_bytes(device, shape, trainable) +
                      (device->is_card ? 0 : shape->ids * shape->width * sizeof(float));
    uint64_t present = device->run->free_bytes(device);
    g_autofree char *needs = g_format_size(needed);
    g_autofree char *has = g_format_size(present);
    return needed <= present ||
           device_is_full(device, error,
                          "for %s, which needs %s%s where %s is free\n  choose a smaller model%s",
                          name, needs, trainable ? " to be tuned" : "", has,
                          trainable ? "" : ", or give --with the URL of a server");
}

LanguageModel *language_model_open(const char *name, const AdapterFiles *adapter, bool trainable,
                                   Job *job, GError **error)
{
    NetShape shape = {0};
    g_autoptr(Config) config = fetch_config(name, HUB_FETCH, &shape, job, error);
    if (!config ||
        (adapter && !adapter_check_weights(&shape, adapter->config, adapter->weights, error)))
        return NULL;
    Device *device = device_open(job, FEWEST_TOKENS * net_work(&shape), error);
    if (!device)
        return NULL;
    g_autoptr(LanguageModel) model = g_new(LanguageModel, 1);
    *model = (LanguageModel){.device = device, .end = (uint32_t)end_token(config)};
    if (!fits(name, device, &shape, trainable, error))
        return NULL;
    model->tokenizer = fetch_tokenizer(name, HUB_FETCH, &shape, job, error);
    g_autofree char *folder = model->tokenizer ? fetch_weights(name, HUB_FETCH, job, error) : NULL;
    model->shards = folder ? shards_open(folder, error) : NULL;
    model->net =
        model->shards ? net_new(model->device, config, model->shards, trainable, job, error) : NULL;
    if (model->net && adapter)
        model->adapter = adapter_read(model->net, adapter->config, adapter->weights, error);
    return model->net && (!adapter || model->adapter) ? g_steal_pointer(&model) : NULL;
}

void language_model_free(LanguageModel *model)
{
    g_clear_pointer(&model->adapter, adapter_free);
    g_clear_pointer(&model->net, net_free);
    g_clear_pointer(&model->tokenizer, tokenizer_free);
    g_clear_pointer(&model->shards, g_ptr_array_unref);
    device_close(model->device);
    g_free(model);
}

GArray *language_model_encode(const LanguageModel *model, const char *text)
{
    GArray *ids = tokens_new();
    if (!is_t5(&model->net->shape)) {
        tokenizer_encode(model->tokenizer, text, ids);
        return ids;
    }
    g_autoptr(GString) line = g_string_new(text); /* it has no token for a line feed */
    g_string_replace(line, "\n", "; ", 0);
    tokenizer_encode(model->tokenizer, line->str, ids);
    return g_array_append_vals(ids, &model->end, 1);
}

bool language_model_spells(const LanguageModel *model, const char *text)
{
    size_t letters = 0;
    size_t lost = 0;
    g_autoptr(GArray) ids = tokens_new();
    for (const char *at = text; model->tokenizer->unknown != NO_TOKEN && *at;
         at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        letters += g_unichar_isalpha(character) != 0;
        if (character < 0x80 || !g_unichar_isalpha(character))
            continue;
        tokenizer_encode(model->tokenizer,
                         text_short("%.*s", (int)(g_utf8_next_char(at) - at), at).text,
                         g_array_set_size(ids, 0));
        lost +=
            ids->len > 0 && g_array_index(ids, uint32_t, ids->len - 1) == model->tokenizer->unknown;
    }
    return 20 * lost <= letters;
}

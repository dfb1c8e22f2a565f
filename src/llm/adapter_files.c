#include "llm/adapter_files.h"

#include "llm/built_in_adapters.h"
#include "nn/peft.h"

bool adapter_name_is_built_in(const char *name)
{
    return word_in_list(name, BUILT_IN_ADAPTER " " LARGE_BUILT_IN_ADAPTER);
}

bool adapter_exists(const char *name)
{
    g_autofree char *config = g_build_filename(name, ADAPTER_CONFIG_FILE, NULL);
    return adapter_name_is_built_in(name) || g_file_test(config, G_FILE_TEST_EXISTS);
}

/* `built_in` is NULL for an adapter in the folder `name`. */
static AdapterFiles *open_files(const char *name, const BuiltInAdapter *built_in, GError **error)
{
    g_autoptr(AdapterFiles) files = g_new0(AdapterFiles, 1);
    files->is_built_in = built_in != NULL;
    files->config = built_in ? model_json_parse(built_in->config, name, error)
                             : model_json_read(name, ADAPTER_CONFIG_FILE, error);
    if (!files->config)
        return NULL;
    if (!adapter_check_config(files->config, error)) {
        g_prefix_error(error, "%s: ", name);
        return NULL;
    }
    g_autoptr(GBytes) own =
        built_in
            ? g_bytes_new_static(built_in->weights, (size_t)(built_in->end - built_in->weights))
            : NULL;
    g_autofree char *path = g_build_filename(name, ADAPTER_WEIGHTS_FILE, NULL);
    files->weights =
        built_in ? safetensors_from_bytes(own, name, error) : safetensors_open(path, error);
    if (!files->weights)
        return NULL;
    files->base = json_string_at(files->config, "base_model_name_or_path", NULL);
    if (!files->base) {
        fail(error, "%s: its " ADAPTER_CONFIG_FILE " does not say which model it adapts", name);
        return NULL;
    }
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    safetensors_fingerprint(files->weights, checksum);
    files->name =
        g_strdup_printf("%s + adapter %.8s", files->base, g_checksum_get_string(checksum));
    files->forecasts = g_str_equal(safetensors_metadata(files->weights, "for", ""), "forecasts");
    const char *wording = safetensors_metadata(files->weights, "wording", "paper");
    if (!wording_from_name(wording, &files->format.wording)) {
        fail(error, "%s was tuned on the wording \"%s\", which needs a newer actlex", name,
             text_excerpt(wording).text);
        return NULL;
    }
    files->format.has_subgoals =
        !g_str_equal(safetensors_metadata(files->weights, "subgoals", ""), "none");
    if (safetensors_metadata(files->weights, "chat_template", NULL))
        files->chat = TUNED_WITH_TEMPLATE;
    else if (safetensors_metadata(files->weights, "wording", NULL))
        files->chat = TUNED_WITHOUT_TEMPLATE;
    files->summariser = safetensors_metadata(files->weights, "summaries", "none");
    files->candidates =
        g_ascii_strtoull(safetensors_metadata(files->weights, "candidates", ""), NULL, 10);
    files->answers_with_letters =
        g_str_equal(safetensors_metadata(files->weights, "answers", "letters"), "letters");
    return g_steal_pointer(&files);
}

AdapterFiles *adapter_files_open(const char *name, GError **error)
{
    return adapter_files_open_for(name, "summaries", error);
}

AdapterFiles *adapter_files_open_for(const char *name, const char *purpose, GError **error)
{
    if (g_str_equal(name, LARGE_BUILT_IN_ADAPTER))
        return open_files(name, built_in_adapter("summaries_large"), error);
    return open_files(name, g_str_equal(name, BUILT_IN_ADAPTER) ? built_in_adapter(purpose) : NULL,
                      error);
}

void adapter_files_free(AdapterFiles *files)
{
    json_free(files->config);
    g_clear_pointer(&files->weights, safetensors_close);
    g_free(files->name);
    g_free(files);
}

SmallString trace_fingerprint(const char *session, const Timeline *timeline)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(checksum, (const unsigned char *)session, -1);
    for (size_t i = 0; i < timeline->count; i++)
        if (timeline->events[i].label)
            g_checksum_update(checksum, (const unsigned char *)timeline->events[i].label, -1);
    return small_printf("%.10s", g_checksum_get_string(checksum));
}

bool adapter_trained_on(const AdapterFiles *files, const char *session, const Timeline *timeline)
{
    return strstr(safetensors_metadata(files->weights, "traces", ""),
                  trace_fingerprint(session, timeline).text) != NULL;
}

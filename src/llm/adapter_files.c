#include "llm/adapter_files.h"

#include "nn/lora_adapter.h"

#define BUILT_IN_FOLDER "adapters/summaries/"

/* The weights are too large to go through the compiler as the other built-in files do. */
__asm__(".pushsection .rodata\n"
        "built_in_config: .incbin \"" BUILT_IN_FOLDER ADAPTER_CONFIG_FILE "\"\n"
        ".byte 0\n"
        "built_in_weights: .incbin \"" BUILT_IN_FOLDER ADAPTER_WEIGHTS_FILE "\"\n"
        "built_in_end: .balign 8\n"
        "built_in_size: .quad built_in_end - built_in_weights\n"
        ".popsection");
extern __attribute__((visibility("hidden"))) const char built_in_config[], built_in_weights[];
extern __attribute__((visibility("hidden"))) const uint64_t built_in_size;

bool adapter_exists(const char *name)
{
    g_autofree char *config = g_build_filename(name, ADAPTER_CONFIG_FILE, NULL);
    return g_str_equal(name, BUILT_IN_ADAPTER) || g_file_test(config, G_FILE_TEST_EXISTS);
}

AdapterFiles *adapter_files_open(const char *name, GError **error)
{
    bool built_in = g_str_equal(name, BUILT_IN_ADAPTER);
    g_autoptr(AdapterFiles) files = g_new0(AdapterFiles, 1);
    files->config = built_in ? model_json_parse(built_in_config, name, error)
                             : model_json_read(name, ADAPTER_CONFIG_FILE, error);
    if (!files->config)
        return NULL;
    if (!adapter_check_config(files->config, error)) {
        g_prefix_error(error, "%s: ", name);
        return NULL;
    }
    g_autoptr(GBytes) own = g_bytes_new_static(built_in_weights, built_in_size);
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
    files->format = (PromptFormat){
        g_str_equal(safetensors_metadata(files->weights, "wording", ""), "short") ? WORDING_SHORT
                                                                                  : WORDING_PAPER,
        !g_str_equal(safetensors_metadata(files->weights, "subgoals", ""), "none")};
    files->summariser = safetensors_metadata(files->weights, "summaries", "none");
    files->candidates =
        g_ascii_strtoull(safetensors_metadata(files->weights, "candidates", ""), NULL, 10);
    return g_steal_pointer(&files);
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

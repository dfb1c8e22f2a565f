#include "analysis/pretrained.h"

bool pretrained_is_default(const char *name)
{
    return g_str_equal(name, DEFAULT_ENCODER) || g_str_equal(name, DEFAULT_LANGUAGE_MODEL) ||
           g_str_equal(name, DEFAULT_RERANKER);
}

PretrainedStatus pretrained_status(const char *name, Job *job)
{
    PretrainedStatus status = {.kind = "language model",
                               .bytes = hub_model_bytes(name),
                               .folder = language_model_fetch(name, FETCH_NEVER, job, NULL)};
    if (g_str_equal(name, DEFAULT_RERANKER)) {
        status.folder = reranker_fetch(FETCH_NEVER, job, NULL);
        status.kind = "reranker";
    } else if (!status.folder) {
        status.folder = encoder_fetch(name, FETCH_NEVER, job, NULL);
        if (!g_str_equal(name, DEFAULT_LANGUAGE_MODEL))
            status.kind = "encoder";
    }
    if (status.folder) {
        g_autoptr(WeightFiles) weights = weight_files_open(status.folder, NULL);
        status.state = weights ? "ready" : "damaged";
    } else if (pretrained_is_default(name)) {
        status.state = status.bytes > 0 ? "partly fetched" : "not fetched";
    } else {
        status.state = "not usable";
        status.kind = NULL;
    }
    return status;
}

bool pretrained_fetch(const char *name, Job *job, GError **error)
{
    if (g_str_equal(name, DEFAULT_RERANKER)) {
        g_autofree char *folder = reranker_fetch(FETCH_REPAIR, job, error);
        return folder != NULL;
    }
    ModelFiles first = {FILE_LIST("config.json"), FILE_LIST(NULL)};
    g_autofree char *partial = hub_model_folder(name, first, FETCH_REPAIR, job, error);
    g_autoptr(Json) config = partial ? model_json_read(partial, "config.json", error) : NULL;
    if (!config)
        return false;
    if (word_in_list(json_string_at(config, "model_type", ""), LLM_MODEL_TYPES)) {
        g_autofree char *folder = language_model_fetch(name, FETCH_REPAIR, job, error);
        return folder != NULL;
    }
    /* Anything else must be an encoder, which is small enough to check by opening it. */
    g_autofree char *folder = encoder_fetch(name, FETCH_REPAIR, job, error);
    g_autoptr(SentenceEncoder) encoder = folder ? encoder_open(folder, job, error) : NULL;
    return encoder != NULL;
}

#include "llm/encoder_config.h"

#include "hub/model_json.h"
#include "llm/encoder.h"
#include "util/text.h"

#define MODULES_FILE "modules.json"
#define LIMITS_FILE "sentence_bert_config.json"
#define PROMPTS_FILE "config_sentence_transformers.json"
#define TOKENIZER_FILE "tokenizer_config.json"
#define DEFAULT_POOLING_FILE "1_Pooling/config.json"

/* Checks the list of modules. `*pooling_file` receives the path, within the folder, of the pooling
 * module's configuration, which the caller frees; it stays NULL if the model has no such list. */
static bool read_modules(const char *folder, char **pooling_file, GError **error)
{
    g_autoptr(Json) modules = model_json_read_optional(folder, MODULES_FILE, error);
    if (!modules)
        return false;
    for (size_t i = 0; json_child(modules, i); i++) {
        const char *type = json_string_at(json_child(modules, i), "type", "");
        const char *name = strrchr(type, '.') ? strrchr(type, '.') + 1 : type;
        const char *path = json_string_at(json_child(modules, i), "path", "");
        if (g_str_equal(name, "Pooling") && !*pooling_file && hub_is_plain_name(path))
            *pooling_file = g_build_filename(path, "config.json", NULL);
        else if (!g_str_equal(name, "Normalize") && !(g_str_equal(name, "Transformer") && !*path))
            return fail(error, "%s: an encoder cannot have a module \"%s\"%s%s", folder,
                        text_excerpt(name).text, *path ? " in " : "", text_excerpt(path).text);
    }
    return *pooling_file || !json_child(modules, 0) ||
           fail(error, "%s: it has no pooling module, so it is not a sentence encoder", folder);
}

static bool fetch(const char *model, ModelFiles files, FetchPolicy policy, Job *job, GError **error)
{
    g_autofree char *folder = hub_model_folder(model, files, policy, job, error);
    return folder != NULL;
}

bool encoder_config_fetch(const char *model, FetchPolicy policy, Job *job, GError **error)
{
    /* The default has no prompts, so a cache without that file is no reason to go online. */
    const char *prompts_file = g_str_equal(model, DEFAULT_ENCODER) ? NULL : PROMPTS_FILE;
    g_autofree char *folder = hub_model_folder(
        model,
        (ModelFiles){.required = FILE_LIST(NULL),
                     .optional = FILE_LIST(MODULES_FILE, LIMITS_FILE, prompts_file)},
        policy, job, error);
    g_autofree char *pooling_file = NULL;
    if (!folder || !read_modules(folder, &pooling_file, error))
        return false;
    if (!hub_file_status_known(model, MODULES_FILE))
        return fail_as(error, ERROR_NO_MODEL,
                       "the model %s is cached without its " MODULES_FILE
                       ", so its pooling is unknown\n  `models fetch %s` completes it",
                       model, model);
    g_autoptr(Json) limits = model_json_read_optional(folder, LIMITS_FILE, error);
    bool has_limit = json_count_at(limits, "max_seq_length", 0) > 0;
    ModelFiles pooling = {FILE_LIST(pooling_file),
                          FILE_LIST(pooling_file ? NULL : DEFAULT_POOLING_FILE)};
    return limits && fetch(model, pooling, policy, job, error) &&
           (has_limit ||
            fetch(model,
                  (ModelFiles){.required = FILE_LIST(NULL), .optional = FILE_LIST(TOKENIZER_FILE)},
                  policy, job, error));
}

/* "mean", "cls" or another mode; "" for several at once. Newer files name the mode, or list it.
 * Older ones have a flag for each, and the mean's is set by default. */
static const char *pooling_mode(Json *pooling)
{
    Json *mode = json_at(pooling, "pooling_mode");
    if (json_length(mode) == 1)
        mode = json_child(mode, 0);
    if (mode && mode->type != JSON_NULL)
        return json_string_at(mode, "", "");
    bool cls = json_bool_at(pooling, "pooling_mode_cls_token", false);
    bool mean = json_bool_at(pooling, "pooling_mode_mean_tokens", !cls);
    for (size_t i = 0; json_is(pooling, JSON_OBJECT) && json_child(pooling, i); i++) {
        const char *key = json_child(pooling, i)->key;
        if (g_str_has_prefix(key, "pooling_mode_") && json_bool_at(pooling, key, false) &&
            !word_in_list(key, "pooling_mode_cls_token pooling_mode_mean_tokens"))
            return "";
    }
    if (cls == mean)
        return "";
    return cls ? "cls" : "mean";
}

/* Needs the prompts to have been read. */
static bool read_pooling(const char *folder, SentenceEncoderConfig *config, GError **error)
{
    g_autofree char *file = NULL;
    if (!read_modules(folder, &file, error))
        return false;
    g_autoptr(Json) pooling = file ? model_json_read(folder, file, error)
                                   : model_json_read_optional(folder, DEFAULT_POOLING_FILE, error);
    if (!pooling)
        return false;
    const char *mode = pooling_mode(pooling);
    config->pools_cls = g_str_equal(mode, "cls");
    if (!config->pools_cls && !g_str_equal(mode, "mean"))
        return fail(error, "%s: an encoder must pool by the mean or by the first token", folder);
    return json_bool_at(pooling, "include_prompt", true) ||
           (!*config->query_prompt && !*config->document_prompt) ||
           fail(error, "%s: an encoder cannot leave its prompt out of the pooling", folder);
}

/* The first of the named prompts that is not empty, or else the default one. The caller frees it.
 */
static char *find_prompt(Json *file, const char *const *names)
{
    Json *prompts = json_at(file, "prompts");
    for (const char *const *name = names; *name; name++)
        if (*json_string_at(prompts, *name, ""))
            return g_strdup(json_string_at(prompts, *name, ""));
    const char *usual = json_string_at(file, "default_prompt_name", "");
    return g_strdup(*usual && !json_at(prompts, *names) ? json_string_at(prompts, usual, "") : "");
}

static bool read_prompts(const char *folder, SentenceEncoderConfig *config, GError **error)
{
    g_autoptr(Json) file = model_json_read_optional(folder, PROMPTS_FILE, error);
    if (!file)
        return false;
    const char *type = json_string_at(file, "model_type", "SentenceTransformer");
    if (!g_str_equal(type, "SentenceTransformer"))
        return fail(error, "%s: it is a %s, not a sentence encoder", folder,
                    text_excerpt(type).text);
    config->query_prompt = find_prompt(file, FILE_LIST("query"));
    config->document_prompt = find_prompt(file, FILE_LIST("document", "passage", "corpus"));
    return true;
}

static bool read_limits(const char *folder, SentenceEncoderConfig *config, GError **error)
{
    g_autoptr(Json) limits = model_json_read_optional(folder, LIMITS_FILE, error);
    g_autoptr(Json) tokenizer =
        limits ? model_json_read_optional(folder, TOKENIZER_FILE, error) : NULL;
    config->max_tokens = json_count_at(limits, "max_seq_length",
                                       json_count_at(tokenizer, "model_max_length", SIZE_MAX));
    config->lowercases = json_bool_at(limits, "do_lower_case", false);
    return tokenizer != NULL;
}

bool encoder_config_read(const char *folder, SentenceEncoderConfig *config, GError **error)
{
    return read_prompts(folder, config, error) && read_pooling(folder, config, error) &&
           read_limits(folder, config, error);
}

void encoder_config_clear(SentenceEncoderConfig *config)
{
    g_free(config->query_prompt);
    g_free(config->document_prompt);
}

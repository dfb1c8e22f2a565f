#include "language/encoder_config.h"

#include "base/text.h"
#include "language/encoder.h"
#include "models/json_file.h"

#define MODULES_FILE "modules.json"
#define LIMITS_FILE "sentence_bert_config.json"
#define PROMPTS_FILE "config_sentence_transformers.json"
#define TOKENIZER_FILE "tokenizer_config.json"
#define USUAL_POOLING_FILE "1_Pooling/config.json"

/* Checks the list of modules. `*pooling_file` receives the path, within the folder, of the pooling
 * module's configuration, which the caller frees; it stays NULL if the model has no such list. */
static bool read_modules(const char *folder, char **pooling_file, GError **error)
{
    g_autoptr(Config) modules = config_read_optional(folder, MODULES_FILE, error);
    if (!modules)
        return false;
    for (size_t i = 0; config_item(modules, i); i++) {
        const char *type = config_text(config_item(modules, i), "type", "");
        const char *name = strrchr(type, '.') ? strrchr(type, '.') + 1 : type;
        const char *path = config_text(config_item(modules, i), "path", "");
        if (g_str_equal(name, "Pooling") && !*pooling_file &&
            g_regex_match_simple("^\\w[\\w.-]*\\z", path, G_REGEX_RAW, 0))
            *pooling_file = g_build_filename(path, "config.json", NULL);
        else if (!g_str_equal(name, "Normalize") && !(g_str_equal(name, "Transformer") && !*path))
            return fail(error, "%s: an encoder cannot have a module \"%s\"%s%s", folder,
                        text_excerpt(name).text, *path ? " in " : "", text_excerpt(path).text);
    }
    return *pooling_file || !config_item(modules, 0) ||
           fail(error, "%s: it has no pooling module, so it is not a sentence encoder", folder);
}

static bool fetch(const char *model, ModelFiles files, HubEffort effort, Job *job, GError **error)
{
    g_autofree char *folder = hub_folder(model, files, effort, job, error);
    return folder != NULL;
}

bool encoder_config_fetch(const char *model, HubEffort effort, Job *job, GError **error)
{
    /* The default has no prompts, so a cache without that file is no reason to go online. */
    const char *prompts_file = g_str_equal(model, DEFAULT_ENCODER) ? NULL : PROMPTS_FILE;
    g_autofree char *folder = hub_folder(
        model, (ModelFiles){FILE_LIST(NULL), FILE_LIST(MODULES_FILE, LIMITS_FILE, prompts_file)},
        effort, job, error);
    g_autofree char *pooling_file = NULL;
    if (!folder || !read_modules(folder, &pooling_file, error))
        return false;
    if (!hub_knows(model, MODULES_FILE))
        return fail_as(error, ERROR_NO_MODEL,
                       "the model %s is cached without its " MODULES_FILE
                       ", so its pooling is unknown\n  `models fetch %s` completes it",
                       model, model);
    g_autoptr(Config) limits = config_read_optional(folder, LIMITS_FILE, error);
    bool has_limit = config_count(limits, "max_seq_length", 0) > 0;
    ModelFiles pooling = {FILE_LIST(pooling_file),
                          FILE_LIST(pooling_file ? NULL : USUAL_POOLING_FILE)};
    return limits && fetch(model, pooling, effort, job, error) &&
           (has_limit || fetch(model, (ModelFiles){FILE_LIST(NULL), FILE_LIST(TOKENIZER_FILE)},
                               effort, job, error));
}

/* "mean", "cls" or another mode; "" for several at once. Newer files name the mode, or list it.
 * Older ones have a flag for each, and the mean's is set by default. */
static const char *pooling_mode(Config *pooling)
{
    Config *mode = config_at(pooling, "pooling_mode");
    if (YAJL_IS_ARRAY(mode) && mode->u.array.len == 1)
        mode = config_item(mode, 0);
    if (mode && !YAJL_IS_NULL(mode))
        return YAJL_IS_STRING(mode) ? mode->u.string : "";
    bool cls = config_flag(pooling, "pooling_mode_cls_token", false);
    bool mean = config_flag(pooling, "pooling_mode_mean_tokens", !cls);
    for (size_t i = 0; YAJL_IS_OBJECT(pooling) && config_item(pooling, i); i++) {
        const char *key = pooling->u.object.keys[i];
        if (g_str_has_prefix(key, "pooling_mode_") && config_flag(pooling, key, false) &&
            !text_among(key, "pooling_mode_cls_token pooling_mode_mean_tokens"))
            return "";
    }
    if (cls == mean)
        return "";
    return cls ? "cls" : "mean";
}

/* Needs the prompts to have been read. */
static bool read_pooling(const char *folder, EncoderConfig *config, GError **error)
{
    g_autofree char *file = NULL;
    if (!read_modules(folder, &file, error))
        return false;
    g_autoptr(Config) pooling = file ? config_read(folder, file, error)
                                     : config_read_optional(folder, USUAL_POOLING_FILE, error);
    if (!pooling)
        return false;
    const char *mode = pooling_mode(pooling);
    config->pools_cls = g_str_equal(mode, "cls");
    if (!config->pools_cls && !g_str_equal(mode, "mean"))
        return fail(error, "%s: an encoder must pool by the mean or by the first token", folder);
    return config_flag(pooling, "include_prompt", true) ||
           (!*config->query_prompt && !*config->document_prompt) ||
           fail(error, "%s: an encoder cannot leave its prompt out of the pooling", folder);
}

/* The first of the named prompts that is not empty, or else the default one. The caller frees it.
 */
static char *find_prompt(Config *file, const char *const *names)
{
    Config *prompts = config_at(file, "prompts");
    for (const char *const *name = names; *name; name++)
        if (*config_text(prompts, *name, ""))
            return g_strdup(config_text(prompts, *name, ""));
    const char *usual = config_text(file, "default_prompt_name", "");
    return g_strdup(*usual && !config_at(prompts, *names) ? config_text(prompts, usual, "") : "");
}

static bool read_prompts(const char *folder, EncoderConfig *config, GError **error)
{
    g_autoptr(Config) file = config_read_optional(folder, PROMPTS_FILE, error);
    if (!file)
        return false;
    const char *type = config_text(file, "model_type", "SentenceTransformer");
    if (!g_str_equal(type, "SentenceTransformer"))
        return fail(error, "%s: it is a %s, not a sentence encoder", folder,
                    text_excerpt(type).text);
    config->query_prompt = find_prompt(file, FILE_LIST("query"));
    config->document_prompt = find_prompt(file, FILE_LIST("document", "passage", "corpus"));
    return true;
}

static bool read_limits(const char *folder, EncoderConfig *config, GError **error)
{
    g_autoptr(Config) limits = config_read_optional(folder, LIMITS_FILE, error);
    g_autoptr(Config) tokenizer =
        limits ? config_read_optional(folder, TOKENIZER_FILE, error) : NULL;
    config->max_tokens = config_count(limits, "max_seq_length",
                                      config_count(tokenizer, "model_max_length", SIZE_MAX));
    config->lowercases = config_flag(limits, "do_lower_case", false);
    return tokenizer != NULL;
}

bool encoder_config_read(const char *folder, EncoderConfig *config, GError **error)
{
    return read_prompts(folder, config, error) && read_pooling(folder, config, error) &&
           read_limits(folder, config, error);
}

void encoder_config_clear(EncoderConfig *config)
{
    g_free(config->query_prompt);
    g_free(config->document_prompt);
}

/* models: the pretrained models on this computer. */
#include "commands/handler.h"

#include "llm/encoder.h"
#include "llm/language_model.h"

static const char *const defaults[] = {DEFAULT_ENCODER, DEFAULT_LANGUAGE_MODEL};

static bool is_default(const char *name)
{
    return g_str_equal(name, defaults[0]) || g_str_equal(name, defaults[1]);
}

static void add_model(const CommandContext *context, Table *table, const char *name)
{
    g_autofree char *of_words = language_model_fetch(name, FETCH_NEVER, context->study.job, NULL);
    g_autofree char *folder =
        of_words ? g_strdup(of_words) : encoder_fetch(name, FETCH_NEVER, context->study.job, NULL);
    uint64_t bytes = hub_model_bytes(name);
    g_autofree char *size = bytes > 0 ? g_format_size(bytes) : NULL;
    g_autoptr(WeightFiles) whole = folder ? weight_files_open(folder, NULL) : NULL;
    const char *state = whole               ? "ready"
                        : folder            ? "damaged"
                        : !is_default(name) ? "not usable"
                        : bytes > 0         ? "partly fetched"
                                            : "not fetched";
    SmallString use = small_printf(
        "%s%s", is_default(name) ? "default " : "",
        of_words || g_str_equal(name, DEFAULT_LANGUAGE_MODEL) ? "language model" : "encoder");
    table_add(table,
              VALUES(value_text(name), value_text(folder || is_default(name) ? use.text : NULL),
                     value_text(state), value_count(bytes), value_text(size), value_text(folder)));
}

static Table *models_table(const CommandContext *context)
{
    g_autofree char *cache = hub_cache_folder();
    g_autofree char *title = g_strconcat("models in ", cache, NULL);
    return result_add_table(context->result, title,
                            COLUMNS(COLUMN("model", .long_text = true), COLUMN("use"),
                                    COLUMN("state"), COLUMN("bytes", .use = USE_DATA),
                                    COLUMN("size", FORMAT_NUMBER, USE_DISPLAY),
                                    COLUMN("folder", .use = USE_DATA)));
}

/* Whatever is no language model is judged as an encoder. */
static bool fetch_model(const CommandContext *context, Table *table, const char *name,
                        GError **error)
{
    Job *job = context->study.job;
    ModelFiles first = {FILE_LIST("config.json"), FILE_LIST(NULL)};
    g_autofree char *folder = hub_model_folder(name, first, FETCH_REPAIR, job, error);
    g_autoptr(Json) config = folder ? model_json_read(folder, "config.json", error) : NULL;
    if (!config)
        return false;
    bool writes = word_in_list(json_string_at(config, "model_type", ""), LLM_MODEL_TYPES);
    g_autofree char *whole =
        (writes ? language_model_fetch : encoder_fetch)(name, FETCH_REPAIR, job, error);
    g_autoptr(SentenceEncoder) encoder = whole && !writes ? encoder_open(whole, job, error) : NULL;
    if (!whole || (!writes && !encoder))
        return false;
    add_model(context, table, name);
    return true;
}

static bool run_models(CommandContext *context, GError **error)
{
    const char *verb = command_argument(context, 0) ? command_argument(context, 0) : "list";
    const char *name = command_argument(context, 1);
    if (!word_in_list(verb, "list fetch remove") || (g_str_equal(verb, "remove") && !name))
        return fail_as(error, ERROR_USAGE, "`models` takes list, fetch [NAME] or remove NAME");
    if (g_str_equal(verb, "list")) {
        Table *table = models_table(context);
        for (size_t i = 0; i < (name ? 1 : G_N_ELEMENTS(defaults)); i++)
            add_model(context, table, name ? name : defaults[i]);
        g_autoptr(GPtrArray) names = hub_cached_models();
        for (size_t i = 0; !name && i < names->len; i++)
            if (!is_default(names->pdata[i]))
                add_model(context, table, names->pdata[i]);
        return true;
    }
    object_cache_evict(context->study.cache, CACHE_ENCODER);
    object_cache_evict(context->study.cache, CACHE_MISSING_MODEL);
    if (g_str_equal(verb, "fetch")) {
        Table *table = models_table(context);
        return fetch_model(context, table, name ? name : defaults[0], error) &&
               (name || fetch_model(context, table, defaults[1], error));
    }
    uint64_t bytes = 0;
    if (!hub_remove(name, &bytes, error))
        return false;
    table_add(result_add_table(
                  context->result, "removed",
                  COLUMNS(COLUMN("model", .long_text = true), COLUMN("bytes", FORMAT_COUNT))),
              VALUES(value_text(name), value_count(bytes)));
    return true;
}

const Command models_command = {
    .name = "models",
    .arguments = "[list|fetch|remove] [NAME]",
    .max_arguments = 2,
    .summary = "list, download or remove pretrained models",
    .details = "A model is a name on Hugging Face, or a folder. They are kept in Hugging Face's "
               "own cache, which other programs share. "
               "`fetch` gets the two defaults unless it is given a name; it also checks the files "
               "that are here, and gets again any that is damaged.",
    .mutates = true,
    .run = run_models,
};

/* models: the pretrained models on this computer. */
#include "commands/handler.h"

#include "analysis/pretrained.h"

static const char *const defaults[] = {DEFAULT_ENCODER, DEFAULT_LANGUAGE_MODEL, DEFAULT_RERANKER};

static void add_model(const CommandContext *context, Table *table, const char *name)
{
    PretrainedStatus status = pretrained_status(name, context->study.job);
    g_autofree char *folder = status.folder;
    g_autofree char *size = status.bytes > 0 ? g_format_size(status.bytes) : NULL;
    Value use = pretrained_is_default(name) ? table_printf(table, "default %s", status.kind)
                                            : value_text(status.kind);
    table_add(table, VALUES(value_text(name), use, value_text(status.state),
                            value_count(status.bytes), value_text(size), value_text(folder)));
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

/* Lists the named model, or the defaults and then every other model in the cache. */
static void list_models(const CommandContext *context, const char *name)
{
    Table *table = models_table(context);
    if (name) {
        add_model(context, table, name);
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++)
        add_model(context, table, defaults[i]);
    g_autoptr(GPtrArray) names = hub_cached_models();
    for (size_t i = 0; i < names->len; i++)
        if (!pretrained_is_default(names->pdata[i]))
            add_model(context, table, names->pdata[i]);
}

static bool fetch_model(const CommandContext *context, Table *table, const char *name,
                        GError **error)
{
    if (!pretrained_fetch(name, context->study.job, error))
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
        list_models(context, name);
        return true;
    }
    cache_evict_encoders(context->study.cache);
    object_cache_evict(context->study.cache, CACHE_MISSING_MODEL);
    if (g_str_equal(verb, "fetch")) {
        Table *table = models_table(context);
        if (name)
            return fetch_model(context, table, name, error);
        for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++)
            if (!fetch_model(context, table, defaults[i], error))
                return false;
        return true;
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
    .group = GROUP_SEARCH,
    .summary = "list, download or remove pretrained models",
    .details = "A model is a name on Hugging Face, or a folder. Downloads are kept in Hugging "
               "Face's own cache, which other programs share. `fetch` gets the default sentence "
               "encoder, language model and reranker unless it is given a name; it also verifies "
               "the cached "
               "files, and downloads again any that is damaged.",
    .example = "models list",
    .compare = "These are downloaded models. The models that `recognise --save` and `predict "
               "--save` train are kept in the workspace, and `doctor` lists them.",
    .mutates = true,
    .run = run_models,
};

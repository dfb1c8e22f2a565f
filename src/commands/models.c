/* models: the pretrained models on this computer. */
#include "commands/call.h"

#include "language/encoder.h"
#include "models/safetensors.h"

static void add_model(const Call *call, Table *table, const char *name)
{
    g_autofree char *folder = hub_folder(name, encoder_files, HUB_LOOK, call->study.job, NULL);
    uint64_t bytes = hub_bytes(name);
    g_autofree char *size = bytes > 0 ? g_format_size(bytes) : NULL;
    bool usual = g_str_equal(name, DEFAULT_ENCODER);
    bool encodes = folder && encoder_suits(folder);
    g_autofree char *weights = encodes ? g_build_filename(folder, "model.safetensors", NULL) : NULL;
    g_autoptr(Safetensors) whole = weights ? safetensors_open(weights, NULL) : NULL;
    const char *state = whole       ? "ready"
                        : encodes   ? "damaged"
                        : !usual    ? "not usable"
                        : bytes > 0 ? "partly fetched"
                                    : "not fetched";
    table_add(table,
              VALUES(value_text(name),
                     value_text(usual     ? "default encoder"
                                : encodes ? "encoder"
                                          : NULL),
                     value_text(state), value_count(bytes), value_text(size), value_text(folder)));
}

static Table *models_table(const Call *call)
{
    g_autofree char *cache = hub_cache();
    g_autofree char *title = g_strconcat("models in ", cache, NULL);
    return result_add_table(call->result, title,
                            COLUMNS(COLUMN("model", .prose = true), COLUMN("use"), COLUMN("state"),
                                    COLUMN("bytes", .use = USE_DATA),
                                    COLUMN("size", FORMAT_NUMBER, USE_DISPLAY),
                                    COLUMN("folder", .use = USE_DATA)));
}

static bool fetch_model(Call *call, const char *name, GError **error)
{
    g_autofree char *folder = encoder_fetch(name, HUB_REPAIR, call->study.job, error);
    g_autoptr(Encoder) encoder =
        folder ? encoder_open(folder, job_threads(call->study.job), error) : NULL;
    if (encoder)
        add_model(call, models_table(call), name);
    return encoder != NULL;
}

static bool run_models(Call *call, GError **error)
{
    const char *verb = call_argument(call, 0) ? call_argument(call, 0) : "list";
    const char *name = call_argument(call, 1);
    if (!text_among(verb, "list fetch remove") || (g_str_equal(verb, "remove") && !name))
        return fail_as(error, ERROR_USAGE, "`models` takes list, fetch [NAME] or remove NAME");
    if (g_str_equal(verb, "list")) {
        Table *table = models_table(call);
        add_model(call, table, name ? name : DEFAULT_ENCODER);
        g_autoptr(GPtrArray) names = hub_models();
        for (size_t i = 0; !name && i < names->len; i++)
            if (!g_str_equal(names->pdata[i], DEFAULT_ENCODER))
                add_model(call, table, names->pdata[i]);
        return true;
    }
    shelf_empty(call->study.shelf, SLOT_ENCODER);
    shelf_empty(call->study.shelf, SLOT_MISSING_MODEL);
    if (g_str_equal(verb, "fetch"))
        return fetch_model(call, name ? name : DEFAULT_ENCODER, error);
    uint64_t bytes = hub_bytes(name);
    if (!hub_remove(name, error))
        return false;
    table_add(
        result_add_table(call->result, "removed",
                         COLUMNS(COLUMN("model", .prose = true), COLUMN("bytes", FORMAT_COUNT))),
        VALUES(value_text(name), value_count(bytes)));
    return true;
}

const Command models_command = {
    .name = "models",
    .arguments = "[list|fetch|remove] [NAME]",
    .most = 2,
    .summary = "list, download or remove pretrained models",
    .details = "A model is a name on Hugging Face, or a folder. They are kept in Hugging Face's "
               "own cache, which other programs share. "
               "`fetch` gets the default one unless it is given a name; it also checks the files "
               "that are here, and gets again any that is damaged.",
    .acts = true,
    .run = run_models,
};

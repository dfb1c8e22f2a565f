#include "commands/search_options.h"

const Option by_option = {
    .name = "by", OPTION_CHOICE, "words meaning both", "how to compare (default both)"};
const Option encoder_option = {
    .name = "model",
    OPTION_TEXT,
    "NAME",
    "the sentence encoder, on Hugging Face or in a folder (default " DEFAULT_ENCODER ")",
    .completion = COMPLETE_PATH};

/* A download that has failed is not tried again in this sitting, until `models fetch`. */
static char *find_model(CommandContext *context, const char *model, GError **error)
{
    g_auto(CacheLease) failure = object_cache_acquire(
        context->study.cache, CACHE_MISSING_MODEL, g_strdup(model), (GDestroyNotify)g_error_free);
    g_autoptr(GError) cause = NULL;
    char *folder = encoder_fetch(model, failure.value ? FETCH_NEVER : FETCH_MISSING,
                                 context->study.job, &cause);
    if (!failure.value && error_is(cause, ERROR_NO_MODEL))
        failure.value = g_error_copy(cause);
    if (cause)
        g_propagate_error(error, g_error_copy(failure.value ? failure.value : cause));
    return folder;
}

bool encoder_from_options(CommandContext *context, const char *instead, CacheLease *loan,
                          GError **error)
{
    const char *named = option_text(context, "model");
    const char *model = named ? named : DEFAULT_ENCODER;
    Job *job = context->study.job;
    *loan =
        object_cache_acquire(context->study.cache, CACHE_ENCODER,
                             g_strdup_printf("%zu %d %s", job_threads(job), job_device(job), model),
                             (GDestroyNotify)encoder_free);
    if (loan->value)
        return true;
    g_autoptr(GError) cause = NULL;
    g_autofree char *folder = find_model(context, model, &cause);
    if (!named && error_is(cause, ERROR_NO_MODEL)) {
        result_note(context->result, "%s: %.*s", instead, (int)strcspn(cause->message, "\n"),
                    cause->message);
        return true;
    }
    if (!folder) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    loan->value = encoder_open(folder, job, error);
    return loan->value != NULL;
}

bool search_mode_from_options(CommandContext *context, SearchMode *matching, CacheLease *loan,
                              GError **error)
{
    const char *by = option_given(context, "by") ? option_text(context, "by") : "both";
    if (!g_str_equal(by, "words") &&
        !encoder_from_options(context, "compared by words alone", loan, error))
        return false;
    *matching = (SearchMode){!loan->value || !g_str_equal(by, "meaning"), loan->value};
    result_add_cycle_option(context->result, "by", by_option.value_name, by);
    return true;
}

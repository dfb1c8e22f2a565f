#include "commands/search_options.h"

const Option by_option = {.name = "by",
                          .type = OPTION_CHOICE,
                          .value_name = "words meaning both",
                          .help =
                              "compare texts by their words, their sentence embeddings, or both",
                          .default_value = "both"};
const Option encoder_option = {
    .name = "model",
    .type = OPTION_TEXT,
    .value_name = "NAME",
    .help = "the sentence encoder: a folder from `tune`, or a model on Hugging Face or in a folder",
    .default_value = BUILT_IN_ADAPTER,
    .completion = COMPLETE_PATH};

/* A failed download is remembered in the object cache, and not tried again until `models
 * fetch`. */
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

bool encoder_from_options(CommandContext *context, EncoderPurpose purpose,
                          const char *fallback_note, CacheLease *lease, GError **error)
{
    const char *model = option_text(context, "model");
    Job *job = context->study.job;
    *lease =
        object_cache_acquire(context->study.cache, CACHE_ENCODERS + purpose,
                             g_strdup_printf("%zu %d %s", job_threads(job), job_device(job), model),
                             (GDestroyNotify)encoder_free);
    if (lease->value)
        return true;
    g_autoptr(GError) cause = NULL;
    g_auto(EncoderChoice) choice = {0};
    if (!encoder_choose(model, purpose, &choice, error))
        return false;
    g_autofree char *folder = find_model(context, choice.base, &cause);
    if (!option_given(context, "model") && error_is(cause, ERROR_NO_MODEL)) {
        result_note(context->result, "%s: %.*s", fallback_note, (int)strcspn(cause->message, "\n"),
                    cause->message);
        return true;
    }
    if (!folder) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    lease->value = encoder_open_adapted(folder, g_steal_pointer(&choice.adapter), job, error);
    return lease->value != NULL;
}

bool search_mode_from_options(CommandContext *context, EncoderPurpose purpose, SearchMode *mode,
                              CacheLease *lease, GError **error)
{
    const char *by = option_text(context, "by");
    if (!g_str_equal(by, "words") &&
        !encoder_from_options(context, purpose, "compared by words alone", lease, error))
        return false;
    *mode = (SearchMode){!lease->value || !g_str_equal(by, "meaning"), lease->value};
    result_add_cycle_option(context->result, "by", by_option.value_name, by);
    return true;
}

#include "commands/matching.h"

const Option by_option = {
    .name = "by", OPTION_CHOICE, "words meaning both", "how to compare (default both)"};
const Option encoder_option = {
    .name = "model",
    OPTION_TEXT,
    "NAME",
    "the sentence encoder, on Hugging Face or in a folder (default " DEFAULT_ENCODER ")",
    .completion = COMPLETE_PATH};

/* A download that has failed is not tried again in this sitting, until `models fetch`. */
static char *find_model(Call *call, const char *model, GError **error)
{
    g_auto(Loan) failure = shelf_lend(call->study.shelf, SLOT_MISSING_MODEL, g_strdup(model),
                                      (GDestroyNotify)g_error_free);
    g_autoptr(GError) cause = NULL;
    char *folder =
        encoder_fetch(model, failure.thing ? HUB_LOOK : HUB_FETCH, call->study.job, &cause);
    if (!failure.thing && error_is(cause, ERROR_NO_MODEL))
        failure.thing = g_error_copy(cause);
    if (cause)
        g_propagate_error(error, g_error_copy(failure.thing ? failure.thing : cause));
    return folder;
}

bool call_encoder(Call *call, const char *instead, Loan *loan, GError **error)
{
    const char *named = call_text(call, "model");
    const char *model = named ? named : DEFAULT_ENCODER;
    Job *job = call->study.job;
    *loan = shelf_lend(call->study.shelf, SLOT_ENCODER,
                       g_strdup_printf("%zu %d %s", job_threads(job), job_device(job), model),
                       (GDestroyNotify)encoder_free);
    if (loan->thing)
        return true;
    g_autoptr(GError) cause = NULL;
    g_autofree char *folder = find_model(call, model, &cause);
    if (!named && error_is(cause, ERROR_NO_MODEL)) {
        result_note(call->result, "%s: %.*s", instead, (int)strcspn(cause->message, "\n"),
                    cause->message);
        return true;
    }
    if (!folder) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    loan->thing = encoder_open(folder, job, error);
    return loan->thing != NULL;
}

bool call_matching(Call *call, Matching *matching, Loan *loan, GError **error)
{
    const char *by = call_flag(call, "by") ? call_text(call, "by") : "both";
    if (!g_str_equal(by, "words") && !call_encoder(call, "compared by words alone", loan, error))
        return false;
    *matching = (Matching){!loan->thing || !g_str_equal(by, "meaning"), loan->thing};
    result_offer(call->result, "by", by_option.value, by);
    return true;
}

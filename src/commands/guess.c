/* guess: predicts the next action and the task, after typed actions or at a step of a session. */
#include "commands/predict.h"

#include "commands/arguments.h"
#include "commands/saved_models.h"
#include "store/dataset_versions.h"

#include <poll.h>
#include <unistd.h>

enum { CANCEL_POLL_MS = 100 };

static Predictor *load_predictor(CommandContext *context, GError **error)
{
    g_autoptr(GBytes) bytes = saved_model_get(context, &predict_command, error);
    Predictor *predictor = bytes ? predictor_unpack(value_bytes(bytes)) : NULL;
    if (bytes && !predictor)
        saved_model_damaged(context, error);
    return predictor;
}

/* Fits the default method on actions alone, which is quick, and caches it; `lease` owns the result.
 * The participant of `session` is left out, or the model would know their later actions. */
static Predictor *fit_predictor(CommandContext *context, const Session *session, CacheLease *lease,
                                GError **error)
{
    const Study *study = &context->study;
    PredictionDatasetConfig to_load = {0};
    if (!command_require_sessions(context, error) ||
        !read_action_modality(context, session, &to_load.modality, error))
        return NULL;
    EnsembleConfig config = {.methods = 1U << METHOD_BLEND, .seed = option_seed(context)};
    const char *excluded = session ? session->participant : NULL;
    bool has_others = !session;
    for (size_t i = 0; session && i < study->selection->count; i++)
        has_others |= !g_str_equal(study->selection->sessions[i].participant, excluded) &&
                      session_has_modality(&study->selection->sessions[i], to_load.modality);
    if (!has_others)
        result_note(context->result,
                    "there is no other participant to learn from, so this depends only on the "
                    "earlier actions of \"%s\"",
                    excluded);
    char *key =
        g_strdup_printf("%" G_GINT64_FORMAT " %s %d %s", workspace_cache_token(study->workspace),
                        study->selection->digest, to_load.modality, excluded ? excluded : "");
    *lease =
        object_cache_acquire(study->cache, CACHE_PREDICTOR, key, (GDestroyNotify)predictor_free);
    g_autoptr(PredictionDataset) dataset =
        lease->value ? NULL : prediction_dataset_load(study, &to_load, error);
    if (dataset)
        lease->value =
            predictor_fit(dataset, to_load.modality, config, excluded, study->job, error);
    return lease->value;
}

static void add_guesses(Result *result, const CommandContext *context, Predictor *predictor,
                        const PredictionDataset *dataset, const char *title, bool incremental)
{
    Table *table = result_add_table(result, title,
                                    COLUMNS(COLUMN("aim"), COLUMN("guess", .long_text = true),
                                            COLUMN("probability", FORMAT_PERCENT)));
    table->chart =
        (Chart){.kind = CHART_BARS, .group = "aim", .label = "guess", .value = "probability"};
    for (PredictionTarget target = 0; target < TARGET_COUNT; target++) {
        g_autoptr(GArray) guesses =
            predictor_top_k(predictor, target, dataset, option_count(context, "top"), incremental,
                            context->study.job);
        for (size_t i = 0; i < guesses->len; i++) {
            RankedClass guess = g_array_index(guesses, RankedClass, i);
            bool is_typing = target == TARGET_NEXT && (predictor->modality == MODALITY_KEYBOARD ||
                                                       key_is_printable(guess.name));
            table_add(table, VALUES(value_text(target_name(target)),
                                    value_secret_if(is_typing, value_text(guess.name)),
                                    value_real(guess.probability)));
        }
    }
}

/* Appends an action, which may be typed in any letter case and with spaces for underscores. */
static void add_typed(Result *result, const Predictor *predictor, PredictionDataset *dataset,
                      const char *typed)
{
    const StringTable *known = predictor->classes[TARGET_NEXT];
    g_autofree char *joined = g_strdelimit(g_strdup(typed), " ", '_');
    uint32_t number = string_table_find(known, joined);
    for (uint32_t i = 0; number == NO_STRING && i < known->count; i++)
        if (g_ascii_strcasecmp(known->items[i], joined) == 0)
            number = i;
    if (number == NO_STRING && string_table_find(dataset->actions, joined) == NO_STRING)
        result_note(result, "the model has never seen the action \"%s\"", text_excerpt(typed).text);
    prediction_dataset_append(dataset, number == NO_STRING ? joined : known->items[number]);
}

/* Reads the next line of standard input, without waiting for more than that line. `buffer` keeps
 * any bytes beyond it. False at the end of the input, or on a cancel. */
static bool read_line(GString *buffer, char **line, const Job *job)
{
    for (ssize_t got = 1;
         got > 0 && !memchr(buffer->str, '\n', buffer->len) && !job_cancelled(job);) {
        char bytes[4096];
        if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, CANCEL_POLL_MS) <= 0)
            continue;
        got = read(STDIN_FILENO, bytes, sizeof bytes);
        g_string_append_len(buffer, bytes, MAX(got, 0));
    }
    const char *end = memchr(buffer->str, '\n', buffer->len);
    size_t length = end ? (size_t)(end - buffer->str) + 1 : buffer->len;
    *line = g_strstrip(g_utf8_make_valid(buffer->str, (gssize)length));
    g_string_erase(buffer, 0, (gssize)length);
    return length > 0 && !job_cancelled(job);
}

/* Prints a prediction after each line of standard input. */
static bool follow_stream(CommandContext *context, Predictor *predictor, GError **error)
{
    const Frontend *frontend = &context->interpreter->frontend;
    if (frontend->stdin_in_use || !frontend->print_result)
        return fail_as(error, ERROR_USAGE,
                       "standard input is in use here; run `actlex guess -` from a shell");
    g_autoptr(PredictionDataset) dataset = prediction_dataset_new(predictor->classes[TARGET_NEXT]);
    g_autoptr(GString) buffer = g_string_new(NULL);
    prediction_dataset_begin(dataset);
    job_rename_stage(context->study.job, "");
    for (bool incremental = false;; incremental = true) {
        g_autofree char *line = NULL;
        if (!read_line(buffer, &line, context->study.job))
            break;
        g_autoptr(Result) result = result_new();
        if (*line)
            add_typed(result, predictor, dataset, line);
        else
            prediction_dataset_begin(dataset);
        add_guesses(result, context, predictor, dataset, NULL, incremental);
        if (!frontend->print_result(context->invocation, result, frontend->data, error))
            return false;
    }
    return job_check(context->study.job, error);
}

/* All the sessions of one participant, whatever --where says. Sets `*all` to a selection that must
 * outlive the result, or to NULL. The caller frees both. */
static Selection *sessions_of(const Study *study, const char *participant, Selection **all,
                              GError **error)
{
    const Selection *source = study->selection;
    if (source->condition)
        source = *all = selection_load_all(study->workspace, error);
    if (!source)
        return NULL;
    g_autofree bool *keep = g_new0(bool, source->count + 1);
    for (size_t i = 0; i < source->count; i++)
        keep[i] = g_str_equal(source->sessions[i].participant, participant);
    return selection_subset(source, keep);
}

static bool guess_at(CommandContext *context, Predictor *predictor, const Session *session,
                     uint64_t step, GError **error)
{
    if (!session_has_modality(session, predictor->modality))
        return fail_as(error, ERROR_NO_DATA, "%s has no %s", session->reference,
                       predictor->modality == MODALITY_ACTIONS ? "actions" : "keys");
    g_autoptr(Selection) all = NULL;
    g_autoptr(Selection) own = sessions_of(&context->study, session->participant, &all, error);
    if (!own)
        return false;
    CommandContext narrowed = *context;
    narrowed.study.selection = own;
    PredictionDatasetConfig to_load = {.modality = predictor->modality,
                                       .actions = predictor->classes[TARGET_NEXT],
                                       .stop = session,
                                       .stop_step = step};
    g_autoptr(PredictionDataset) dataset =
        predictor_reads_gaze(predictor) ? load_dataset_with_gaze(&narrowed, to_load, error)
                                        : prediction_dataset_load(&narrowed.study, &to_load, error);
    if (!dataset)
        return false;
    g_autofree char *title =
        g_strdup_printf("after step %" G_GUINT64_FORMAT " of %s", step, session->reference);
    add_guesses(context->result, context, predictor, dataset, title, false);
    if (sequence_has_gaze(dataset, prediction_dataset_end(dataset).sequence) &&
        !predictor_uses_gaze_at_end(predictor, dataset))
        result_note(context->result,
                    "this is from the actions alone: gaze counts from %s after the last one",
                    text_duration(predictor->min_gaze_delay_ms).text);
    return job_check(context->study.job, error);
}

static bool load_and_guess(CommandContext *context, GError **error)
{
    StepRange steps = {0};
    g_autoptr(Selection) one =
        option_given(context, "at")
            ? session_range_load(context, option_text(context, "at"), &steps, error)
            : NULL;
    if (*error)
        return false;
    const Session *session = one ? one->sessions : NULL;
    g_auto(CacheLease) lease = {0};
    g_autoptr(Predictor) saved =
        option_given(context, "apply") ? load_predictor(context, error) : NULL;
    Predictor *predictor =
        option_given(context, "apply") ? saved : fit_predictor(context, session, &lease, error);
    if (!predictor)
        return false;
    if (session)
        return guess_at(context, predictor, session,
                        steps.last ? MIN(steps.last, session->events) : session->events, error);
    if (context->invocation->arguments->len == 1 && g_str_equal(command_argument(context, 0), "-"))
        return follow_stream(context, predictor, error);
    g_autoptr(PredictionDataset) dataset = prediction_dataset_new(predictor->classes[TARGET_NEXT]);
    prediction_dataset_begin(dataset);
    for (size_t i = 0; command_argument(context, i); i++)
        add_typed(context->result, predictor, dataset, command_argument(context, i));
    add_guesses(
        context->result, context, predictor, dataset,
        small_printf("after %s", text_quantity(prediction_dataset_end(dataset).at, "action").text)
            .text,
        false);
    return job_check(context->study.job, error);
}

static bool run_guess(CommandContext *context, GError **error)
{
    if (option_given(context, "at") && command_argument(context, 0))
        return fail_as(error, ERROR_USAGE, "`guess` takes actions or --at, not both");
    if (option_given(context, "apply") && option_given(context, "modality"))
        return fail_as(error, ERROR_USAGE, "a saved model has its own --modality");
    if (option_given(context, "from") && !option_given(context, "apply"))
        return fail_as(error, ERROR_USAGE, "--from goes with --apply");
    /* A saved model needs no sessions to answer typed actions. */
    if (option_given(context, "apply") && !option_given(context, "at"))
        return load_and_guess(context, error);
    g_autoptr(Selection) selection = command_select_sessions(context, error);
    return selection && load_and_guess(context, error);
}

const Command guess_command = {
    .name = "guess",
    .arguments = "[ACTION...|-]",
    .max_arguments = UNLIMITED_ARGUMENTS,
    .group = GROUP_PREDICTION,
    .summary = "predict the next action and the task, after some actions",
    .details =
        "Actions are named as `vocab` names them; keys as a, Space or Ctrl+S. With - it "
        "reads an action from each line of standard input "
        "and answers at once; an empty line starts a new session. Without --apply it first "
        "fits the default method on the workspace's actions, leaving out the participant of --at.",
    .example = "guess --at p1-rule6:200",
    .compare = "It makes one prediction. `predict` measures how accurate such predictions are, and "
               "`forecast --at` ranks the elements of a page.",
    .options = OPTIONS(
        OPTION("at", OPTION_TEXT, "SESSION:STEP", "predict what follows this step of a session",
               .completion = COMPLETE_SESSION),
        OPTION("apply", OPTION_TEXT, "NAME", "use a model that `predict --save` saved",
               .completion = COMPLETE_MODEL, .plain_view = true),
        &from_option,
        OPTION("top", OPTION_COUNT, "N", "how many actions and tasks to list", .min = 1, .max = 1e9,
               .default_value = "3"),
        &action_modality_option, VISUAL_ANGLE_OPTIONS),
    .run = run_guess,
};

/* guess: given these actions, what comes next, and towards which goal. */
#include "commands/predict.h"

#include "commands/arguments.h"
#include "commands/saved_models.h"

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

/* The default, of the actions alone, so that it takes a moment. It leaves out the session's own
 * participant, whose later actions it would otherwise know. */
static Predictor *fit_predictor(CommandContext *context, const Session *session, CacheLease *loan,
                                GError **error)
{
    const Study *study = &context->study;
    PredictionDatasetConfig dataset_config = {0};
    if (!command_require_sessions(context, error) ||
        !read_action_modality(context, session, &dataset_config.modality, error))
        return NULL;
    EnsembleConfig config = {.methods = 1U << METHOD_BLEND, .seed = option_seed(context)};
    const char *excepted = session ? session->participant : NULL;
    bool others = !session;
    for (size_t i = 0; session && i < study->selection->count; i++)
        others |= !g_str_equal(study->selection->sessions[i].participant, excepted) &&
                  session_has_modality(&study->selection->sessions[i], dataset_config.modality);
    if (!others)
        result_note(context->result,
                    "there is no other participant to learn from, so this rests only on the "
                    "earlier actions of \"%s\"",
                    excepted);
    char *key = g_strdup_printf("%" G_GINT64_FORMAT " %s %d %s",
                                workspace_cache_token(study->workspace), study->selection->digest,
                                dataset_config.modality, excepted ? excepted : "");
    *loan =
        object_cache_acquire(study->cache, CACHE_PREDICTOR, key, (GDestroyNotify)predictor_free);
    g_autoptr(PredictionDataset) dataset =
        loan->value ? NULL : load_prediction_dataset(context, dataset_config, false, NULL, error);
    if (dataset)
        loan->value =
            predictor_fit(dataset, dataset_config.modality, config, excepted, study->job, error);
    return loan->value;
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
            predictor_top_k(predictor, target, dataset, option_count_or(context, "top", 3),
                            incremental, context->study.job);
        for (size_t i = 0; i < guesses->len; i++) {
            RankedClass guess = g_array_index(guesses, RankedClass, i);
            bool types = target == TARGET_NEXT &&
                         (predictor->modality == MODALITY_KEYBOARD || key_is_printable(guess.name));
            table_add(table, VALUES(value_text(target_name(target)),
                                    value_secret_if(types, value_text(guess.name)),
                                    value_real(guess.probability)));
        }
    }
}

/* An action may be typed in any letter case, and with spaces for underscores. */
static void add_typed(Result *result, const Predictor *predictor, PredictionDataset *dataset,
                      const char *typed)
{
    const StringTable *known = predictor->classes[TARGET_NEXT];
    g_autofree char *joined = g_strdelimit(g_strdup(typed), " ", '_');
    uint32_t number = string_table_find(known, joined);
    for (uint32_t i = 0; number == NO_STRING && i < known->count; i++)
        number = g_ascii_strcasecmp(known->items[i], joined) == 0 ? i : number;
    if (number == NO_STRING && string_table_find(dataset->actions, joined) == NO_STRING)
        result_note(result, "the model has never seen the action \"%s\"", text_excerpt(typed).text);
    prediction_dataset_append(dataset, number == NO_STRING ? joined : known->items[number]);
}

/* The next line of standard input, without waiting for any more than that. False at its end. */
static bool read_line(GString *waiting, char **line, const Job *job)
{
    for (ssize_t got = 1;
         got > 0 && !memchr(waiting->str, '\n', waiting->len) && !job_cancelled(job);) {
        char bytes[4096];
        if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, CANCEL_POLL_MS) <= 0)
            continue;
        got = read(STDIN_FILENO, bytes, sizeof bytes);
        g_string_append_len(waiting, bytes, MAX(got, 0));
    }
    const char *end = memchr(waiting->str, '\n', waiting->len);
    size_t length = end ? (size_t)(end - waiting->str) + 1 : waiting->len;
    *line = g_strstrip(g_utf8_make_valid(waiting->str, (gssize)length));
    g_string_erase(waiting, 0, (gssize)length);
    return length > 0 && !job_cancelled(job);
}

static bool follow_stream(CommandContext *context, Predictor *predictor, GError **error)
{
    const Frontend *front = &context->interpreter->frontend;
    if (front->stdin_in_use || !front->print_result)
        return fail_as(error, ERROR_USAGE,
                       "standard input is in use here; run `actlex guess -` from a shell");
    g_autoptr(PredictionDataset) dataset = prediction_dataset_new(predictor->classes[TARGET_NEXT]);
    g_autoptr(GString) waiting = g_string_new(NULL);
    prediction_dataset_begin(dataset);
    job_rename_stage(context->study.job, "");
    for (bool incremental = false;; incremental = true) {
        g_autofree char *line = NULL;
        if (!read_line(waiting, &line, context->study.job))
            break;
        g_autoptr(Result) result = result_new();
        if (*line)
            add_typed(result, predictor, dataset, line);
        else
            prediction_dataset_begin(dataset);
        add_guesses(result, context, predictor, dataset, NULL, incremental);
        if (!front->print_result(context->invocation, result, front->data, error))
            return false;
    }
    return job_check(context->study.job, error);
}

static bool guess_at(CommandContext *context, Predictor *predictor, const Session *session,
                     uint64_t step, GError **error)
{
    if (!session_has_modality(session, predictor->modality))
        return fail_as(error, ERROR_NO_DATA, "%s has no %s", session->reference,
                       predictor->modality == MODALITY_ACTIONS ? "actions" : "keys");
    g_autofree char *condition = g_strdup_printf(
        "participant = (SELECT participant FROM sessions WHERE id = %" G_GINT64_FORMAT ")",
        session->id);
    g_autoptr(Selection) own = selection_load(context->study.workspace, condition, error);
    CommandContext narrowed = *context;
    narrowed.study.selection = own;
    PredictionDatasetConfig dataset_config = {.modality = predictor->modality,
                                              .actions = predictor->classes[TARGET_NEXT],
                                              .stop = session,
                                              .stop_step = step};
    g_autoptr(PredictionDataset) dataset =
        own ? load_prediction_dataset(&narrowed, dataset_config, predictor_reads_gaze(predictor),
                                      NULL, error)
            : NULL;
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

static bool guess_with_sessions(CommandContext *context, GError **error)
{
    StepRange steps = {0};
    g_autoptr(Selection) one =
        option_given(context, "at")
            ? session_range_load(context, option_text(context, "at"), &steps, error)
            : NULL;
    if (*error)
        return false;
    const Session *session = one ? one->sessions : NULL;
    g_auto(CacheLease) loan = {0};
    g_autoptr(Predictor) saved =
        option_given(context, "apply") ? load_predictor(context, error) : NULL;
    Predictor *predictor =
        option_given(context, "apply") ? saved : fit_predictor(context, session, &loan, error);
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
    if (option_given(context, "apply") ? option_given(context, "modality")
                                       : option_given(context, "from"))
        return fail_as(error, ERROR_USAGE,
                       option_given(context, "apply") ? "a saved model has its own --modality"
                                                      : "--from goes with --apply");
    if (option_given(context, "apply") && !option_given(context, "at"))
        return guess_with_sessions(context, error);
    g_autoptr(Selection) selection = command_select_sessions(context, error);
    return selection && guess_with_sessions(context, error);
}

const Command guess_command = {
    .name = "guess",
    .arguments = "[ACTION...|-]",
    .max_arguments = UNLIMITED_ARGUMENTS,
    .summary = "say what comes after some actions, and towards which task",
    .details = "Actions are named as `vocab` names them; keys as a, Space or Ctrl+S. With - it "
               "reads an action from each line of standard input "
               "and answers at once; an empty line starts a new session. Without --apply it first "
               "learns the default from the workspace's actions, "
               "leaving out the participant of --at.",
    .options = OPTIONS(
        OPTION("at", OPTION_TEXT, "SESSION:STEP", "after this step of a session",
               .completion = COMPLETE_SESSION),
        OPTION("apply", OPTION_TEXT, "NAME", "a model that `predict --save` kept",
               .completion = COMPLETE_MODEL, .plain_view = true),
        &from_option,
        OPTION("top", OPTION_COUNT, "N", "how many of each (default 3)", .min = 1, .max = 1e9),
        &action_modality_option, VISUAL_ANGLE_OPTIONS),
    .run = run_guess,
};

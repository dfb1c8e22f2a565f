/* recognise and windows: telling tasks from behaviour. */
#include "commands/recognition_options.h"
#include "commands/recognition_tables.h"
#include "commands/saved_models.h"
#include "commands/top_features.h"

static void offer_choices(const CommandContext *context, const RecognitionConfig *config)
{
    const size_t *sizes = standard_windows(config->modality);
    g_autofree char *present = study_modalities(&context->study);
    result_add_cycle_option(context->result, "modality", present, modality_name(config->modality));
    result_add_cycle_option(context->result, "window",
                            small_printf("%zu %zu %zu", sizes[0], sizes[1], sizes[2]).text,
                            small_printf("%zu", config->window).text);
    result_add_cycle_option(context->result, "encoding",
                            config->model == RECOGNISER_LINEAR
                                ? "none bpe-300 bpe-600 bpe-900"
                                : "none bpe-300 bpe-600 bpe-900 ae-1 ae-2 ae-3",
                            recognition_config_encoding(config).text);
    result_add_cycle_option(context->result, "model", model_option.value_name,
                            recognition_config_model_name(config));
}

/* Says which labelled sessions had no part in it. */
static void note_left_out(const CommandContext *context, const RecognitionConfig *config,
                          const RecognitionResult *recognition)
{
    size_t left_out = 0;
    const Selection *selection = context->study.selection;
    for (size_t i = 0; i < selection->count; i++)
        left_out += selection->sessions[i].task &&
                    session_has_modality(&selection->sessions[i], config->modality);
    for (size_t i = 0; i < recognition->predictions->len; i++)
        left_out -= g_array_index(recognition->predictions, WindowPrediction, i).first_atom == 0;
    if (left_out > 0)
        result_note(context->result, "left out %s shorter than the window of %zu atoms",
                    text_quantity(left_out, "labelled session").text, config->window);
}

static bool save_model(CommandContext *context, const RecognitionConfig *config,
                       const TaskModel *model, GError **error)
{
    g_autoptr(GBytes) packed = task_model_pack(model);
    g_autofree char *options = recognition_config_options(config);
    g_autofree char *command = g_strconcat("recognise ", options, NULL);
    return saved_model_put(context, command, packed, error);
}

static TaskModel *model_to_apply(CommandContext *context, GError **error)
{
    g_autoptr(GBytes) bytes = saved_model_get(context, &recognise_command, error);
    TaskModel *model = bytes ? task_model_unpack(value_bytes(bytes)) : NULL;
    if (bytes && !model)
        saved_model_damaged(context, error);
    return model;
}

static bool apply_model(CommandContext *context, GError **error)
{
    for (const Option *const *option = recognise_command.options; *option; option++)
        if (option_given(context, (*option)->name) &&
            !word_in_list((*option)->name, "apply from past"))
            return fail_as(error, ERROR_USAGE,
                           "--apply uses the model as it was saved, so --%s has no place",
                           (*option)->name);
    g_autoptr(TaskModel) model = model_to_apply(context, error);
    g_autoptr(GArray) predictions =
        model ? task_model_apply(model, &context->study, call_past(context), error) : NULL;
    if (!predictions)
        return false;
    if (predictions->len == 0)
        return fail_as(error, ERROR_NO_DATA,
                       "no session has the %zu %s atoms that the model's window takes",
                       model->window, modality_name(model->modality));
    task_windows_table(context->result, "windows",
                       &(RecognitionConfig){.modality = model->modality, .window = model->window},
                       model->tasks, predictions, false)
        ->row_limit = 20;
    task_votes_table(context->result, model->tasks, predictions);
    return true;
}

/* The plan's options, and the smoothing if that was chosen. The caller frees it. */
static char *options_of(const CommandContext *context, const RecognitionConfig *config)
{
    g_autofree char *options = recognition_config_options(config);
    return g_strconcat(options, option_given(context, "past") ? " --past " : NULL,
                       option_text(context, "past"), NULL);
}

static bool cross_validate(CommandContext *context, GError **error)
{
    RecognitionConfig config;
    bool ran = false;
    if (!recognition_config_read(&context->study, context->invocation, &config, error) ||
        !run_recognitions(context, &context->study, &config, 1,
                          config.model == RECOGNISER_LINEAR || option_given(context, "save"), &ran,
                          error))
        return false;
    g_autoptr(RecognitionResult) recognition =
        ran ? recognition_result_read(&context->study, &config, call_past(context), error) : NULL;
    if (!recognition)
        return !ran;
    g_autofree char *options = options_of(context, &config);
    task_score_tables(context->result, &config, recognition, options);
    if (config.model == RECOGNISER_TRANSFORMER)
        losses_table(context->result, &config, recognition->curves);
    else if (!top_features_table(context, &config, recognition->model, error))
        return false;
    offer_choices(context, &config);
    note_left_out(context, &config, recognition);
    if (config.shuffled || config.validating || config.train_fraction < 1)
        result_note(context->result, "this is not the usual score: %s",
                    config.shuffled     ? "the labels were shuffled"
                    : config.validating ? "it is of held-out training participants"
                                        : "only a share of the windows was trained on");
    g_autofree char *line = g_strconcat("recognise ", options, NULL);
    return completed_run_record(context, line, error) &&
           (!option_given(context, "save") ||
            save_model(context, &config, recognition->model, error));
}

static bool run_recognise(CommandContext *context, GError **error)
{
    if (option_given(context, "forget"))
        return saved_model_forget(context, error);
    if (!command_require_sessions(context, error) || !saved_model_check(context, error))
        return false;
    if (option_given(context, "apply"))
        return apply_model(context, error);
    if (option_given(context, "from") ||
        (option_given(context, "save") && option_given(context, "shuffle")))
        return fail_as(error, ERROR_USAGE,
                       option_given(context, "from")
                           ? "--from goes with --apply"
                           : "a model of shuffled labels is not worth saving");
    return cross_validate(context, error);
}

const Command recognise_command = {
    .name = "recognise",
    .aliases = "recognize",
    .summary = "cross-validate task recognition, or label sessions with a saved model",
    .details = "The default is class-balanced logistic regression over each window's activities, "
               "strokes, pauses and mouse movement; the paper's classifier is --model transformer. "
               "Folds are by participant, and all that is fitted sees the training participants "
               "alone. f1 is the mean over folds of macro F1, each window judged by itself. "
               "Finished folds are stored, so a run that is stopped goes on where it was.",
    .options = OPTIONS(
        RECOGNITION_OPTIONS, &estimate_option,
        OPTION("save", OPTION_TEXT, "NAME",
               "keep a model of all labelled sessions in the workspace", .mutates = true),
        OPTION("apply", OPTION_TEXT, "NAME", "label each window of the sessions with a saved model",
               .completion = COMPLETE_MODEL, .plain_view = true),
        &from_option, &forget_option),
    .needs = NEEDS_SELECTION,
    .run = run_recognise,
};

static bool run_windows(CommandContext *context, GError **error)
{
    RecognitionConfig config;
    if (!recognition_config_read(&context->study, context->invocation, &config, error) ||
        !run_recognitions(context, &context->study, &config, 1, false, &(bool){false}, error))
        return false;
    g_autoptr(RecognitionResult) recognition =
        recognition_result_read(&context->study, &config, call_past(context), error);
    if (!recognition)
        return false;
    const StringTable *tasks = recognition->tasks;
    const char *wanted[2] = {option_text(context, "task"), option_text(context, "predicted")};
    for (size_t i = 0; i < 2; i++)
        if (wanted[i] && string_table_find(tasks, wanted[i]) == NO_STRING)
            return fail(error, "no window has the task \"%s\"", wanted[i]);
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(WindowPrediction));
    for (size_t i = 0; i < recognition->predictions->len; i++) {
        const WindowPrediction *prediction =
            &g_array_index(recognition->predictions, WindowPrediction, i);
        if ((!wanted[0] || g_str_equal(tasks->items[prediction->truth], wanted[0])) &&
            (!wanted[1] || g_str_equal(tasks->items[prediction->predicted], wanted[1])))
            g_array_append_vals(chosen, prediction, 1);
    }
    g_autofree char *title =
        g_strconcat("windows", wanted[0] ? " of " : "", wanted[0] ? wanted[0] : "",
                    wanted[1] ? " taken for " : "", wanted[1], NULL);
    task_windows_table(context->result, title, &config, tasks, chosen, true);
    return true;
}

const Command windows_command = {
    .name = "windows",
    .summary = "list the windows behind a cell of the confusion matrix",
    .details = "Takes the options of the `recognise` that it looks into. Each prediction was made "
               "without that window's participant.",
    .options = OPTIONS(RECOGNITION_OPTIONS,
                       OPTION("task", OPTION_TEXT, "NAME", "only windows of this task",
                              .completion = COMPLETE_TASK),
                       OPTION("predicted", OPTION_TEXT, "NAME", "only windows taken for this task",
                              .completion = COMPLETE_TASK)),
    .needs = NEEDS_SESSIONS,
    .unlisted = true,
    .run = run_windows,
};

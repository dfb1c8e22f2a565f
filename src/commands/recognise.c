/* recognise: cross-validates task recognition, and saves and applies recognisers. windows: lists
 * the predictions of such a cross-validation. */
#include "commands/completed_runs.h"
#include "commands/recognition_options.h"
#include "commands/recognition_tables.h"
#include "commands/saved_models.h"

static const Option share_option = {.name = "share",
                                    OPTION_REAL,
                                    "S",
                                    "train on this fraction of the training windows",
                                    .min = 1e-6,
                                    .max = 1,
                                    .default_value = "1"};
static const Option validate_option = {
    .name = "validate",
    OPTION_FLAG,
    NULL,
    "score on validation participants held out of the training set, and never see the test set"};
static const Option shuffle_option = {
    .name = "shuffle",
    OPTION_FLAG,
    NULL,
    "permute the labels among the sessions, to see what chance gives"};
static const Option past_option = {.name = "past",
                                   OPTION_COUNT,
                                   "N",
                                   "how many earlier windows the smoothed prediction includes",
                                   .max = 1e9,
                                   .default_value = "9"};
static const Option label_option = {
    .name = "label",
    OPTION_KEYS,
    "KEY",
    "what to recognise in place of the task: goal, or any other field or attribute"};

#define EVALUATION_OPTIONS                                                                         \
    RECOGNITION_OPTIONS, &share_option, &validate_option, &shuffle_option, &past_option,           \
        &label_option

/* Reads the EVALUATION_OPTIONS, except --past, which changes nothing that is stored. */
static bool read_config(const CommandContext *context, RecognitionConfig *config, GError **error)
{
    if (!recognition_config_read(context, config, error))
        return false;
    config->train_fraction = option_real(context, "share");
    config->validating = option_given(context, "validate");
    config->shuffled = option_given(context, "shuffle");
    return true;
}

static void add_cycle_options(const CommandContext *context, const RecognitionConfig *config)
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

static void add_notes(const CommandContext *context, const RecognitionConfig *config,
                      const RecognitionResult *recognition)
{
    recognition_notes(context, config, recognition);
    const char *reason = NULL;
    if (config->shuffled)
        reason = "the labels were shuffled";
    else if (config->validating)
        reason = "it is of held-out training participants";
    else if (config->train_fraction < 1)
        reason = "only a share of the windows was trained on";
    if (reason)
        result_note(context->result, "this is not the usual score: %s", reason);
}

static bool save_model(CommandContext *context, const char *options,
                       const RecognitionResult *recognition, GError **error)
{
    task_model_set_origin(recognition->model, option_text(context, "label"),
                          recognition->predictions);
    g_autoptr(GBytes) packed = task_model_pack(recognition->model);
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

/* A model labels any window, so the user must learn if the log is of another kind than it knows. */
static bool check_atoms_known(const CommandContext *context, const TaskModel *model,
                              const Corpus *corpus, GError **error)
{
    static const double noted_share = 0.1;
    double unknown = task_model_unknown_share(model, corpus);
    if (unknown == 1)
        return fail_as(error, ERROR_NO_DATA,
                       "the model has seen none of these sessions' atoms, so it cannot label them");
    if (unknown >= noted_share)
        result_note(context->result, "the model has never seen %.0f%% of these sessions' atoms",
                    floor(100 * unknown));
    return true;
}

static bool label_windows(CommandContext *context, const Study *study, const TaskModel *model,
                          GError **error)
{
    g_autoptr(Corpus) corpus = corpus_load(study, model->modality, error);
    if (!corpus || !check_atoms_known(context, model, corpus, error))
        return false;
    g_autoptr(GArray) predictions =
        task_model_apply(model, study, corpus, option_count(context, "past"), error);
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
    applied_score_tables(context->result, model, predictions);
    return true;
}

/* The selected sessions, with their values of `key` as their tasks. If none has a value, this fails
 * where --label gave the key, and otherwise leaves all without a task. The caller frees the result.
 */
static Selection *relabel(const CommandContext *context, const char *key, GError **error)
{
    Selection *own = context->study.selection;
    g_autofree const char **labels = selection_values(own, context->study.workspace, key);
    if (!labels && option_given(context, "label")) {
        fail_as(error, ERROR_USAGE, "--label: no session has a value of \"%s\"",
                text_excerpt(key).text);
        return NULL;
    }
    if (!labels)
        labels = g_new0(const char *, own->count + 1);
    return selection_with_tasks(own, labels);
}

static bool apply_model(CommandContext *context, GError **error)
{
    for (const Option *const *option = recognise_command.options; *option; option++)
        if (option_given(context, (*option)->name) &&
            !word_in_list((*option)->name, "apply from past label"))
            return fail_as(error, ERROR_USAGE,
                           "--apply uses the model as it was saved, so --%s has no place",
                           (*option)->name);
    g_autoptr(TaskModel) model = model_to_apply(context, error);
    if (!model)
        return false;
    if (option_given(context, "label")) {
        g_free(model->label);
        model->label = g_strdup(option_text(context, "label"));
    }
    if (!model->label)
        return label_windows(context, &context->study, model, error);
    g_autoptr(Selection) relabelled = command_prepare_keys(context, model->label, error)
                                          ? relabel(context, model->label, error)
                                          : NULL;
    Study study = study_with_selection(&context->study, relabelled);
    return relabelled && label_windows(context, &study, model, error);
}

/* The configuration's canonical options, and --past and --label if they were given. The caller
 * frees the text. */
static char *options_of(const CommandContext *context, const RecognitionConfig *config)
{
    g_autofree char *options = recognition_config_options(config);
    GString *all = g_string_new(options);
    for (const Option *const *option = OPTIONS(&past_option, &label_option); *option; option++) {
        if (!option_given(context, (*option)->name))
            continue;
        g_autofree char *value = text_shell_word(option_text(context, (*option)->name));
        g_string_append_printf(all, " --%s %s", (*option)->name, value);
    }
    return g_string_free(all, false);
}

/* Records the run with every setting spelt out, since some defaults depend on the sessions. */
static bool record_run(CommandContext *context, const char *options, GError **error)
{
    g_autofree char *line = g_strconcat("recognise ", options, NULL);
    g_autoptr(Invocation) canonical = command_parse_line(line, error);
    return canonical && completed_run_record(context, canonical, error);
}

static bool cross_validate(CommandContext *context, GError **error)
{
    RecognitionConfig config;
    if (!read_config(context, &config, error))
        return false;
    bool saving = option_given(context, "save");
    /* The top features are those of the final linear model. */
    RecognitionRequest request = {
        .configs = &config, .count = 1, .final_fit = saving || config.model == RECOGNISER_LINEAR};
    if (!run_recognitions(context, request, error))
        return false;
    if (!crossval_shows_scores(context))
        return true;
    g_autoptr(RecognitionResult) recognition =
        recognition_result_read(&context->study, &config, option_count(context, "past"), error);
    if (!recognition)
        return false;
    g_autofree char *options = options_of(context, &config);
    task_score_tables(context->result, &config, recognition, options);
    if (config.model == RECOGNISER_TRANSFORMER)
        losses_table(context->result, &config, recognition->curves);
    else if (!top_features_table(context, &config, recognition->model, error))
        return false;
    add_cycle_options(context, &config);
    add_notes(context, &config, recognition);
    if (!record_run(context, options, error))
        return false;
    return !saving || save_model(context, options, recognition, error);
}

/* Runs a handler on sessions whose task is their value of --label, if that is given. */
static bool run_with_labels(CommandContext *context, bool (*run)(CommandContext *, GError **),
                            GError **error)
{
    const char *key = option_text(context, "label");
    if (!key)
        return run(context, error);
    Selection *own = context->study.selection;
    if (g_ascii_strcasecmp(key, "participant") == 0 || g_ascii_strcasecmp(key, "session") == 0)
        return fail_as(error, ERROR_USAGE,
                       "recognition is tested on people it has not seen, so it cannot learn the "
                       "%s\n  give --label something that several people share",
                       key);
    g_autoptr(Selection) relabelled = relabel(context, key, error);
    if (!relabelled)
        return false;
    context->study.selection = relabelled;
    bool done = run(context, error);
    context->study.selection = own;
    return done;
}

static bool run_recognise(CommandContext *context, GError **error)
{
    if (option_given(context, "forget"))
        return saved_model_forget(context, error);
    if (!command_require_sessions(context, error) || !saved_model_check(context, error))
        return false;
    if (option_given(context, "apply"))
        return apply_model(context, error);
    if (option_given(context, "from"))
        return fail_as(error, ERROR_USAGE, "--from goes with --apply");
    if (option_given(context, "save") && option_given(context, "shuffle"))
        return fail_as(error, ERROR_USAGE, "a model of shuffled labels is not worth saving");
    return run_with_labels(context, cross_validate, error);
}

const Command recognise_command = {
    .name = "recognise",
    .aliases = "recognize",
    .group = GROUP_RECOGNITION,
    .summary = "cross-validate task recognition, or label sessions with a saved model",
    .details =
        "The default model is class-balanced logistic regression over each window's activities, "
        "strokes, pauses, and mouse movement and gestures; --model transformer is the published "
        "classifier. "
        "Folds are by participant, and everything that is fitted sees only the training "
        "participants. f1 is the mean over folds of macro F1, with each window judged by itself. "
        "Finished folds are stored, so a run that is stopped resumes. --apply also scores the "
        "model on the sessions that have its label: the task, or the --label that it was saved "
        "with.",
    .example = "recognise --modality keyboard --window 20",
    .compare = "It evaluates one configuration. `sweep` compares encodings and window sizes, "
               "`curve` varies the amount of training data, and `predict intent` tells the task "
               "from a session's actions so far.",
    .options = OPTIONS(
        EVALUATION_OPTIONS, &estimate_option,
        OPTION("save", OPTION_TEXT, "NAME",
               "save a model fitted on all labelled sessions in the workspace", .mutates = true),
        OPTION("apply", OPTION_TEXT, "NAME", "label each window of the sessions with a saved model",
               .completion = COMPLETE_MODEL, .plain_view = true),
        &from_option, &forget_option),
    .needs = NEEDS_SELECTION,
    .run = run_recognise,
};

/* Whether a task is the one that an option names, or the option is not given. */
static bool task_matches(const char *task, const char *wanted)
{
    return !wanted || g_str_equal(task, wanted);
}

static bool check_task(const StringTable *tasks, const char *wanted, GError **error)
{
    return !wanted || string_table_find(tasks, wanted) != NO_STRING ||
           fail(error, "no window has the task \"%s\"", wanted);
}

static bool list_windows(CommandContext *context, GError **error)
{
    RecognitionConfig config;
    if (!read_config(context, &config, error) ||
        !run_recognitions(context, (RecognitionRequest){.configs = &config, .count = 1}, error))
        return false;
    g_autoptr(RecognitionResult) recognition =
        recognition_result_read(&context->study, &config, option_count(context, "past"), error);
    if (!recognition)
        return false;
    const StringTable *tasks = recognition->tasks;
    const char *task = option_text(context, "task");
    const char *predicted = option_text(context, "predicted");
    if (!check_task(tasks, task, error) || !check_task(tasks, predicted, error))
        return false;
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(WindowPrediction));
    for (size_t i = 0; i < recognition->predictions->len; i++) {
        const WindowPrediction *prediction =
            &g_array_index(recognition->predictions, WindowPrediction, i);
        if (task_matches(tasks->items[prediction->truth], task) &&
            task_matches(tasks->items[prediction->predicted], predicted))
            g_array_append_vals(chosen, prediction, 1);
    }
    g_autoptr(GString) title = g_string_new("windows");
    if (task)
        g_string_append_printf(title, " of %s", task);
    if (predicted)
        g_string_append_printf(title, " taken for %s", predicted);
    task_windows_table(context->result, title->str, &config, tasks, chosen, true);
    return true;
}

static bool run_windows(CommandContext *context, GError **error)
{
    return run_with_labels(context, list_windows, error);
}

const Command windows_command = {
    .name = "windows",
    .group = GROUP_RECOGNITION,
    .summary = "list the windows behind a cell of the confusion matrix",
    .details = "Give it the options of the `recognise` whose predictions you want. Each was made "
               "by a model that never saw the window's participant.",
    .example = "windows --modality keyboard --window 20 --task draw",
    .compare = "Use it after `recognise`, to see which windows were misclassified. `recognise "
               "--apply` labels windows with a saved model instead.",
    .options = OPTIONS(
        EVALUATION_OPTIONS,
        OPTION("task", OPTION_TEXT, "NAME", "list only windows whose true task is this",
               .completion = COMPLETE_TASK),
        OPTION("predicted", OPTION_TEXT, "NAME", "list only windows whose predicted task is this",
               .completion = COMPLETE_TASK)),
    .needs = NEEDS_SESSIONS,
    .unlisted = true,
    .run = run_windows,
};

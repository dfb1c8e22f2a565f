/* predict: cross-validates the prediction of the next action or of the intent, and saves models. */
#include "commands/predict.h"

#include "commands/completed_runs.h"
#include "commands/crossval_options.h"
#include "commands/prediction_tables.h"
#include "commands/saved_models.h"

const Option action_modality_option = {
    .name = "modality",
    OPTION_CHOICE,
    "actions keyboard",
    "predict actions, or a key log's strokes and shortcuts (default: actions, if there are any)"};

bool read_action_modality(const CommandContext *context, const Session *session, Modality *modality,
                          GError **error)
{
    const char *wanted = "actions or keys";
    if (option_given(context, "modality")) {
        *modality = modality_named(option_text(context, "modality"));
        wanted = *modality == MODALITY_ACTIONS ? "actions" : "keys";
    } else {
        bool has_actions = session ? session_has_modality(session, MODALITY_ACTIONS)
                                   : study_has_modality(&context->study, MODALITY_ACTIONS);
        *modality = has_actions ? MODALITY_ACTIONS : MODALITY_KEYBOARD;
    }
    return study_has_modality(&context->study, *modality) ||
           fail_as(error, ERROR_NO_DATA, "these sessions have no %s to predict", wanted);
}

PredictionDataset *load_dataset_with_gaze(CommandContext *context, PredictionDatasetConfig config,
                                          GError **error)
{
    const Selection *selection = context->study.selection;
    bool has_gaze = false;
    for (size_t i = 0; i < selection->count; i++)
        has_gaze |= selection->sessions[i].counts[CHANNEL_GAZE] > 0 &&
                    session_has_modality(&selection->sessions[i], config.modality);
    g_autofree double *px_per_degree = has_gaze ? g_new0(double, selection->count) : NULL;
    if (has_gaze && !px_per_degree_from_options(context, px_per_degree, error))
        return NULL;
    config.px_per_degree = px_per_degree;
    return prediction_dataset_load(&context->study, &config, error);
}

/* Without a target, `predict` only saves a model. */
static bool evaluates(const CommandContext *context)
{
    return command_argument(context, 0) != NULL;
}

static bool asks_for_method(const CommandContext *context, PredictionMethod method)
{
    return g_strcmp0(option_text(context, "model"), method_name(method)) == 0;
}

/* Drops gaze that too few participants have to train and test on, and says what is not tested. */
static bool check_gaze(CommandContext *context, PredictionDataset *dataset, PredictionTarget target,
                       GError **error)
{
    size_t participants = prediction_dataset_gaze_participants(dataset, target);
    if (dataset->gaze.values && participants < (evaluates(context) ? 2 : 1)) {
        result_note(context->result,
                    "gaze is not used, since %s has any that is not lost beside enough actions",
                    participants ? "only one participant" : "no session");
        prediction_dataset_drop_gaze(dataset);
    }
    if (!dataset->gaze.values)
        return !asks_for_method(context, METHOD_BASIC_GAZE) ||
               fail_as(error, ERROR_NO_DATA, "--model basic-gaze needs gaze, and %s",
                       option_given(context, "no-gaze")
                           ? "--no-gaze leaves it out"
                           : "too few of these sessions have any beside their actions");
    size_t untested = prediction_dataset_points_without_gaze(dataset, target);
    if (untested > 0 && evaluates(context))
        result_note(
            context->result,
            "%s in sessions without gaze are learnt from but not tested; --no-gaze tests all",
            text_quantity(untested, "point").text);
    return true;
}

static bool check_usage(const CommandContext *context, GError **error)
{
    bool saving = option_given(context, "save");
    if (evaluates(context) ? !word_in_list(command_argument(context, 0), "next intent") : !saving)
        return fail_as(error, ERROR_USAGE,
                       "`predict` takes next or intent, or --save NAME\n  `guess` says what "
                       "follows some actions");
    if (saving && (asks_for_method(context, METHOD_BAYES) || option_given(context, "centred")))
        return fail_as(error, ERROR_USAGE, "%s is there to compare with, and cannot be saved",
                       option_given(context, "centred") ? "--centred" : "naive Bayes");
    if (saving && !crossval_shows_scores(context))
        return fail_as(
            error, ERROR_USAGE,
            "--estimate and --shard are for the cross-validation alone\n  save the model "
            "with a separate `predict --save NAME`");
    return saved_model_check(context, error);
}

static EnsembleConfig read_config(const CommandContext *context)
{
    EnsembleConfig config = {
        .target = TARGET_NEXT,
        .methods = ALL_METHODS,
        .size = {option_count(context, "trees"), option_count(context, "depth")},
        .seed = option_seed(context)};
    if (g_strcmp0(command_argument(context, 0), target_name(TARGET_INTENT)) == 0)
        config.target = TARGET_INTENT;
    if (option_given(context, "model"))
        config.methods = METHOD_BIT(method_named(option_text(context, "model")));
    return config;
}

static bool evaluate(CommandContext *context, const PredictionDataset *dataset, Modality modality,
                     Shard shard, GError **error)
{
    const Study *study = &context->study;
    g_autoptr(PredictionEvaluation) evaluation = prediction_evaluation_new(
        study, dataset, read_config(context), option_count(context, "folds"), error);
    if (!evaluation)
        return false;
    g_autoptr(Crossval) crossval = prediction_crossval_new(evaluation, shard);
    if (!crossval_execute(context, crossval, error))
        return false;
    if (!crossval_shows_scores(context))
        return true;
    prediction_tables(context, evaluation);
    bool has_both =
        study_has_modality(study, MODALITY_ACTIONS) && study_has_modality(study, MODALITY_KEYBOARD);
    result_add_cycle_option(context->result, "modality", has_both ? "actions keyboard" : "",
                            modality_name(modality));
    return completed_run_record(context, NULL, error);
}

static bool save(CommandContext *context, const PredictionDataset *dataset, Modality modality,
                 GError **error)
{
    g_autoptr(Predictor) predictor =
        predictor_fit(dataset, modality, read_config(context), NULL, context->study.job, error);
    if (!predictor)
        return false;
    g_autoptr(GBytes) packed = predictor_pack(predictor);
    Table *table = result_add_table(
        context->result, "saved",
        COLUMNS(COLUMN("name"), COLUMN("model"), COLUMN("input"), COLUMN("actions", FORMAT_COUNT),
                COLUMN("tasks", FORMAT_COUNT), COLUMN("bytes", FORMAT_COUNT)));
    PredictionInput input = predictor_reads_gaze(predictor) ? FROM_BOTH : FROM_ACTIONS;
    table_add(table, VALUES(value_text(option_text(context, "save")),
                            value_text(method_name(predictor->method)),
                            value_text(prediction_input_name(input)),
                            value_count(predictor->classes[TARGET_NEXT]->count),
                            value_count(predictor->classes[TARGET_INTENT]->count),
                            value_count(g_bytes_get_size(packed))));
    g_autoptr(Invocation) invocation = invocation_copy(context->invocation);
    invocation_set(invocation, "workspace", NULL);
    g_autofree char *line = invocation_to_line(invocation);
    return saved_model_put(context, line, packed, error);
}

static bool run_predict(CommandContext *context, GError **error)
{
    if (option_given(context, "forget"))
        return saved_model_forget(context, error);
    Shard shard;
    PredictionDatasetConfig config = {.centred = option_given(context, "centred")};
    if (!check_usage(context, error) || !shard_from_options(context, &shard, error) ||
        !command_require_sessions(context, error) ||
        !read_action_modality(context, NULL, &config.modality, error))
        return false;
    g_autoptr(PredictionDataset) dataset =
        option_given(context, "no-gaze") ? prediction_dataset_load(&context->study, &config, error)
                                         : load_dataset_with_gaze(context, config, error);
    if (!dataset || !check_gaze(context, dataset, read_config(context).target, error))
        return false;
    if (evaluates(context) && !evaluate(context, dataset, config.modality, shard, error))
        return false;
    return !option_given(context, "save") || save(context, dataset, config.modality, error);
}

const Command predict_command = {
    .name = "predict",
    .arguments = "next|intent",
    .max_arguments = 1,
    .group = GROUP_PREDICTION,
    .summary = "cross-validate prediction of the next action, or of the session's task",
    .details =
        "Every action with seven before it is predicted from actions, from gaze and from both "
        "(A, G and AG in files), by models that never saw its participant. The first row is "
        "the default method, blend: a mixture of context models that adapts to the "
        "participant. forest is the published random forest, and basic-gaze and bayes are its "
        "baselines. Finished folds are stored, so a run that is stopped resumes. --save "
        "without next or intent skips the cross-validation.",
    .example = "predict next --folds 2 --where \"interface = 'editor'\"",
    .compare = "It measures how well actions can be predicted. `guess` makes one prediction, "
               "`forecast` predicts which element of a page comes next, and `recognise` tells the "
               "task from a window of keys or mouse events.",
    .options = OPTIONS(
        OPTION("model", OPTION_CHOICE, PREDICTION_METHOD_NAMES,
               "evaluate or save only this method, and list each fold's scores"),
        OPTION("folds", OPTION_COUNT, "N",
               "cross-validation folds, by participant (default: one for each participant, or 5 if "
               "that would be slow)",
               .min = 2, .max = 1e6),
        OPTION("trees", OPTION_COUNT, "N",
               "trees in a random forest (default: the best of 10, 50 and 100)", .min = 1,
               .max = 1e4),
        OPTION("depth", OPTION_COUNT, "N",
               "maximum depth of a forest's trees (default: the best of 10, 20 and 30)", .min = 1,
               .max = 1000),
        &action_modality_option,
        OPTION("no-gaze", OPTION_FLAG, NULL, "use the actions alone, which is much quicker"),
        OPTION("centred", OPTION_FLAG, NULL,
               "use the published gaze windows, which reach 500 ms past each action"),
        VISUAL_ANGLE_OPTIONS, &estimate_option, SHARD_OPTIONS,
        OPTION(
            "save", OPTION_TEXT, "NAME",
            "save a model of the next action and the intent, fitted on all sessions, for `guess`",
            .mutates = true),
        &forget_option),
    .needs = NEEDS_SELECTION,
    .run = run_predict,
};

/* predict: cross-validates the prediction of the next action, or of the intent. */
#include "commands/predict.h"

#include "commands/completed_runs.h"
#include "commands/prediction_tables.h"
#include "commands/saved_models.h"

const Option action_modality_option = {
    .name = "modality",
    OPTION_CHOICE,
    "actions keyboard",
    "actions, or a key log's strokes and shortcuts (default: actions, if there are any)"};

bool read_action_modality(const CommandContext *context, const Session *session, Modality *modality,
                          GError **error)
{
    const char *name = option_text(context, "modality");
    bool acts = session ? session_has_modality(session, MODALITY_ACTIONS)
                        : study_has_modality(&context->study, MODALITY_ACTIONS);
    *modality = name ? modality_named(name) : acts ? MODALITY_ACTIONS : MODALITY_KEYBOARD;
    return study_has_modality(&context->study, *modality) ||
           fail_as(error, ERROR_NO_DATA, "these sessions have no %s to predict",
                   !name                           ? "actions or keys"
                   : *modality == MODALITY_ACTIONS ? "actions"
                                                   : "keys");
}

PredictionDataset *load_prediction_dataset(CommandContext *context,
                                           PredictionDatasetConfig dataset_config, bool gaze,
                                           GString *key, GError **error)
{
    const Selection *selection = context->study.selection;
    bool seen = false;
    for (size_t i = 0; gaze && i < selection->count; i++)
        seen |= selection->sessions[i].counts[CHANNEL_GAZE] > 0 &&
                session_has_modality(&selection->sessions[i], dataset_config.modality);
    g_autofree double *px_per_degree = seen ? g_new0(double, selection->count) : NULL;
    if (seen && !px_per_degree_from_options(context, px_per_degree, error))
        return NULL;
    dataset_config.px_per_degree = px_per_degree;
    g_autofree char *geometry = g_compute_checksum_for_data(
        G_CHECKSUM_MD5, (const void *)px_per_degree, seen ? selection->count * sizeof(double) : 0);
    if (key)
        g_string_printf(key, "--modality %s%s%s%s", modality_name(dataset_config.modality),
                        dataset_config.centred ? " --centred" : "", seen ? " geometry " : "",
                        seen ? geometry : "");
    return prediction_dataset_load(&context->study, &dataset_config, error);
}

/* Gaze that cannot be tested on is left out. */
static bool settle_gaze(CommandContext *context, PredictionDataset *dataset,
                        PredictionTarget target, GError **error)
{
    size_t people = prediction_dataset_gaze_participants(dataset, target);
    if (dataset->gaze.values && people < (command_argument(context, 0) ? 2 : 1)) {
        result_note(context->result,
                    "gaze is not used, since %s has any that is not lost beside enough actions",
                    people ? "only one participant" : "no session");
        prediction_dataset_drop_gaze(dataset);
    }
    size_t blind = 0;
    g_autoptr(GArray) points = prediction_dataset_points(dataset, target, PREDICTION_HISTORY, NULL);
    for (size_t i = 0; dataset->gaze.values && i < points->len; i++)
        blind += !sequence_has_gaze(dataset, g_array_index(points, PredictionPoint, i).sequence);
    if (blind > 0 && command_argument(context, 0))
        result_note(
            context->result,
            "%s in sessions without gaze are learnt from but not tested; --no-gaze tests all",
            text_quantity(blind, "point").text);
    return dataset->gaze.values ||
           g_strcmp0(option_text(context, "model"), method_name(METHOD_BASIC_GAZE)) != 0 ||
           fail_as(error, ERROR_NO_DATA, "--model basic-gaze needs gaze, and %s",
                   option_given(context, "no-gaze")
                       ? "--no-gaze leaves it out"
                       : "too few of these sessions have any beside their actions");
}

static bool save(CommandContext *context, const PredictionDataset *dataset, Modality modality,
                 EnsembleConfig config, GError **error)
{
    g_autoptr(Predictor) predictor =
        predictor_fit(dataset, modality, config, NULL, context->study.job, error);
    if (!predictor)
        return false;
    g_autoptr(GBytes) packed = predictor_pack(predictor);
    g_autoptr(Invocation) own = invocation_copy(context->invocation);
    invocation_set(own, "workspace", NULL);
    g_autofree char *line = invocation_to_line(own);
    Table *table = result_add_table(
        context->result, "saved",
        COLUMNS(COLUMN("name"), COLUMN("model"), COLUMN("input"), COLUMN("actions", FORMAT_COUNT),
                COLUMN("tasks", FORMAT_COUNT), COLUMN("bytes", FORMAT_COUNT)));
    table_add(table, VALUES(value_text(option_text(context, "save")),
                            value_text(method_name(predictor->method)),
                            value_text(prediction_input_name(
                                predictor_reads_gaze(predictor) ? FROM_BOTH : FROM_ACTIONS)),
                            value_count(predictor->classes[TARGET_NEXT]->count),
                            value_count(predictor->classes[TARGET_INTENT]->count),
                            value_count(g_bytes_get_size(packed))));
    return saved_model_put(context, line, packed, error);
}

static bool read_recipe(const CommandContext *context, EnsembleConfig *config, GError **error)
{
    const char *target = command_argument(context, 0);
    const char *model = option_text(context, "model");
    bool saving = option_given(context, "save");
    *config = (EnsembleConfig){
        g_strcmp0(target, target_name(TARGET_INTENT)) == 0 ? TARGET_INTENT : TARGET_NEXT,
        model               ? 1U << method_named(model)
        : saving && !target ? 1U << METHOD_BLEND
                            : (1U << METHOD_COUNT) - 1,
        {option_count_or(context, "trees", 0), option_count_or(context, "depth", 0)},
        option_seed(context)};
    if (target ? !word_in_list(target, "next intent") : !saving)
        return fail_as(error, ERROR_USAGE,
                       "`predict` takes next or intent, or --save NAME\n  `guess` says what "
                       "follows some actions");
    if (saving &&
        (g_strcmp0(model, method_name(METHOD_BAYES)) == 0 || option_given(context, "centred")))
        return fail_as(error, ERROR_USAGE, "%s is there to compare with, and cannot be saved",
                       option_given(context, "centred") ? "--centred" : "naive Bayes");
    return saved_model_check(context, error);
}

static bool run_predict(CommandContext *context, GError **error)
{
    if (option_given(context, "forget"))
        return saved_model_forget(context, error);
    EnsembleConfig config;
    PredictionDatasetConfig dataset_config = {.centred = option_given(context, "centred")};
    if (!read_recipe(context, &config, error) || !command_require_sessions(context, error) ||
        !read_action_modality(context, NULL, &dataset_config.modality, error))
        return false;
    g_autoptr(GString) key = g_string_new(NULL);
    g_autoptr(PredictionDataset) dataset = load_prediction_dataset(
        context, dataset_config, !option_given(context, "no-gaze"), key, error);
    if (!dataset || !settle_gaze(context, dataset, config.target, error))
        return false;
    if (command_argument(context, 0)) {
        g_autoptr(PredictionResult) evaluation =
            prediction_evaluate(&context->study, dataset, &config,
                                option_count_or(context, "folds", SIZE_MAX), key->str, error);
        if (!evaluation)
            return false;
        prediction_tables(context, config.target, evaluation);
        result_add_cycle_option(context->result, "modality",
                                study_has_modality(&context->study, MODALITY_ACTIONS) &&
                                        study_has_modality(&context->study, MODALITY_KEYBOARD)
                                    ? "actions keyboard"
                                    : "",
                                modality_name(dataset_config.modality));
        if (!completed_run_record(context, NULL, error))
            return false;
    }
    config.methods &= -config.methods; /* the first */
    return !option_given(context, "save") ||
           save(context, dataset, dataset_config.modality, config, error);
}

const Command predict_command = {
    .name = "predict",
    .arguments = "next|intent",
    .max_arguments = 1,
    .summary = "cross-validate prediction of the next action, or of the session's task",
    .details = "Every action with seven before it is predicted from actions (A), gaze (G) and both "
               "(AG), by models that never saw its participant. "
               "The first row is the default, blend; forest is the paper's method, and basic-gaze "
               "and bayes are its baselines. "
               "Finished folds are stored, so a run that is stopped goes on where it was. --save "
               "alone skips the test.",
    .options = OPTIONS(
        OPTION("model", OPTION_CHOICE, PREDICTION_METHOD_NAMES,
               "only this method, with each fold's scores"),
        OPTION("folds", OPTION_COUNT, "N", "folds of participants (default: one for each)",
               .min = 2, .max = 1e6),
        OPTION("trees", OPTION_COUNT, "N", "in a forest (default: the best of 10, 50 and 100)",
               .min = 1, .max = 1e4),
        OPTION("depth", OPTION_COUNT, "N", "of its trees (default: the best of 10, 20 and 30)",
               .min = 1, .max = 1000),
        &action_modality_option,
        OPTION("no-gaze", OPTION_FLAG, NULL, "use the actions alone, which is much quicker"),
        OPTION("centred", OPTION_FLAG, NULL,
               "the paper's gaze windows, which reach 500 ms past each action"),
        VISUAL_ANGLE_OPTIONS,
        OPTION("save", OPTION_TEXT, "NAME",
               "keep a model of all sessions, of both aims, for `guess`", .mutates = true),
        &forget_option),
    .needs = NEEDS_SELECTION,
    .run = run_predict,
};

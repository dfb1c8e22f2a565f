/* predict: cross-validates the prediction of the next action, or of the intent. */
#include "commands/predict.h"

#include "commands/findings.h"
#include "commands/prediction_tables.h"
#include "commands/saved_models.h"

const Option action_modality_option = {
    .name = "modality",
    OPTION_CHOICE,
    "actions keyboard",
    "actions, or a key log's strokes and shortcuts (default: actions, if there are any)"};

bool call_action_modality(const Call *call, const Session *session, Modality *modality,
                          GError **error)
{
    const char *name = call_text(call, "modality");
    bool acts = session ? session_speaks(session, MODALITY_ACTIONS)
                        : study_has(&call->study, MODALITY_ACTIONS);
    *modality = name ? modality_named(name) : acts ? MODALITY_ACTIONS : MODALITY_KEYBOARD;
    return study_has(&call->study, *modality) ||
           fail_as(error, ERROR_NO_DATA, "these sessions have no %s to predict",
                   !name                           ? "actions or keys"
                   : *modality == MODALITY_ACTIONS ? "actions"
                                                   : "keys");
}

Trails *call_trails(Call *call, TrailReading reading, bool gaze, GString *key, GError **error)
{
    const Selection *selection = call->study.selection;
    bool seen = false;
    for (size_t i = 0; gaze && i < selection->count; i++)
        seen |= selection->sessions[i].counts[CHANNEL_GAZE] > 0 &&
                session_speaks(&selection->sessions[i], reading.modality);
    g_autofree double *px_per_degree = seen ? g_new0(double, selection->count) : NULL;
    if (seen && !call_px_per_degree(call, px_per_degree, error))
        return NULL;
    reading.px_per_degree = px_per_degree;
    g_autofree char *geometry = g_compute_checksum_for_data(
        G_CHECKSUM_MD5, (const void *)px_per_degree, seen ? selection->count * sizeof(double) : 0);
    if (key)
        g_string_printf(key, "--modality %s%s%s%s", modality_name(reading.modality),
                        reading.centred ? " --centred" : "", seen ? " geometry " : "",
                        seen ? geometry : "");
    return trails_read(&call->study, &reading, error);
}

/* Gaze that cannot be tested on is left out. */
static bool settle_gaze(Call *call, Trails *trails, Aim aim, GError **error)
{
    size_t people = trails_people_seen(trails, aim);
    if (trails->gaze.cells && people < (call_argument(call, 0) ? 2 : 1)) {
        result_note(call->result,
                    "gaze is not used, since %s has any that is not lost beside enough actions",
                    people ? "only one participant" : "no session");
        trails_forget_gaze(trails);
    }
    size_t blind = 0;
    g_autoptr(GArray) points = trails_points(trails, aim, HISTORY, NULL);
    for (size_t i = 0; trails->gaze.cells && i < points->len; i++)
        blind += !trail_has_gaze(trails, g_array_index(points, Point, i).trail);
    if (blind > 0 && call_argument(call, 0))
        result_note(
            call->result,
            "%s in sessions without gaze are learnt from but not tested; --no-gaze tests all",
            text_quantity(blind, "point").text);
    return trails->gaze.cells ||
           g_strcmp0(call_text(call, "model"), method_name(METHOD_BASIC_GAZE)) != 0 ||
           fail_as(error, ERROR_NO_DATA, "--model basic-gaze needs gaze, and %s",
                   call_flag(call, "no-gaze")
                       ? "--no-gaze leaves it out"
                       : "too few of these sessions have any beside their actions");
}

static bool save(Call *call, const Trails *trails, Modality modality, EnsembleRecipe recipe,
                 GError **error)
{
    g_autoptr(Predictor) predictor =
        predictor_fit(trails, modality, recipe, NULL, call->study.job, error);
    if (!predictor)
        return false;
    g_autoptr(GBytes) packed = predictor_pack(predictor);
    g_autoptr(Invocation) own = invocation_copy(call->invocation);
    invocation_set(own, "workspace", NULL);
    g_autofree char *line = invocation_line(own);
    Table *table = result_add_table(
        call->result, "saved",
        COLUMNS(COLUMN("name"), COLUMN("model"), COLUMN("input"), COLUMN("actions", FORMAT_COUNT),
                COLUMN("tasks", FORMAT_COUNT), COLUMN("bytes", FORMAT_COUNT)));
    table_add(
        table,
        VALUES(value_text(call_text(call, "save")), value_text(method_name(predictor->method)),
               value_text(source_name(predictor_reads_gaze(predictor) ? FROM_BOTH : FROM_ACTIONS)),
               value_count(predictor->classes[AIM_NEXT]->count),
               value_count(predictor->classes[AIM_INTENT]->count),
               value_count(g_bytes_get_size(packed))));
    return saved_model_put(call, line, packed, error);
}

static bool read_recipe(const Call *call, EnsembleRecipe *recipe, GError **error)
{
    const char *aim = call_argument(call, 0);
    const char *model = call_text(call, "model");
    bool saving = call_flag(call, "save");
    *recipe = (EnsembleRecipe){g_strcmp0(aim, aim_name(AIM_INTENT)) == 0 ? AIM_INTENT : AIM_NEXT,
                               model            ? 1U << method_named(model)
                               : saving && !aim ? 1U << METHOD_BLEND
                                                : (1U << METHODS) - 1,
                               {call_count(call, "trees", 0), call_count(call, "depth", 0)},
                               call_seed(call)};
    if (aim ? !text_among(aim, "next intent") : !saving)
        return fail_as(error, ERROR_USAGE,
                       "`predict` takes next or intent, or --save NAME\n  `guess` says what "
                       "follows some actions");
    if (saving && (g_strcmp0(model, method_name(METHOD_BAYES)) == 0 || call_flag(call, "centred")))
        return fail_as(error, ERROR_USAGE, "%s is there to compare with, and cannot be saved",
                       call_flag(call, "centred") ? "--centred" : "naive Bayes");
    return saved_model_check(call, error);
}

static bool run_predict(Call *call, GError **error)
{
    if (call_flag(call, "forget"))
        return saved_model_forget(call, error);
    EnsembleRecipe recipe;
    TrailReading reading = {.centred = call_flag(call, "centred")};
    if (!read_recipe(call, &recipe, error) || !call_has_sessions(call, error) ||
        !call_action_modality(call, NULL, &reading.modality, error))
        return false;
    g_autoptr(GString) key = g_string_new(NULL);
    g_autoptr(Trails) trails = call_trails(call, reading, !call_flag(call, "no-gaze"), key, error);
    if (!trails || !settle_gaze(call, trails, recipe.aim, error))
        return false;
    if (call_argument(call, 0)) {
        g_autoptr(Trial) trial = trial_run(&call->study, trails, &recipe,
                                           call_count(call, "folds", SIZE_MAX), key->str, error);
        if (!trial)
            return false;
        prediction_tables(call, recipe.aim, trial);
        result_offer(call->result, "modality",
                     study_has(&call->study, MODALITY_ACTIONS) &&
                             study_has(&call->study, MODALITY_KEYBOARD)
                         ? "actions keyboard"
                         : "",
                     modality_name(reading.modality));
        if (!finding_remember(call, NULL, error))
            return false;
    }
    recipe.methods &= -recipe.methods; /* the first */
    return !call_flag(call, "save") || save(call, trails, reading.modality, recipe, error);
}

const Command predict_command = {
    .name = "predict",
    .arguments = "next|intent",
    .most = 1,
    .summary = "cross-validate prediction of the next action, or of the session's task",
    .details = "Every action with seven before it is predicted from actions (A), gaze (G) and both "
               "(AG), by models that never saw its participant. "
               "The first row is the default, blend; forest is the paper's method, and basic-gaze "
               "and bayes are its baselines. "
               "Finished folds are stored, so a run that is stopped goes on where it was. --save "
               "alone skips the test.",
    .options = OPTIONS(
        OPTION("model", OPTION_CHOICE, METHOD_NAMES, "only this method, with each fold's scores"),
        OPTION("folds", OPTION_COUNT, "N", "folds of participants (default: one for each)",
               .least = 2, .most = 1e6),
        OPTION("trees", OPTION_COUNT, "N", "in a forest (default: the best of 10, 50 and 100)",
               .least = 1, .most = 1e4),
        OPTION("depth", OPTION_COUNT, "N", "of its trees (default: the best of 10, 20 and 30)",
               .least = 1, .most = 1000),
        &action_modality_option,
        OPTION("no-gaze", OPTION_FLAG, NULL, "use the actions alone, which is much quicker"),
        OPTION("centred", OPTION_FLAG, NULL,
               "the paper's gaze windows, which reach 500 ms past each action"),
        GEOMETRY_OPTIONS,
        OPTION("save", OPTION_TEXT, "NAME",
               "keep a model of all sessions, of both aims, for `guess`", .once = true),
        &forget_option),
    .needs = NEEDS_SELECTION,
    .run = run_predict,
};

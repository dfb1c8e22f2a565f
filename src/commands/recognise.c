/* recognise and windows: telling tasks from behaviour. */
#include "commands/markers.h"
#include "commands/plans.h"
#include "commands/saved_models.h"
#include "commands/task_tables.h"

static void offer_choices(const Call *call, const Plan *plan)
{
    const size_t *sizes = usual_windows(plan->modality);
    g_autofree char *present = study_modalities(&call->study);
    result_offer(call->result, "modality", present, modality_name(plan->modality));
    result_offer(call->result, "window",
                 text_short("%zu %zu %zu", sizes[0], sizes[1], sizes[2]).text,
                 text_short("%zu", plan->window).text);
    result_offer(call->result, "encoding",
                 plan->model == MODEL_LINEAR ? "none bpe-300 bpe-600 bpe-900"
                                             : "none bpe-300 bpe-600 bpe-900 ae-1 ae-2 ae-3",
                 plan_encoding(plan).text);
    result_offer(call->result, "model", model_option.value, plan_model_name(plan));
}

/* Says which labelled sessions had no part in it. */
static void note_left_out(const Call *call, const Plan *plan, const Recognition *recognition)
{
    size_t left_out = 0;
    const Selection *selection = call->study.selection;
    for (size_t i = 0; i < selection->count; i++)
        left_out +=
            selection->sessions[i].task && session_speaks(&selection->sessions[i], plan->modality);
    for (size_t i = 0; i < recognition->predictions->len; i++)
        left_out -= g_array_index(recognition->predictions, Prediction, i).first_atom == 0;
    if (left_out > 0)
        result_note(call->result, "left out %s shorter than the window of %zu atoms",
                    text_quantity(left_out, "labelled session").text, plan->window);
}

static bool save_model(Call *call, const Plan *plan, const TaskModel *model, GError **error)
{
    g_autoptr(GBytes) packed = task_model_pack(model);
    g_autofree char *options = plan_options(plan);
    g_autofree char *command = g_strconcat("recognise ", options, NULL);
    return saved_model_put(call, command, packed, error);
}

static TaskModel *model_to_apply(Call *call, GError **error)
{
    g_autoptr(GBytes) bytes = saved_model_get(call, &recognise_command, error);
    TaskModel *model = bytes ? task_model_unpack(value_bytes(bytes)) : NULL;
    if (bytes && !model)
        saved_model_damaged(call, error);
    return model;
}

static bool apply_model(Call *call, GError **error)
{
    for (const Option *const *option = recognise_command.options; *option; option++)
        if (call_flag(call, (*option)->name) && !text_among((*option)->name, "apply from past"))
            return fail_as(error, ERROR_USAGE,
                           "--apply uses the model as it was saved, so --%s has no place",
                           (*option)->name);
    g_autoptr(TaskModel) model = model_to_apply(call, error);
    g_autoptr(GArray) predictions =
        model ? task_model_apply(model, &call->study, call_past(call), error) : NULL;
    if (!predictions)
        return false;
    if (predictions->len == 0)
        return fail_as(error, ERROR_NO_DATA,
                       "no session has the %zu %s atoms that the model's window takes",
                       model->window, modality_name(model->modality));
    task_windows_table(call->result, "windows",
                       &(Plan){.modality = model->modality, .window = model->window}, model->tasks,
                       predictions, false)
        ->glimpse = 20;
    task_votes_table(call->result, model->tasks, predictions);
    return true;
}

/* The plan's options, and the smoothing if that was chosen. The caller frees it. */
static char *options_of(const Call *call, const Plan *plan)
{
    g_autofree char *options = plan_options(plan);
    return g_strconcat(options, call_flag(call, "past") ? " --past " : NULL,
                       call_text(call, "past"), NULL);
}

static bool cross_validate(Call *call, GError **error)
{
    Plan plan;
    bool ran = false;
    if (!plan_read(&call->study, call->invocation, &plan, error) ||
        !plans_run(call, &call->study, &plan, 1,
                   plan.model == MODEL_LINEAR || call_flag(call, "save"), &ran, error))
        return false;
    g_autoptr(Recognition) recognition =
        ran ? recognition_read(&call->study, &plan, call_past(call), error) : NULL;
    if (!recognition)
        return !ran;
    g_autofree char *options = options_of(call, &plan);
    task_score_tables(call->result, &plan, recognition, options);
    if (plan.model == MODEL_TRANSFORMER)
        losses_table(call->result, &plan, recognition->curves);
    else if (!markers_table(call, &plan, recognition->model, error))
        return false;
    offer_choices(call, &plan);
    note_left_out(call, &plan, recognition);
    if (plan.shuffled || plan.validating || plan.share < 1)
        result_note(call->result, "this is not the usual score: %s",
                    plan.shuffled     ? "the labels were shuffled"
                    : plan.validating ? "it is of held-out training participants"
                                      : "only a share of the windows was trained on");
    g_autofree char *line = g_strconcat("recognise ", options, NULL);
    return finding_remember(call, line, error) &&
           (!call_flag(call, "save") || save_model(call, &plan, recognition->model, error));
}

static bool run_recognise(Call *call, GError **error)
{
    if (call_flag(call, "forget"))
        return saved_model_forget(call, error);
    if (!call_has_sessions(call, error) || !saved_model_check(call, error))
        return false;
    if (call_flag(call, "apply"))
        return apply_model(call, error);
    if (call_flag(call, "from") || (call_flag(call, "save") && call_flag(call, "shuffle")))
        return fail_as(error, ERROR_USAGE,
                       call_flag(call, "from") ? "--from goes with --apply"
                                               : "a model of shuffled labels is not worth saving");
    return cross_validate(call, error);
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
        PLAN_OPTIONS, &estimate_option,
        OPTION("save", OPTION_TEXT, "NAME",
               "keep a model of all labelled sessions in the workspace", .once = true),
        OPTION("apply", OPTION_TEXT, "NAME", "label each window of the sessions with a saved model",
               .completion = COMPLETE_MODEL),
        &from_option, &forget_option),
    .needs = NEEDS_SELECTION,
    .run = run_recognise,
};

static bool run_windows(Call *call, GError **error)
{
    Plan plan;
    if (!plan_read(&call->study, call->invocation, &plan, error) ||
        !plans_run(call, &call->study, &plan, 1, false, &(bool){false}, error))
        return false;
    g_autoptr(Recognition) recognition =
        recognition_read(&call->study, &plan, call_past(call), error);
    if (!recognition)
        return false;
    const Names *tasks = recognition->tasks;
    const char *wanted[2] = {call_text(call, "task"), call_text(call, "predicted")};
    for (size_t i = 0; i < 2; i++)
        if (wanted[i] && names_find(tasks, wanted[i]) == NO_NAME)
            return fail(error, "no window has the task \"%s\"", wanted[i]);
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(Prediction));
    for (size_t i = 0; i < recognition->predictions->len; i++) {
        const Prediction *made = &g_array_index(recognition->predictions, Prediction, i);
        if ((!wanted[0] || g_str_equal(tasks->items[made->truth], wanted[0])) &&
            (!wanted[1] || g_str_equal(tasks->items[made->guess], wanted[1])))
            g_array_append_vals(chosen, made, 1);
    }
    g_autofree char *title =
        g_strconcat("windows", wanted[0] ? " of " : "", wanted[0] ? wanted[0] : "",
                    wanted[1] ? " taken for " : "", wanted[1], NULL);
    task_windows_table(call->result, title, &plan, tasks, chosen, true);
    return true;
}

const Command windows_command = {
    .name = "windows",
    .summary = "list the windows behind a cell of the confusion matrix",
    .details = "Takes the options of the `recognise` that it looks into. Each prediction was made "
               "without that window's participant.",
    .options = OPTIONS(PLAN_OPTIONS,
                       OPTION("task", OPTION_TEXT, "NAME", "only windows of this task",
                              .completion = COMPLETE_TASK),
                       OPTION("predicted", OPTION_TEXT, "NAME", "only windows taken for this task",
                              .completion = COMPLETE_TASK)),
    .needs = NEEDS_SESSIONS,
    .run = run_windows,
};

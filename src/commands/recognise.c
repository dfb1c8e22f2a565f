/* recognise and windows: telling tasks from behaviour. */
#include "commands/activities.h"

#include "analysis/recognition.h"
#include "commands/task_tables.h"

enum { DEFAULT_ENCODING_MERGES = 300, DEFAULT_FOLDS = 5, WINDOW_SIZES = 3 };

/* The paper's window sizes, and ours for actions. */
static const size_t window_sizes[MODALITIES][WINDOW_SIZES] = {
    {10, 50, 100}, {20, 100, 200}, {15, 75, 150}, {3, 5, 10}};

static uint64_t events_of(const Session *session, Modality modality)
{
    uint64_t events = 0;
    for (Channel channel = 0; channel < CHANNELS; channel++)
        events += modality_includes(modality, channel) ? session->counts[channel] : 0;
    return events;
}

/* The modality with the most events in labelled sessions; "both" only if it adds some. */
static const char *richest_modality(const Selection *selection)
{
    const char *richest = NULL;
    uint64_t most = 0;
    for (Modality modality = 0; modality < MODALITIES; modality++) {
        uint64_t events = 0;
        for (size_t i = 0; i < selection->count; i++) {
            const Session *session = &selection->sessions[i];
            bool joint = session->counts[CHANNEL_KEYS] > 0 && session->counts[CHANNEL_MOUSE] > 0;
            events += session->task && (modality != MODALITY_BOTH || joint)
                          ? events_of(session, modality)
                          : 0;
        }
        richest = events > most ? modality_name(modality) : richest;
        most = MAX(most, events);
    }
    return richest;
}

/* The longest usual window that at least half of the labelled sessions fill. */
static size_t default_window(const Selection *selection, Modality modality)
{
    for (size_t size = WINDOW_SIZES; size-- > 1;) {
        size_t labelled = 0;
        size_t filling = 0;
        for (size_t i = 0; i < selection->count; i++) {
            uint64_t events =
                selection->sessions[i].task ? events_of(&selection->sessions[i], modality) : 0;
            labelled += events > 0;
            filling += events >= window_sizes[modality][size];
        }
        if (2 * filling >= labelled)
            return window_sizes[modality][size];
    }
    return window_sizes[modality][0];
}

static bool read_plan(const Call *call, RecognitionPlan *plan, GError **error)
{
    *plan = (RecognitionPlan){.folds = call_count(call, "folds", DEFAULT_FOLDS),
                              .shuffled = call_flag(call, "shuffle"),
                              .seed = call_seed(call)};
    const char *encoding = call_text(call, "encoding");
    guint64 merges = encoding ? 0 : DEFAULT_ENCODING_MERGES;
    if (encoding && g_ascii_strcasecmp(encoding, "none") != 0 &&
        (g_ascii_strncasecmp(encoding, "bpe-", 4) != 0 ||
         !g_ascii_string_to_unsigned(encoding + 4, 10, 1, MOST_MERGES, &merges, NULL)))
        return fail_as(error, ERROR_USAGE,
                       "--encoding cannot be \"%s\"; it takes none or bpe-K, such as bpe-300",
                       text_excerpt(encoding).text);
    plan->merges = merges;
    const Selection *selection = call->study.selection;
    if (!study_choose_modality(&call->study,
                               call_flag(call, "modality") ? call_text(call, "modality")
                                                           : richest_modality(selection),
                               &plan->modality, error))
        return false;
    plan->window = call_count(call, "window", default_window(selection, plan->modality));
    return true;
}

static void offer_choices(const Call *call, const RecognitionPlan *plan)
{
    const size_t *sizes = window_sizes[plan->modality];
    g_autofree char *present = study_modalities(&call->study);
    result_offer(call->result, "modality", present, modality_name(plan->modality));
    result_offer(call->result, "window",
                 text_short("%zu %zu %zu", sizes[0], sizes[1], sizes[2]).text,
                 text_short("%zu", plan->window).text);
    result_offer(call->result, "encoding", "none bpe-300 bpe-600 bpe-900",
                 recognition_encoding(plan).text);
}

/* Says which labelled sessions had no part in it. */
static void note_left_out(const Call *call, const Recognition *recognition)
{
    size_t left_out = 0;
    const Selection *selection = call->study.selection;
    for (size_t i = 0; i < selection->count; i++)
        left_out += selection->sessions[i].task &&
                    session_speaks(&selection->sessions[i], recognition->model->modality);
    for (size_t i = 0; i < recognition->predictions->len; i++)
        left_out -= g_array_index(recognition->predictions, Prediction, i).first_atom == 0;
    if (left_out > 0)
        result_note(call->result, "left out %s shorter than the window of %zu atoms",
                    text_quantity(left_out, "labelled session").text, recognition->model->window);
}

static bool save_model(Call *call, const RecognitionPlan *plan, const TaskModel *model,
                       GError **error)
{
    const char *name = call_text(call, "save");
    g_autoptr(GBytes) packed = task_model_pack(model);
    g_autofree char *options = recognition_options(plan);
    g_autofree char *command = g_strconcat("recognise ", options, NULL);
    if (!workspace_begin(call->study.workspace, WRITE_DERIVED, error))
        return false;
    query_run(
        call->study.workspace, "model.save",
        VALUES(value_text(name), value_text("linear"), value_text(command), value_bytes(packed)));
    result_note(call->result, "saved the model of all labelled sessions as \"%s\"", name);
    return workspace_commit(call->study.workspace, error);
}

static TaskModel *load_model(Workspace *workspace, const char *name, GError **error)
{
    g_auto(Query) query = query_start(workspace, "model.get", VALUES(value_text(name)));
    if (!query_next(&query)) {
        g_autoptr(GPtrArray) names =
            query_strings(workspace, "models.names", VALUES(value_text("")));
        g_autofree char *list = text_list(names, ", ");
        fail(error, "no model is saved as \"%s\"\n  %s%s", name,
             *list ? "there are: " : "`recognise --save NAME` saves one", list);
        return NULL;
    }
    TaskModel *model = task_model_unpack(query_value(&query, 0));
    if (!model)
        fail(error, "the saved model \"%s\" is damaged", name);
    return model;
}

static TaskModel *model_to_apply(const Call *call, GError **error)
{
    const char *name = call_text(call, "apply");
    if (!call_flag(call, "from"))
        return load_model(call->study.workspace, name, error);
    g_autoptr(Workspace) other =
        workspace_open(call_text(call, "from"), WORKSPACE_EXISTING, call->study.job, error);
    return other ? load_model(other, name, error) : NULL;
}

static bool apply_model(Call *call, GError **error)
{
    static const char *const fixed[] = {"modality", "window",  "encoding",
                                        "folds",    "shuffle", "save"};
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        if (call_flag(call, fixed[i]))
            return fail_as(error, ERROR_USAGE,
                           "--apply uses the model as it was saved, so --%s has no place",
                           fixed[i]);
    g_autoptr(TaskModel) model = model_to_apply(call, error);
    g_autoptr(GArray) predictions = model ? task_model_apply(model, &call->study, error) : NULL;
    if (!predictions)
        return false;
    if (predictions->len == 0)
        return fail_as(error, ERROR_NO_DATA,
                       "no session has the %zu %s atoms that the model's window takes",
                       model->window, modality_name(model->modality));
    task_windows_table(call->result, "windows", model, predictions)->glimpse = 20;
    task_votes_table(call->result, model, predictions);
    return true;
}

static bool forget_model(Call *call, GError **error)
{
    Workspace *workspace = call->study.workspace;
    const char *name = call_text(call, "forget");
    if (!workspace_begin(workspace, WRITE_DERIVED, error))
        return false;
    if (query_number(workspace, "model.forget", VALUES(value_text(name))) == 0)
        return fail(error, "no model is saved as \"%s\"", name);
    table_add(result_add_table(call->result, "removed", COLUMNS(COLUMN("model"))),
              VALUES(value_text(name)));
    return workspace_commit(workspace, error);
}

static bool run_recognise(Call *call, GError **error)
{
    if (call_flag(call, "forget"))
        return forget_model(call, error);
    if (call_flag(call, "apply"))
        return apply_model(call, error);
    if (call_flag(call, "from") || (call_flag(call, "save") && call_flag(call, "shuffle")))
        return fail_as(error, ERROR_USAGE,
                       call_flag(call, "from") ? "--from goes with --apply"
                                               : "a model of shuffled labels is not worth saving");
    RecognitionPlan plan;
    g_autoptr(Recognition) recognition =
        read_plan(call, &plan, error) ? recognition_get(&call->study, &plan, error) : NULL;
    g_autoptr(Lexicon) lexicon =
        recognition ? lexicon_get(&call->study, plan.modality, plan.merges, error) : NULL;
    if (!lexicon)
        return false;
    task_score_tables(call->result, &plan, recognition);
    task_markers_table(call->result, lexicon, recognition->model);
    offer_choices(call, &plan);
    note_left_out(call, recognition);
    return !call_flag(call, "save") || save_model(call, &plan, recognition->model, error);
}

static const Option richest_modality_option = {
    .name = "modality",
    OPTION_CHOICE,
    MODALITY_NAMES,
    "which events to read (default: the one with the most)"};
static const Option window_option = {.name = "window",
                                     OPTION_COUNT,
                                     "N",
                                     "atoms in a window (default: keyboard 100, mouse 200, both "
                                     "150, actions 10, or fewer if most sessions are shorter)",
                                     .least = 1,
                                     .most = 1e6};
static const Option encoding_option = {
    .name = "encoding",
    OPTION_TEXT,
    "none|bpe-K",
    "bare atoms, or the activities of K merges (default bpe-300)"};
static const Option model_option = {.name = "model", OPTION_CHOICE, "linear", "the classifier"};
static const Option folds_option = {.name = "folds",
                                    OPTION_COUNT,
                                    "N",
                                    "folds of participants (default 5)",
                                    .least = 2,
                                    .most = 1000};
static const Option shuffle_option = {
    .name = "shuffle",
    OPTION_FLAG,
    NULL,
    "swap the labels among sessions at random, to see what chance gives"};

#define PLAN_OPTIONS                                                                               \
    &richest_modality_option, &window_option, &encoding_option, &model_option, &folds_option,      \
        &shuffle_option

const Command recognise_command = {
    .name = "recognise",
    .aliases = "recognize",
    .summary = "cross-validate task recognition, or label sessions with a saved model",
    .details = "Class-balanced logistic regression over the weighted activities of each window. "
               "Folds are by participant, and the vocabulary is learnt on the training "
               "participants alone. f1 is the mean over folds of macro F1.",
    .options = OPTIONS(
        PLAN_OPTIONS,
        OPTION("save", OPTION_TEXT, "NAME",
               "keep a model of all labelled sessions in the workspace", .once = true),
        OPTION("apply", OPTION_TEXT, "NAME", "label each window of the sessions with a saved model",
               .completion = COMPLETE_MODEL),
        OPTION("from", OPTION_TEXT, "WORKSPACE", "where that model is saved, if not here",
               .completion = COMPLETE_PATH),
        OPTION("forget", OPTION_TEXT, "NAME", "remove a saved model", .completion = COMPLETE_MODEL,
               .once = true)),
    .needs = NEEDS_SESSIONS,
    .run = run_recognise,
};

static bool run_windows(Call *call, GError **error)
{
    RecognitionPlan plan;
    g_autoptr(Recognition) recognition =
        read_plan(call, &plan, error) ? recognition_get(&call->study, &plan, error) : NULL;
    if (!recognition)
        return false;
    const Names *tasks = recognition->model->tasks;
    const char *wanted[2] = {call_text(call, "task"), call_text(call, "predicted")};
    for (size_t i = 0; i < 2; i++)
        if (wanted[i] && names_find(tasks, wanted[i]) == NO_NAME)
            return fail(error, "no window has the task \"%s\"", wanted[i]);
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(Prediction));
    for (size_t i = 0; i < recognition->predictions->len; i++) {
        const Prediction *made = &g_array_index(recognition->predictions, Prediction, i);
        if ((!wanted[0] || g_str_equal(tasks->items[made->truth], wanted[0])) &&
            (!wanted[1] || g_str_equal(tasks->items[made->guess.task], wanted[1])))
            g_array_append_vals(chosen, made, 1);
    }
    g_autofree char *title =
        g_strconcat("windows", wanted[0] ? " of " : "", wanted[0] ? wanted[0] : "",
                    wanted[1] ? " taken for " : "", wanted[1], NULL);
    task_windows_table(call->result, title, recognition->model, chosen);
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

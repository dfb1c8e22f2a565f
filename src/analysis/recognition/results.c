#include "analysis/recognition/results.h"

#include "store/recognitions.h"
#include "util/serialize.h"

static RecognitionResult *recognition_result_new(void)
{
    RecognitionResult *recognition = g_new(RecognitionResult, 1);
    *recognition = (RecognitionResult){
        .tasks = string_table_new(),
        .predictions = g_array_new(false, false, sizeof(WindowPrediction)),
        .curves = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    return recognition;
}

void recognition_result_free(RecognitionResult *recognition)
{
    string_table_free(recognition->tasks);
    g_array_unref(recognition->predictions);
    g_ptr_array_unref(recognition->curves);
    g_clear_pointer(&recognition->model, task_model_free);
    g_free(recognition);
}

static GArray *curve_from_bytes(GBytes *bytes)
{
    g_autoptr(GArray) floats = g_array_new(false, false, sizeof(float));
    floats_append_blob(floats, value_bytes(bytes));
    GArray *curve = g_array_new(false, false, sizeof(EpochLoss));
    return g_array_append_vals(curve, floats->data, floats->len / 2);
}

static void read_folds(Workspace *workspace, int64_t id, const RecognitionConfig *config,
                       RecognitionResult *recognition)
{
    double windows = 0;
    double seconds = 0;
    for (;; recognition->folds++) {
        g_auto(StoredFold) fold = {0};
        if (!stored_fold_get(workspace, id, recognition->folds, &fold))
            break;
        windows += (double)fold.training_windows;
        seconds += fold.seconds;
        g_ptr_array_add(recognition->curves, curve_from_bytes(fold.losses));
    }
    size_t epochs = config->model == RECOGNISER_LINEAR ? 1 : config->network.training.epochs;
    recognition->training_windows = windows / (double)recognition->folds;
    recognition->windows_per_s = windows * (double)epochs / MAX(seconds, 1e-6);
}

typedef struct {
    const Selection *selection;
    RecognitionResult *recognition;
    GArray *probabilities; /* of float: a row for each prediction */
} PredictionReader;

static bool read_prediction(const StoredPrediction *stored, void *data)
{
    const PredictionReader *reader = data;
    const StringTable *tasks = reader->recognition->tasks;
    WindowPrediction prediction = {.session = selection_find(reader->selection, stored->session),
                                   .first_atom = stored->first_atom,
                                   .fold = stored->fold,
                                   .truth = string_table_find(tasks, stored->task)};
    if (!prediction.session || prediction.truth == NO_STRING ||
        stored->probabilities.size != tasks->count * sizeof(float))
        return false;
    g_array_append_val(reader->recognition->predictions, prediction);
    floats_append_blob(reader->probabilities, stored->probabilities);
    return true;
}

/* False if there are none, or one is damaged. */
static bool read_predictions(const Study *study, int64_t id, size_t past,
                             RecognitionResult *recognition)
{
    g_autoptr(GArray) probabilities = g_array_new(false, false, sizeof(float));
    PredictionReader reader = {study->selection, recognition, probabilities};
    if (!stored_predictions_foreach(study->workspace, id, NULL, read_prediction, &reader) ||
        probabilities->len == 0)
        return false;
    window_predictions_decide(recognition->predictions, &g_array_index(probabilities, float, 0),
                              recognition->tasks->count, past);
    return true;
}

/* Callers rely on the stored model being of the configured kind, and within its vocabulary. */
static bool model_matches(const TaskModel *model, const RecognitionConfig *config)
{
    return model && (model->linear != NULL) == (config->model == RECOGNISER_LINEAR) &&
           model->modality == config->modality && model->window == config->window &&
           model->vocabulary->merge_count <= config->merges;
}

RecognitionResult *recognition_result_read(const Study *study, const RecognitionConfig *config,
                                           size_t past, GError **error)
{
    int64_t id = recognition_stored_id(study, config);
    g_autoptr(GBytes) tasks = stored_recognition_tasks(study->workspace, id);
    g_autoptr(GBytes) model = stored_recognition_model(study->workspace, id, study->selection);
    if (model && !serialized_check_version(value_bytes(model), "the stored recogniser", error))
        return NULL;
    g_autoptr(RecognitionResult) recognition = recognition_result_new();
    recognition->model = model ? task_model_unpack(value_bytes(model)) : NULL;
    if (tasks)
        g_array_unref(string_table_unpack(value_bytes(tasks), recognition->tasks));
    read_folds(study->workspace, id, config, recognition);
    if (!tasks || (model && !model_matches(recognition->model, config)) ||
        !read_predictions(study, id, past, recognition)) {
        study_fail_corrupt(study, "a stored recognition", error);
        return NULL;
    }
    return g_steal_pointer(&recognition);
}

RecognitionResult *recognition_result_of_applied(const TaskModel *model, const GArray *predictions)
{
    RecognitionResult *recognition = recognition_result_new();
    recognition->folds = 1;
    for (size_t i = 0; i < model->tasks->count; i++)
        string_table_add(recognition->tasks, model->tasks->items[i]);
    for (size_t i = 0; i < predictions->len; i++) {
        WindowPrediction prediction = g_array_index(predictions, WindowPrediction, i);
        if (!prediction.session->task)
            continue;
        prediction.truth = string_table_add(recognition->tasks, prediction.session->task);
        g_array_append_val(recognition->predictions, prediction);
    }
    return recognition;
}

ConfusionMatrix *recognition_confusion(const RecognitionResult *recognition, size_t fold,
                                       bool smoothed)
{
    ConfusionMatrix *confusion = confusion_new(recognition->tasks->count);
    for (size_t i = 0; i < recognition->predictions->len; i++) {
        const WindowPrediction *prediction =
            &g_array_index(recognition->predictions, WindowPrediction, i);
        if (fold == NO_FOLD || prediction->fold == fold)
            ++*confusion_cell(confusion, prediction->truth,
                              smoothed ? prediction->smoothed : prediction->predicted);
    }
    return confusion;
}

static GArray *fold_f1s(const RecognitionResult *recognition, bool smoothed)
{
    GArray *scores = g_array_new(false, false, sizeof(double));
    for (size_t fold = 0; fold < recognition->folds; fold++) {
        g_autoptr(ConfusionMatrix) confusion = recognition_confusion(recognition, fold, smoothed);
        g_array_append_vals(scores, &(double){confusion_macro_f1(confusion)}, 1);
    }
    return scores;
}

MeanSd recognition_f1(const RecognitionResult *recognition, bool smoothed)
{
    g_autoptr(GArray) scores = fold_f1s(recognition, smoothed);
    return sample_mean_sd(sample_of_array(scores));
}

GArray *recognition_read_fold_f1s(const Study *study, const RecognitionConfig *config,
                                  GError **error)
{
    g_autoptr(RecognitionResult) recognition = recognition_result_read(study, config, 0, error);
    return recognition ? fold_f1s(recognition, false) : NULL;
}

size_t recognition_short_sessions(const RecognitionResult *recognition, const Selection *selection,
                                  Modality modality)
{
    size_t count = 0;
    for (size_t i = 0; i < selection->count; i++)
        count +=
            selection->sessions[i].task && session_has_modality(&selection->sessions[i], modality);
    for (size_t i = 0; i < recognition->predictions->len; i++)
        count -= g_array_index(recognition->predictions, WindowPrediction, i).first_atom == 0;
    return count;
}

GPtrArray *recognition_unlearnt_tasks(const RecognitionResult *recognition)
{
    size_t count = recognition->tasks->count;
    g_autofree const WindowPrediction **first = g_new0(const WindowPrediction *, count + 1);
    g_autofree bool *is_learnt = g_new0(bool, count + 1);
    for (size_t i = 0; i < recognition->predictions->len; i++) {
        const WindowPrediction *window =
            &g_array_index(recognition->predictions, WindowPrediction, i);
        if (!first[window->truth])
            first[window->truth] = window;
        is_learnt[window->truth] |= window->fold != first[window->truth]->fold;
    }
    GPtrArray *tasks = g_ptr_array_new();
    for (size_t task = 0; task < count; task++)
        if (first[task] && !is_learnt[task])
            g_ptr_array_add(tasks, recognition->tasks->items[task]);
    return tasks;
}

#include "analysis/recognition/results.h"

#include "analysis/dataset_version.h"
#include "analysis/recognition/experiment.h"
#include "util/serialize.h"

/* 0 if none of it is stored. */
static int64_t id_of(const Study *study, const RecognitionConfig *config)
{
    g_autofree char *options = recognition_config_options(config);
    return query_number(study->workspace, "recognition.find",
                        VALUES(value_text(options), value_text(study->selection->dataset_version)));
}

bool recognition_has_fold(const Study *study, const RecognitionConfig *config, size_t fold)
{
    return query_number(study->workspace, fold == NO_FOLD ? "recognition.has_model" : "fold.exists",
                        VALUES(value_int(id_of(study, config)),
                               fold == NO_FOLD ? value_text(study->selection->digest)
                                               : value_count(fold))) > 0;
}

/* The workspace holds losses and probabilities as little-endian floats. */
static GBytes *floats_to_blob(const void *floats, size_t count)
{
    return variant_to_little_endian(pack_32_bit(floats, count));
}

static void append_floats(GArray *floats, Value blob)
{
    g_autoptr(GVariant) stored = variant_from_little_endian("au", blob);
    size_t count = 0;
    const void *items = g_variant_get_fixed_array(stored, &count, sizeof(float));
    g_array_append_vals(floats, items, (unsigned)count);
}

/* Each point's epoch, and then its loss. */
static GBytes *curve_to_blob(const GArray *curve)
{
    g_autoptr(GArray) floats = g_array_new(false, false, sizeof(float));
    for (size_t i = 0; i < curve->len; i++) {
        EpochLoss point = g_array_index(curve, EpochLoss, i);
        g_array_append_vals(floats, (float[]){point.epoch, point.loss}, 2);
    }
    return floats_to_blob(floats->data, floats->len);
}

static GArray *curve_from_blob(Value blob)
{
    g_autoptr(GArray) floats = g_array_new(false, false, sizeof(float));
    append_floats(floats, blob);
    GArray *curve = g_array_new(false, false, sizeof(EpochLoss));
    for (size_t i = 0; i + 1 < floats->len; i += 2) {
        EpochLoss point = {.epoch = g_array_index(floats, float, i),
                           .loss = g_array_index(floats, float, i + 1)};
        g_array_append_val(curve, point);
    }
    return curve;
}

static void store_predictions(Workspace *workspace, Value id, const RecognitionFold *fold)
{
    const RecognitionDataset *dataset = fold->dataset;
    const StringTable *tasks = dataset->tasks;
    const float *row = fold->probabilities;
    for (size_t i = 0; i < dataset->sessions->len; i++) {
        const LabelledSession *labelled = labelled_session_at(dataset, i);
        const Session *session = dataset->corpus->sessions->pdata[labelled->sequence];
        for (size_t w = 0;
             in_test_set(dataset, labelled, fold->number) && w < labelled->window_count;
             w++, row += tasks->count) {
            size_t predicted = 0;
            for (size_t task = 1; task < tasks->count; task++)
                predicted = row[task] > row[predicted] ? task : predicted;
            g_autoptr(GBytes) probabilities = floats_to_blob(row, tasks->count);
            query_run(workspace, "prediction.add",
                      VALUES(id, value_int(session->id), value_count(w * dataset->config->window),
                             value_count(fold->number), value_text(tasks->items[labelled->task]),
                             value_text(tasks->items[predicted]), value_real(row[predicted]),
                             value_bytes(probabilities)));
        }
    }
}

bool recognition_store_fold(const Study *study, const RecognitionFold *fold, double seconds,
                            const GArray *curve, GError **error)
{
    Workspace *workspace = study->workspace;
    const RecognitionConfig *config = fold->dataset->config;
    g_autofree char *options = recognition_config_options(config);
    g_autoptr(GBytes) tasks = string_table_pack(fold->dataset->tasks);
    if (!workspace_begin(workspace, WRITE_DERIVED, error))
        return false;
    dataset_version_open(study, true);
    Value id = value_int(
        query_number(workspace, "recognition.open",
                     VALUES(value_text(options), value_text(study->selection->dataset_version),
                            value_bytes(tasks))));
    if (fold->number == NO_FOLD) {
        g_autoptr(GBytes) model = task_model_pack(fold->model);
        query_run(workspace, "recognition.keep_model",
                  VALUES(id, value_bytes(model), value_text(study->selection->digest)));
    } else {
        g_autoptr(GBytes) losses = curve_to_blob(curve);
        query_run(workspace, "fold.add",
                  VALUES(id, value_count(fold->number),
                         value_count(training_window_count(fold->dataset, fold->number)),
                         value_real(seconds), value_bytes(losses)));
        store_predictions(workspace, id, fold);
    }
    return workspace_commit(workspace, error);
}

void recognition_result_free(RecognitionResult *recognition)
{
    string_table_free(recognition->tasks);
    g_array_unref(recognition->predictions);
    g_ptr_array_unref(recognition->curves);
    g_clear_pointer(&recognition->model, task_model_free);
    g_free(recognition);
}

static void read_folds(const Study *study, Value id, const RecognitionConfig *config,
                       RecognitionResult *recognition)
{
    double windows = 0;
    double seconds = 0;
    g_auto(Query) query = query_start(study->workspace, "folds.get", VALUES(id));
    for (; query_next(&query); recognition->folds++) {
        windows += query_real(&query, 0);
        seconds += query_real(&query, 1);
        g_ptr_array_add(recognition->curves, curve_from_blob(query_value(&query, 2)));
    }
    recognition->training_windows = windows / (double)recognition->folds;
    recognition->windows_per_s =
        windows *
        (config->model == RECOGNISER_LINEAR ? 1 : (double)config->network.training.epochs) /
        MAX(seconds, 1e-6);
}

static bool read_predictions(const Study *study, Value id, size_t past,
                             RecognitionResult *recognition)
{
    const StringTable *tasks = recognition->tasks;
    g_autoptr(GArray) probabilities = g_array_new(false, false, sizeof(float));
    g_auto(Query) query = query_start(study->workspace, "predictions.get", VALUES(id));
    while (query_next(&query)) {
        WindowPrediction prediction = {.session =
                                           selection_find(study->selection, query_int(&query, 0)),
                                       .first_atom = (uint32_t)query_int(&query, 1),
                                       .fold = (uint32_t)query_int(&query, 2),
                                       .truth = string_table_find(tasks, query_text(&query, 3))};
        Value row = query_value(&query, 4);
        if (!prediction.session || prediction.truth == NO_STRING ||
            row.size != tasks->count * sizeof(float))
            return false;
        g_array_append_val(recognition->predictions, prediction);
        append_floats(probabilities, row);
    }
    if (probabilities->len > 0)
        window_predictions_decide(recognition->predictions, &g_array_index(probabilities, float, 0),
                                  tasks->count, past);
    return probabilities->len > 0;
}

/* Callers rely on the stored model being of the plan's kind, and within its vocabulary. */
static bool model_fits(const TaskModel *model, const RecognitionConfig *config)
{
    return model && (model->linear != NULL) == (config->model == RECOGNISER_LINEAR) &&
           model->modality == config->modality && model->window == config->window &&
           model->vocabulary->merge_count <= config->merges;
}

RecognitionResult *recognition_result_read(const Study *study, const RecognitionConfig *config,
                                           size_t past, GError **error)
{
    g_autoptr(RecognitionResult) recognition = g_new(RecognitionResult, 1);
    *recognition = (RecognitionResult){
        .tasks = string_table_new(),
        .predictions = g_array_new(false, false, sizeof(WindowPrediction)),
        .curves = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    Value id = value_int(id_of(study, config));
    g_auto(Query) query = query_start(study->workspace, "recognition.get",
                                      VALUES(id, value_text(study->selection->digest)));
    bool whole = query_next(&query);
    if (whole) {
        g_array_unref(string_table_unpack(query_value(&query, 0), recognition->tasks));
        Value model = query_value(&query, 1);
        if (!serialized_check_version(model, "the stored recogniser", error))
            return NULL;
        recognition->model = task_model_unpack(model);
        whole = model.type == VALUE_NULL || model_fits(recognition->model, config);
    }
    read_folds(study, id, config, recognition);
    if (whole && read_predictions(study, id, past, recognition))
        return g_steal_pointer(&recognition);
    study_fail_corrupt(study, "a stored recognition", error);
    return NULL;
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

GArray *recognition_fold_f1s(const RecognitionResult *recognition, bool smoothed)
{
    GArray *scores = g_array_new(false, false, sizeof(double));
    for (size_t fold = 0; fold < recognition->folds; fold++) {
        g_autoptr(ConfusionMatrix) confusion = recognition_confusion(recognition, fold, smoothed);
        g_array_append_vals(scores, &(double){confusion_macro_f1(confusion)}, 1);
    }
    return scores;
}

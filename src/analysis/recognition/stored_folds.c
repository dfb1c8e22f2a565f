#include "analysis/recognition/stored_folds.h"

#include "store/recognitions.h"
#include "util/serialize.h"

/* A prediction in a shard file. It names its session by an index among the labelled sessions, since
 * ids differ between workspaces. The rest is as in StoredPrediction: the first atom, the task, the
 * predicted task, the confidence and the probabilities. */
#define PACKED_PREDICTIONS "a(uussday)"

G_STATIC_ASSERT(sizeof(EpochLoss) == 2 * sizeof(float));

int64_t recognition_stored_id(const Study *study, const RecognitionConfig *config)
{
    g_autofree char *options = recognition_config_options(config);
    return stored_recognition_find(study->workspace, study->selection, options);
}

bool recognition_fold_is_stored(const Study *study, const RecognitionConfig *config, size_t fold)
{
    int64_t id = recognition_stored_id(study, config);
    if (fold == NO_FOLD)
        return stored_recognition_has_model(study->workspace, id, study->selection);
    g_auto(StoredFold) stored = {0};
    return stored_fold_get(study->workspace, id, fold, &stored);
}

static void store_predictions(Workspace *workspace, int64_t id, const RecognitionFold *fold)
{
    const RecognitionDataset *dataset = fold->dataset;
    const StringTable *tasks = dataset->tasks;
    const float *row = fold->probabilities;
    for (size_t i = 0; i < dataset->sessions->len; i++) {
        const LabelledSession *labelled = labelled_session_at(dataset, i);
        if (!in_test_set(dataset, labelled, fold->number))
            continue;
        const Session *session = dataset->corpus->sessions->pdata[labelled->sequence];
        for (size_t window = 0; window < labelled->window_count; window++, row += tasks->count) {
            uint32_t predicted = probabilities_argmax(row, tasks->count);
            g_autoptr(GBytes) probabilities = floats_to_bytes(row, tasks->count);
            StoredPrediction prediction = {.session = session->id,
                                           .first_atom =
                                               (uint32_t)(window * dataset->config->window),
                                           .fold = (uint32_t)fold->number,
                                           .task = tasks->items[labelled->task],
                                           .predicted = tasks->items[predicted],
                                           .confidence = row[predicted],
                                           .probabilities = value_bytes(probabilities)};
            stored_prediction_add(workspace, id, &prediction);
        }
    }
}

void recognition_fold_store(const Study *study, const RecognitionFold *fold, double seconds,
                            const GArray *curve)
{
    Workspace *workspace = study->workspace;
    g_autofree char *options = recognition_config_options(fold->dataset->config);
    g_autoptr(GBytes) tasks = string_table_pack(fold->dataset->tasks);
    int64_t id = stored_recognition_add(workspace, study->selection, options, value_bytes(tasks));
    if (fold->number == NO_FOLD) {
        g_autoptr(GBytes) model = task_model_pack(fold->model);
        stored_recognition_set_model(workspace, id, study->selection, model);
        return;
    }
    g_auto(StoredFold) stored = {.training_windows =
                                     (int64_t)training_window_count(fold->dataset, fold->number),
                                 .seconds = seconds,
                                 .losses = floats_to_bytes(curve->data, 2 * (size_t)curve->len)};
    stored_fold_add(workspace, id, fold->number, &stored);
    store_predictions(workspace, id, fold);
}

static GVariant *blob_to_variant(Value blob)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, blob.blob, blob.size, 1);
}

static Value blob_from_variant(GVariant *bytes)
{
    return value_blob(g_variant_get_data(bytes), g_variant_get_size(bytes));
}

typedef struct {
    GVariantBuilder *predictions;
    const GPtrArray *sessions;
    uint32_t index; /* of the last prediction's session; both come in order of id */
} PredictionPacker;

static bool pack_prediction(const StoredPrediction *prediction, void *data)
{
    PredictionPacker *packer = data;
    while (packer->index + 1 < packer->sessions->len &&
           ((const Session *)packer->sessions->pdata[packer->index])->id < prediction->session)
        packer->index++;
    g_variant_builder_add(packer->predictions, "(uussd@ay)", packer->index, prediction->first_atom,
                          prediction->task, prediction->predicted, prediction->confidence,
                          blob_to_variant(prediction->probabilities));
    return true;
}

void recognition_fold_pack(const Study *study, const RecognitionConfig *config, size_t fold,
                           const GPtrArray *sessions, GVariantDict *fields)
{
    int64_t id = recognition_stored_id(study, config);
    g_autoptr(GBytes) tasks = stored_recognition_tasks(study->workspace, id);
    g_auto(StoredFold) stored = {0};
    if (!tasks || !stored_fold_get(study->workspace, id, fold, &stored))
        return;
    g_autoptr(GVariantBuilder) predictions =
        g_variant_builder_new(G_VARIANT_TYPE(PACKED_PREDICTIONS));
    stored_predictions_foreach(study->workspace, id, &fold, pack_prediction,
                               &(PredictionPacker){predictions, sessions, 0});
    g_autofree char *options = recognition_config_options(config);
    g_variant_dict_insert(fields, "options", "s", options);
    g_variant_dict_insert_value(fields, "tasks", blob_to_variant(value_bytes(tasks)));
    g_variant_dict_insert(fields, "fold", "u", (uint32_t)fold);
    g_variant_dict_insert(fields, "training_windows", "x", stored.training_windows);
    g_variant_dict_insert(fields, "seconds", "d", stored.seconds);
    g_variant_dict_insert_value(fields, "losses", blob_to_variant(value_bytes(stored.losses)));
    g_variant_dict_insert_value(fields, "predictions", g_variant_builder_end(predictions));
}

static bool unpack_predictions(Workspace *workspace, int64_t id, uint32_t fold,
                               const GPtrArray *sessions, GVariant *predictions)
{
    for (size_t i = 0; i < g_variant_n_children(predictions); i++) {
        StoredPrediction prediction = {.fold = fold};
        uint32_t index = 0;
        g_autoptr(GVariant) packed = g_variant_get_child_value(predictions, i);
        g_autoptr(GVariant) probabilities = NULL;
        g_variant_get(packed, "(uu&s&sd@ay)", &index, &prediction.first_atom, &prediction.task,
                      &prediction.predicted, &prediction.confidence, &probabilities);
        if (index >= sessions->len)
            return false;
        prediction.session = ((const Session *)sessions->pdata[index])->id;
        prediction.probabilities = blob_from_variant(probabilities);
        stored_prediction_add(workspace, id, &prediction);
    }
    return true;
}

bool recognition_fold_unpack(const Study *study, const GPtrArray *sessions, GVariant *fields)
{
    const char *options = NULL;
    uint32_t fold = 0;
    g_auto(StoredFold) stored = {0};
    g_autoptr(GVariant) tasks = NULL;
    g_autoptr(GVariant) losses = NULL;
    g_autoptr(GVariant) predictions = NULL;
    if (!g_variant_lookup(fields, "options", "&s", &options) ||
        !g_variant_lookup(fields, "tasks", "@ay", &tasks) ||
        !g_variant_lookup(fields, "fold", "u", &fold) ||
        !g_variant_lookup(fields, "training_windows", "x", &stored.training_windows) ||
        !g_variant_lookup(fields, "seconds", "d", &stored.seconds) ||
        !g_variant_lookup(fields, "losses", "@ay", &losses) ||
        !g_variant_lookup(fields, "predictions", "@" PACKED_PREDICTIONS, &predictions))
        return false;
    stored.losses = g_variant_get_data_as_bytes(losses);
    int64_t id = stored_recognition_add(study->workspace, study->selection, options,
                                        blob_from_variant(tasks));
    stored_fold_add(study->workspace, id, fold, &stored);
    return unpack_predictions(study->workspace, id, fold, sessions, predictions);
}

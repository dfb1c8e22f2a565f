#include "analysis/recognition.h"

#include "analysis/cohorts.h"
#include "analysis/experiment.h"
#include "base/packing.h"

/* 0 if none of it is stored. */
static int64_t id_of(const Study *study, const Plan *plan)
{
    g_autofree char *options = plan_options(plan);
    return query_number(study->workspace, "recognition.find",
                        VALUES(value_text(options), value_text(study->selection->cohort)));
}

bool recognition_has_fold(const Study *study, const Plan *plan, size_t fold)
{
    return query_number(study->workspace, fold == NO_FOLD ? "recognition.has_model" : "fold.exists",
                        VALUES(value_int(id_of(study, plan)),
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
        LossPoint point = g_array_index(curve, LossPoint, i);
        g_array_append_vals(floats, (float[]){point.epoch, point.loss}, 2);
    }
    return floats_to_blob(floats->data, floats->len);
}

static GArray *curve_from_blob(Value blob)
{
    g_autoptr(GArray) floats = g_array_new(false, false, sizeof(float));
    append_floats(floats, blob);
    GArray *curve = g_array_new(false, false, sizeof(LossPoint));
    for (size_t i = 0; i + 1 < floats->len; i += 2) {
        LossPoint point = {.epoch = g_array_index(floats, float, i),
                           .loss = g_array_index(floats, float, i + 1)};
        g_array_append_val(curve, point);
    }
    return curve;
}

static void store_predictions(Workspace *workspace, Value id, const Fold *fold)
{
    const Examples *examples = fold->examples;
    const Names *tasks = examples->tasks;
    const float *row = fold->probabilities;
    for (size_t i = 0; i < examples->all->len; i++) {
        const Example *example = example_at(examples, i);
        const Session *session = examples->corpus->sessions->pdata[example->sequence];
        for (size_t w = 0;
             example_tests(examples, example, fold->number) && w < example->window_count;
             w++, row += tasks->count) {
            size_t guess = 0;
            for (size_t task = 1; task < tasks->count; task++)
                guess = row[task] > row[guess] ? task : guess;
            g_autoptr(GBytes) probabilities = floats_to_blob(row, tasks->count);
            query_run(workspace, "prediction.add",
                      VALUES(id, value_int(session->id), value_count(w * examples->plan->window),
                             value_count(fold->number), value_text(tasks->items[example->task]),
                             value_text(tasks->items[guess]), value_real(row[guess]),
                             value_bytes(probabilities)));
        }
    }
}

bool recognition_store_fold(const Study *study, const Fold *fold, double seconds,
                            const GArray *curve, GError **error)
{
    Workspace *workspace = study->workspace;
    const Plan *plan = fold->examples->plan;
    g_autofree char *options = plan_options(plan);
    g_autoptr(GBytes) tasks = names_pack(fold->examples->tasks);
    if (!workspace_begin(workspace, WRITE_DERIVED, error))
        return false;
    cohort_open(study, true);
    Value id = value_int(query_number(
        workspace, "recognition.open",
        VALUES(value_text(options), value_text(study->selection->cohort), value_bytes(tasks))));
    if (fold->number == NO_FOLD) {
        g_autoptr(GBytes) model = task_model_pack(fold->model);
        query_run(workspace, "recognition.keep_model",
                  VALUES(id, value_bytes(model), value_text(study->selection->digest)));
    } else {
        g_autoptr(GBytes) losses = curve_to_blob(curve);
        query_run(workspace, "fold.add",
                  VALUES(id, value_count(fold->number),
                         value_count(examples_training_count(fold->examples, fold->number)),
                         value_real(seconds), value_bytes(losses)));
        store_predictions(workspace, id, fold);
    }
    return workspace_commit(workspace, error);
}

void recognition_free(Recognition *recognition)
{
    names_free(recognition->tasks);
    g_array_unref(recognition->predictions);
    g_ptr_array_unref(recognition->curves);
    g_clear_pointer(&recognition->model, task_model_free);
    g_free(recognition);
}

static void read_folds(const Study *study, Value id, const Plan *plan, Recognition *recognition)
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
        windows * (plan->model == MODEL_LINEAR ? 1 : (double)plan->recipe.training.epochs) /
        MAX(seconds, 1e-6);
}

static bool read_predictions(const Study *study, Value id, size_t past, Recognition *recognition)
{
    const Names *tasks = recognition->tasks;
    g_autoptr(GArray) probabilities = g_array_new(false, false, sizeof(float));
    g_auto(Query) query = query_start(study->workspace, "predictions.get", VALUES(id));
    while (query_next(&query)) {
        Prediction made = {.session = selection_find(study->selection, query_int(&query, 0)),
                           .first_atom = (uint32_t)query_int(&query, 1),
                           .fold = (uint32_t)query_int(&query, 2),
                           .truth = names_find(tasks, query_text(&query, 3))};
        Value row = query_value(&query, 4);
        if (!made.session || made.truth == NO_NAME || row.size != tasks->count * sizeof(float))
            return false;
        g_array_append_val(recognition->predictions, made);
        append_floats(probabilities, row);
    }
    if (probabilities->len > 0)
        predictions_decide(recognition->predictions, &g_array_index(probabilities, float, 0),
                           tasks->count, past);
    return probabilities->len > 0;
}

/* Callers rely on the stored model being of the plan's kind, and within its vocabulary. */
static bool model_fits(const TaskModel *model, const Plan *plan)
{
    return model && (model->linear != NULL) == (plan->model == MODEL_LINEAR) &&
           model->modality == plan->modality && model->window == plan->window &&
           model->vocabulary->merge_count <= plan->merges;
}

Recognition *recognition_read(const Study *study, const Plan *plan, size_t past, GError **error)
{
    g_autoptr(Recognition) recognition = g_new(Recognition, 1);
    *recognition =
        (Recognition){.tasks = names_new(),
                      .predictions = g_array_new(false, false, sizeof(Prediction)),
                      .curves = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    Value id = value_int(id_of(study, plan));
    g_auto(Query) query = query_start(study->workspace, "recognition.get",
                                      VALUES(id, value_text(study->selection->digest)));
    bool whole = query_next(&query);
    if (whole) {
        g_array_unref(names_unpack(query_value(&query, 0), recognition->tasks));
        Value model = query_value(&query, 1);
        if (!packing_check_version(model, "the stored recogniser", error))
            return NULL;
        recognition->model = task_model_unpack(model);
        whole = model.type == VALUE_NULL || model_fits(recognition->model, plan);
    }
    read_folds(study, id, plan, recognition);
    if (whole && read_predictions(study, id, past, recognition))
        return g_steal_pointer(&recognition);
    study_damaged(study, "a stored recognition", error);
    return NULL;
}

Confusion *recognition_confusion(const Recognition *recognition, size_t fold, bool smoothed)
{
    Confusion *confusion = confusion_new(recognition->tasks->count);
    for (size_t i = 0; i < recognition->predictions->len; i++) {
        const Prediction *made = &g_array_index(recognition->predictions, Prediction, i);
        if (fold == NO_FOLD || made->fold == fold)
            ++*confusion_cell(confusion, made->truth, smoothed ? made->smoothed : made->guess);
    }
    return confusion;
}

GArray *recognition_scores(const Recognition *recognition, bool smoothed)
{
    GArray *scores = g_array_new(false, false, sizeof(double));
    for (size_t fold = 0; fold < recognition->folds; fold++) {
        g_autoptr(Confusion) confusion = recognition_confusion(recognition, fold, smoothed);
        g_array_append_vals(scores, &(double){confusion_macro_f1(confusion)}, 1);
    }
    return scores;
}

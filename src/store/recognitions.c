#include "store/recognitions.h"

#include "store/query.h"

/* A copy of a column's blob; empty if the column holds anything else. */
static GBytes *copy_blob(const Query *query, int column)
{
    Value blob = query_value(query, column);
    return g_bytes_new(blob.blob, blob.type == VALUE_BLOB ? blob.size : 0);
}

int64_t stored_recognition_find(Workspace *workspace, const Selection *selection,
                                const char *options)
{
    return query_number(workspace, "recognition.find",
                        VALUES(value_text(options), value_text(selection->dataset_version)));
}

int64_t stored_recognition_add(Workspace *workspace, const Selection *selection,
                               const char *options, Value tasks)
{
    return query_number(workspace, "recognition.add",
                        VALUES(value_text(options), value_text(selection->dataset_version), tasks));
}

GBytes *stored_recognition_tasks(Workspace *workspace, int64_t id)
{
    g_auto(Query) query = query_start(workspace, "recognition.tasks", VALUES(value_int(id)));
    return query_next(&query) ? copy_blob(&query, 0) : NULL;
}

bool stored_recognition_has_model(Workspace *workspace, int64_t id, const Selection *selection)
{
    return query_number(workspace, "recognition.has_model",
                        VALUES(value_int(id), value_text(selection->digest))) > 0;
}

GBytes *stored_recognition_model(Workspace *workspace, int64_t id, const Selection *selection)
{
    g_auto(Query) query = query_start(workspace, "recognition.model",
                                      VALUES(value_int(id), value_text(selection->digest)));
    return query_next(&query) ? copy_blob(&query, 0) : NULL;
}

void stored_recognition_set_model(Workspace *workspace, int64_t id, const Selection *selection,
                                  GBytes *model)
{
    query_run(workspace, "recognition.set_model",
              VALUES(value_int(id), value_bytes(model), value_text(selection->digest)));
}

void stored_fold_clear(StoredFold *fold)
{
    g_clear_pointer(&fold->losses, g_bytes_unref);
}

void stored_fold_add(Workspace *workspace, int64_t id, size_t number, const StoredFold *fold)
{
    query_run(workspace, "fold.add",
              VALUES(value_int(id), value_count(number), value_int(fold->training_windows),
                     value_real(fold->seconds), value_bytes(fold->losses)));
}

bool stored_fold_get(Workspace *workspace, int64_t id, size_t number, StoredFold *fold)
{
    g_auto(Query) query =
        query_start(workspace, "fold.get", VALUES(value_int(id), value_count(number)));
    if (!query_next(&query))
        return false;
    *fold = (StoredFold){.training_windows = query_int(&query, 0),
                         .seconds = query_real(&query, 1),
                         .losses = copy_blob(&query, 2)};
    return true;
}

void stored_prediction_add(Workspace *workspace, int64_t id, const StoredPrediction *prediction)
{
    query_run(workspace, "prediction.add",
              VALUES(value_int(id), value_int(prediction->session),
                     value_count(prediction->first_atom), value_count(prediction->fold),
                     value_text(prediction->task), value_text(prediction->predicted),
                     value_real(prediction->confidence), prediction->probabilities));
}

bool stored_predictions_foreach(Workspace *workspace, int64_t id, const size_t *fold,
                                StoredPredictionVisitor *visit, void *data)
{
    g_auto(Query) query =
        query_start(workspace, "predictions.get",
                    VALUES(value_int(id), fold ? value_count(*fold) : value_null()));
    while (query_next(&query)) {
        StoredPrediction prediction = {.session = query_int(&query, 0),
                                       .first_atom = (uint32_t)query_int(&query, 1),
                                       .fold = (uint32_t)query_int(&query, 2),
                                       .task = query_text(&query, 3),
                                       .predicted = query_text(&query, 4),
                                       .confidence = query_real(&query, 5),
                                       .probabilities = query_value(&query, 6)};
        if (!visit(&prediction, data))
            return false;
    }
    return true;
}

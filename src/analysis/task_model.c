#include "analysis/task_model.h"

/* Modality, window, atoms, tasks, and the recogniser's own data. */
#define PACKED_TYPE "(suasasv)"

static Names *names_from(const char *const *items, size_t count)
{
    Names *names = names_new();
    for (size_t i = 0; i < count; i++)
        names_add(names, items[i]);
    return names;
}

TaskModel *task_model_new(Modality modality, size_t window, const Names *atoms, const Names *tasks)
{
    TaskModel *model = g_new(TaskModel, 1);
    *model =
        (TaskModel){modality, window, names_from((const char *const *)atoms->items, atoms->count),
                    names_from((const char *const *)tasks->items, tasks->count), NULL};
    return model;
}

void task_model_free(TaskModel *model)
{
    names_free(model->atoms);
    names_free(model->tasks);
    g_clear_pointer(&model->recogniser, recogniser_free);
    g_free(model);
}

GBytes *task_model_pack(const TaskModel *model)
{
    g_autoptr(GVariant) packed = g_variant_ref_sink(g_variant_new(
        "(su@as@asv)", modality_name(model->modality), (uint32_t)model->window,
        g_variant_new_strv((const char *const *)model->atoms->items, model->atoms->count),
        g_variant_new_strv((const char *const *)model->tasks->items, model->tasks->count),
        recogniser_pack(model->recogniser)));
    return g_variant_get_data_as_bytes(packed);
}

TaskModel *task_model_unpack(Value blob)
{
    if (blob.type != VALUE_BLOB)
        return NULL;
    g_autoptr(GBytes) bytes = g_bytes_new(blob.blob, blob.size);
    g_autoptr(GVariant) packed =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(PACKED_TYPE), bytes, false));
    const char *modality = NULL;
    uint32_t window = 0;
    g_autofree const char **atoms = NULL;
    g_autofree const char **tasks = NULL;
    g_autoptr(GVariant) recogniser = NULL;
    g_variant_get(packed, "(&su^a&s^a&sv)", &modality, &window, &atoms, &tasks, &recogniser);
    g_autoptr(TaskModel) model = g_new(TaskModel, 1);
    *model = (TaskModel){modality_named(modality), window,
                         names_from(atoms, g_strv_length((char **)atoms)),
                         names_from(tasks, g_strv_length((char **)tasks)), NULL};
    model->recogniser = recogniser_unpack(recogniser, model->atoms->count, model->tasks->count);
    return model->recogniser && window > 0 && model->modality < MODALITIES ? g_steal_pointer(&model)
                                                                           : NULL;
}

GArray *task_model_apply(const TaskModel *model, const Study *study, GError **error)
{
    g_autoptr(Corpus) corpus = corpus_load(study, model->modality, error);
    if (!corpus)
        return NULL;
    g_autofree Symbol *known = g_new(Symbol, corpus->atoms->count + 1);
    for (size_t i = 0; i < corpus->atoms->count; i++)
        known[i] = names_find(model->atoms, corpus->atoms->items[i]);
    g_autoptr(GArray) predictions = g_array_new(false, false, sizeof(Prediction));
    g_autoptr(Sequences) windows = sequences_new(sequences_total(corpus->sequences));
    g_autofree Symbol *window = g_new(Symbol, model->window);
    for (size_t s = 0; s < corpus->sequences->count; s++) {
        for (size_t first = 0; first + model->window < sequence_length(corpus->sequences, s);
             first += model->window) {
            size_t length = 0;
            for (size_t i = first; i < first + model->window; i++) {
                window[length] = known[sequence_at(corpus->sequences, s)[i]];
                length +=
                    window[length] != NO_NAME; /* an atom that the model never saw says nothing */
            }
            sequences_append(windows, window, length);
            g_array_append_vals(
                predictions,
                &(Prediction){.session = corpus->sessions->pdata[s], .first_atom = (uint32_t)first},
                1);
        }
    }
    g_autofree Guess *guesses = recogniser_guess(model->recogniser, windows, study->job, error);
    if (!guesses)
        return NULL;
    for (size_t i = 0; i < predictions->len; i++)
        g_array_index(predictions, Prediction, i).guess = guesses[i];
    return g_steal_pointer(&predictions);
}

#include "analysis/task_model.h"

/* Modality, window, atoms, tasks, merges, and the recogniser's own data. */
#define PACKED_TYPE "(suasasa(uu)v)"
#define LEAST_PROBABILITY 1e-6 /* so that no one window can overrule all others */

static Names *names_from(const char *const *items, size_t count)
{
    Names *names = names_new();
    for (size_t i = 0; i < count; i++)
        names_add(names, items[i]);
    return names;
}

TaskModel *task_model_new(Modality modality, size_t window, const Names *atoms, const Names *tasks,
                          Vocabulary *vocabulary)
{
    TaskModel *model = g_new(TaskModel, 1);
    *model = (TaskModel){modality,
                         window,
                         names_from((const char *const *)atoms->items, atoms->count),
                         names_from((const char *const *)tasks->items, tasks->count),
                         vocabulary,
                         NULL,
                         NULL};
    return model;
}

void task_model_free(TaskModel *model)
{
    g_clear_pointer(&model->linear, linear_recogniser_free);
    g_clear_pointer(&model->network, network_recogniser_free);
    names_free(model->atoms);
    names_free(model->tasks);
    vocabulary_free(model->vocabulary);
    g_free(model);
}

GBytes *task_model_pack(const TaskModel *model)
{
    GVariantBuilder merges;
    g_variant_builder_init(&merges, G_VARIANT_TYPE("a(uu)"));
    for (size_t i = 0; i < model->vocabulary->merge_count; i++)
        g_variant_builder_add(&merges, "(uu)", model->vocabulary->merges[i].left,
                              model->vocabulary->merges[i].right);
    g_autoptr(GVariant) packed = g_variant_ref_sink(g_variant_new(
        "(su@as@asa(uu)v)", modality_name(model->modality), (uint32_t)model->window,
        g_variant_new_strv((const char *const *)model->atoms->items, model->atoms->count),
        g_variant_new_strv((const char *const *)model->tasks->items, model->tasks->count), &merges,
        model->linear ? linear_recogniser_pack(model->linear)
                      : network_recogniser_pack(model->network)));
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
    g_autoptr(GVariant) merges = NULL;
    g_autoptr(GVariant) own = NULL;
    g_variant_get(packed, "(&su^a&s^a&s@a(uu)v)", &modality, &window, &atoms, &tasks, &merges,
                  &own);
    g_autoptr(TaskModel) model = g_new(TaskModel, 1);
    *model = (TaskModel){modality_named(modality),
                         window,
                         names_from(atoms, g_strv_length((char **)atoms)),
                         names_from(tasks, g_strv_length((char **)tasks)),
                         NULL,
                         NULL,
                         NULL};
    model->vocabulary = vocabulary_new(model->atoms->count, g_variant_n_children(merges));
    for (size_t i = 0; i < g_variant_n_children(merges); i++) {
        Merge merge = {0};
        g_variant_get_child(merges, i, "(uu)", &merge.left, &merge.right);
        if (vocabulary_add(model->vocabulary, merge) == NO_SYMBOL)
            return NULL;
    }
    model->linear = linear_recogniser_unpack(own, model->vocabulary, model->tasks->count);
    model->network = network_recogniser_unpack(own, model->vocabulary, window, model->tasks->count);
    return (model->linear || model->network) && window > 0 && model->modality < MODALITIES
               ? g_steal_pointer(&model)
               : NULL;
}

float *task_model_guess(const TaskModel *model, const Windows *windows, Venue venue, const Job *job,
                        GError **error)
{
    g_autofree float *probabilities =
        g_new(float, windows_count(windows) * model->tasks->count + 1);
    g_autoptr(Device) device = model->network ? venue_open(venue, error) : NULL;
    if (model->network && !device)
        return NULL;
    bool done = device ? network_recogniser_guess(model->network, device, windows->atoms,
                                                  probabilities, job, error)
                       : linear_recogniser_guess(model->linear, windows, probabilities, job, error);
    return done ? g_steal_pointer(&probabilities) : NULL;
}

void predictions_decide(GArray *predictions, const float *probabilities, size_t task_count,
                        size_t past)
{
    g_autofree double *evidence = g_new0(double, task_count);
    for (size_t i = 0, first = 0; i < predictions->len; i++) {
        Prediction *made = &g_array_index(predictions, Prediction, i);
        const float *own = probabilities + i * task_count;
        first = made->session == g_array_index(predictions, Prediction, first).session ? first : i;
        made->guess = made->smoothed = 0;
        for (uint32_t task = 0; task < task_count; task++) {
            evidence[task] =
                (i > first ? evidence[task] : 0) + log(MAX(own[task], LEAST_PROBABILITY));
            if (i - first > past)
                evidence[task] -=
                    log(MAX((own - (past + 1) * task_count)[task], LEAST_PROBABILITY));
            made->guess = own[task] > own[made->guess] ? task : made->guess;
            made->smoothed = evidence[task] > evidence[made->smoothed] ? task : made->smoothed;
        }
        made->confidence = own[made->guess];
    }
}

GArray *task_model_apply(const TaskModel *model, const Study *study, size_t past, GError **error)
{
    g_autoptr(Corpus) corpus = corpus_load(study, model->modality, error);
    if (!corpus)
        return NULL;
    g_autoptr(Cutter) cutter =
        cutter_new(study, (Cutting){corpus, model->window,
                                    model->linear ? model->linear->families : 0, model->atoms});
    g_autoptr(Windows) windows = windows_new();
    g_autoptr(GArray) predictions = g_array_new(false, false, sizeof(Prediction));
    job_stage(study->job, 0, "labelling windows");
    for (size_t s = 0; s < corpus->sequences->count; s++) {
        if (!cutter_add(cutter, s, windows, error))
            return NULL;
        for (size_t w = 0; w < corpus_window_count(corpus, s, model->window); w++)
            g_array_append_vals(predictions,
                                &(Prediction){.session = corpus->sessions->pdata[s],
                                              .first_atom = (uint32_t)(w * model->window)},
                                1);
    }
    double work = model->network ? network_recogniser_work(model->network, predictions->len) : 0;
    Venue venue;
    g_autofree float *probabilities =
        venue_choose(study->job, work, &venue, error)
            ? task_model_guess(model, windows, venue, study->job, error)
            : NULL;
    if (!probabilities)
        return NULL;
    predictions_decide(predictions, probabilities, model->tasks->count, past);
    return g_steal_pointer(&predictions);
}

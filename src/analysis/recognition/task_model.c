#include "analysis/recognition/task_model.h"

#include "util/legacy_format.h"
#include "util/serialize.h"

#define PACKED_KIND "recogniser"
#define MIN_PROBABILITY 1e-6 /* in smoothing, so that no one window can overrule all the others */

enum { MAX_WINDOW = 1000000 }; /* the largest --window */

static StringTable *string_table_clone(const StringTable *names)
{
    StringTable *copy = string_table_new();
    for (size_t i = 0; i < names->count; i++)
        string_table_add(copy, names->items[i]);
    return copy;
}

TaskModel *task_model_new(Modality modality, size_t window, const StringTable *atoms,
                          const StringTable *tasks, Vocabulary *vocabulary)
{
    TaskModel *model = g_new(TaskModel, 1);
    *model = (TaskModel){
        modality, window, string_table_clone(atoms), string_table_clone(tasks), vocabulary, NULL,
        NULL,     NULL,   string_table_new()};
    return model;
}

void task_model_free(TaskModel *model)
{
    g_clear_pointer(&model->linear, linear_recogniser_free);
    g_clear_pointer(&model->network, transformer_recogniser_free);
    string_table_free(model->atoms);
    string_table_free(model->tasks);
    vocabulary_free(model->vocabulary);
    g_free(model->label);
    string_table_free(model->participants);
    g_free(model);
}

/* A model outlives `drop`, so it keeps no one's name. The caller frees the text. */
static char *name_digest(const char *participant)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, participant, -1);
}

void task_model_set_origin(TaskModel *model, const char *label, const GArray *predictions)
{
    g_free(model->label);
    model->label = g_strdup(label);
    for (size_t i = 0; i < predictions->len; i++) {
        const WindowPrediction *prediction = &g_array_index(predictions, WindowPrediction, i);
        if (prediction->first_atom > 0)
            continue;
        g_autofree char *digest = name_digest(prediction->session->participant);
        string_table_add(model->participants, digest);
    }
}

bool task_model_was_fitted_on(const TaskModel *model, const char *participant)
{
    g_autofree char *digest = name_digest(participant);
    return string_table_find(model->participants, digest) != NO_STRING;
}

GBytes *task_model_pack(const TaskModel *model)
{
    g_auto(GVariantBuilder) merges = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(uu)"));
    for (size_t i = 0; i < model->vocabulary->merge_count; i++)
        g_variant_builder_add(&merges, "(uu)", model->vocabulary->merges[i].left,
                              model->vocabulary->merges[i].right);
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    g_variant_dict_insert(fields, "modality", "s", modality_name(model->modality));
    g_variant_dict_insert(fields, "window", "u", (uint32_t)model->window);
    g_variant_dict_insert_value(fields, "atoms", pack_names(model->atoms));
    g_variant_dict_insert_value(fields, "tasks", pack_names(model->tasks));
    g_variant_dict_insert_value(fields, "merges", g_variant_builder_end(&merges));
    g_variant_dict_insert_value(fields, "participants", pack_names(model->participants));
    if (model->label)
        g_variant_dict_insert(fields, "label", "^ay", model->label);
    if (model->linear)
        g_variant_dict_insert_value(fields, "linear", linear_recogniser_pack(model->linear));
    else
        g_variant_dict_insert_value(fields, "transformer",
                                    transformer_recogniser_pack(model->network));
    return serialize_fields(PACKED_KIND, fields);
}

static Vocabulary *unpack_vocabulary(GVariant *fields, size_t atom_count)
{
    g_autoptr(GVariantIter) merges = NULL;
    if (!g_variant_lookup(fields, "merges", "a(uu)", &merges))
        return NULL;
    g_autoptr(Vocabulary) vocabulary =
        vocabulary_new(atom_count, g_variant_iter_n_children(merges));
    for (Merge merge = {0}; g_variant_iter_next(merges, "(uu)", &merge.left, &merge.right);)
        if (vocabulary_add(vocabulary, merge) == NO_SYMBOL)
            return NULL;
    return g_steal_pointer(&vocabulary);
}

TaskModel *task_model_unpack(Value blob)
{
    g_autoptr(GVariant) fields = serialized_version(blob) ? deserialize_fields(PACKED_KIND, blob)
                                                          : legacy_read_recogniser(blob);
    const char *modality = NULL;
    uint32_t window = 0;
    g_autoptr(StringTable) atoms = string_table_new();
    g_autoptr(StringTable) tasks = string_table_new();
    if (!fields || !g_variant_lookup(fields, "modality", "&s", &modality) ||
        !g_variant_lookup(fields, "window", "u", &window) ||
        !unpack_names(fields, "atoms", atoms) || !unpack_names(fields, "tasks", tasks) ||
        modality_named(modality) == MODALITIES || window == 0 || window > MAX_WINDOW ||
        atoms->count == 0 || tasks->count == 0)
        return NULL;
    Vocabulary *vocabulary = unpack_vocabulary(fields, atoms->count);
    if (!vocabulary)
        return NULL;
    g_autoptr(TaskModel) model =
        task_model_new(modality_named(modality), window, atoms, tasks, vocabulary);
    g_variant_lookup(fields, "label", "^ay", &model->label);
    unpack_names(fields, "participants", model->participants);
    g_autoptr(GVariant) own = NULL;
    if (g_variant_lookup(fields, "linear", "@a{sv}", &own))
        model->linear = linear_recogniser_unpack(own, vocabulary, tasks->count);
    else if (g_variant_lookup(fields, "transformer", "@a{sv}", &own))
        model->network = transformer_recogniser_unpack(own, vocabulary, window, tasks->count);
    return model->linear || model->network ? g_steal_pointer(&model) : NULL;
}

float *task_model_predict_proba(const TaskModel *model, const WindowSet *windows, DeviceSpec spec,
                                const Job *job, GError **error)
{
    g_autofree float *probabilities =
        g_new(float, windows_count(windows) * model->tasks->count + 1);
    g_autoptr(Device) device = model->network ? device_open(spec, error) : NULL;
    if (model->network && !device)
        return NULL;
    bool done =
        device ? transformer_recogniser_predict_proba(model->network, device, windows->atoms,
                                                      probabilities, job, error)
               : linear_recogniser_predict_proba(model->linear, windows, probabilities, job, error);
    return done ? g_steal_pointer(&probabilities) : NULL;
}

static double log_probability(float probability)
{
    return log(MAX(probability, MIN_PROBABILITY));
}

void window_predictions_decide(GArray *predictions, const float *probabilities, size_t task_count,
                               size_t past)
{
    /* For each task, a sliding sum of its log probabilities in this window and the `past` before.
     */
    g_autofree double *log_sums = g_new0(double, task_count);
    size_t first = 0; /* the first window of the current session */
    for (size_t i = 0; i < predictions->len; i++) {
        WindowPrediction *prediction = &g_array_index(predictions, WindowPrediction, i);
        if (prediction->session != g_array_index(predictions, WindowPrediction, first).session) {
            first = i;
            memset(log_sums, 0, task_count * sizeof *log_sums);
        }
        const float *row = probabilities + i * task_count;
        prediction->predicted = probabilities_argmax(row, task_count);
        prediction->confidence = row[prediction->predicted];
        prediction->smoothed = 0;
        for (uint32_t task = 0; task < task_count; task++) {
            log_sums[task] += log_probability(row[task]);
            if (i - first > past)
                log_sums[task] -=
                    log_probability(probabilities[(i - past - 1) * task_count + task]);
            if (log_sums[task] > log_sums[prediction->smoothed])
                prediction->smoothed = task;
        }
    }
}

GArray *window_predictions_vote(const GArray *predictions, size_t task_count)
{
    GArray *votes = g_array_new(false, false, sizeof(SessionVote));
    for (size_t i = 0; i < predictions->len;) {
        SessionVote vote = {.session = g_array_index(predictions, WindowPrediction, i).session};
        g_autofree size_t *counts = g_new0(size_t, task_count);
        for (; i < predictions->len; i++, vote.windows++) {
            const WindowPrediction *prediction = &g_array_index(predictions, WindowPrediction, i);
            if (prediction->session != vote.session)
                break;
            if (++counts[prediction->predicted] > vote.agreeing) {
                vote.task = prediction->predicted;
                vote.agreeing = counts[vote.task];
            }
        }
        g_array_append_val(votes, vote);
    }
    return votes;
}

double task_model_unknown_share(const TaskModel *model, const Corpus *corpus)
{
    g_autofree bool *is_unknown = g_new0(bool, corpus->atoms->count + 1);
    for (size_t i = 0; i < corpus->atoms->count; i++)
        is_unknown[i] = string_table_find(model->atoms, corpus->atoms->items[i]) == NO_STRING;
    size_t unknown = 0;
    size_t total = 0;
    for (size_t s = 0; s < corpus->sequences->count; s++) {
        size_t length = corpus_window_count(corpus, s, model->window) * model->window;
        for (size_t i = 0; i < length; i++)
            unknown += is_unknown[sequence_at(corpus->sequences, s)[i]];
        total += length;
    }
    return (double)unknown / (double)MAX(total, 1);
}

GArray *task_model_apply(const TaskModel *model, const Study *study, const Corpus *corpus,
                         size_t past, GError **error)
{
    g_autoptr(Windower) windower = windower_new(
        study, (WindowConfig){corpus, model->window, model->linear ? model->linear->groups : 0,
                              model->atoms});
    g_autoptr(WindowSet) windows = windows_new();
    g_autoptr(GArray) predictions = g_array_new(false, false, sizeof(WindowPrediction));
    job_begin_stage(study->job, corpus->sequences->count, "labelling windows");
    for (size_t s = 0; s < corpus->sequences->count; s++, job_advance(study->job, 1)) {
        if (!windower_add(windower, s, windows, error))
            return NULL;
        for (size_t w = 0; w < corpus_window_count(corpus, s, model->window); w++)
            g_array_append_vals(predictions,
                                &(WindowPrediction){.session = corpus->sessions->pdata[s],
                                                    .first_atom = (uint32_t)(w * model->window)},
                                1);
    }
    double flops =
        model->network ? transformer_recogniser_flops(model->network, predictions->len) : 0;
    DeviceSpec spec;
    g_autofree float *probabilities =
        device_select(study->job, flops, &spec, error)
            ? task_model_predict_proba(model, windows, spec, study->job, error)
            : NULL;
    if (!probabilities)
        return NULL;
    window_predictions_decide(predictions, probabilities, model->tasks->count, past);
    return g_steal_pointer(&predictions);
}

#include "analysis/recognition/fold.h"

#include "lexicon/bpe.h"

/* Roughly how much of a linear model's fold is done at these points. */
#define BEFORE_REGRESSION 0.2
#define AFTER_REGRESSION 0.9

/* A fold learns its own vocabulary from its training sessions. The final fit learns from the whole
 * corpus, as `vocab` does, so that its activities have the ids which `vocab` shows. */
static Vocabulary *learn_vocabulary(const RecognitionFold *fold, const Job *job, GError **error)
{
    const RecognitionDataset *dataset = fold->dataset;
    const Sequences *all = dataset->corpus->sequences;
    size_t atoms = dataset->corpus->atoms->count;
    if (dataset->config->merges == 0)
        return vocabulary_new(atoms, 0);
    g_autoptr(Sequences) training =
        fold->number == NO_FOLD ? sequences_copy(all) : sequences_new(0);
    for (size_t i = 0; fold->number != NO_FOLD && i < dataset->sessions->len; i++) {
        const LabelledSession *labelled = labelled_session_at(dataset, i);
        if (in_training_set(dataset, labelled, fold->number))
            sequences_append(training, sequence_at(all, labelled->sequence),
                             sequence_length(all, labelled->sequence));
    }
    return bpe_learn(training, atoms, dataset->config->merges, fold->device.threads, (Progress){0},
                     job, error);
}

static uint64_t fold_seed(const RecognitionFold *fold)
{
    return random_mix(fold->dataset->config->seed) + fold->number;
}

/* The windows of the sessions that are `wanted`. If there are more than `limit`, it takes the first
 * in a seeded random order, so a smaller training set is a subset of a larger one. Appends their
 * tasks to `tasks`, unless that is NULL. */
static WindowSet *choose_windows(const RecognitionFold *fold,
                                 bool (*wanted)(const RecognitionDataset *, const LabelledSession *,
                                                size_t),
                                 size_t limit, GArray *tasks)
{
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(uint32_t));
    g_autofree uint32_t *task_of = g_new0(uint32_t, windows_count(fold->windows));
    for (size_t i = 0; i < fold->dataset->sessions->len; i++) {
        const LabelledSession *labelled = labelled_session_at(fold->dataset, i);
        uint32_t count = wanted(fold->dataset, labelled, fold->number) ? labelled->window_count : 0;
        for (uint32_t w = labelled->first_window; w < labelled->first_window + count; w++) {
            g_array_append_val(chosen, w);
            task_of[w] = labelled->task;
        }
    }
    if (limit < chosen->len) {
        random_shuffle(&(Random){~fold_seed(fold)}, &g_array_index(chosen, uint32_t, 0),
                       chosen->len);
        g_array_set_size(chosen, (unsigned)limit);
    }
    for (size_t i = 0; tasks && i < chosen->len; i++)
        g_array_append_val(tasks, task_of[g_array_index(chosen, uint32_t, i)]);
    return windows_subset(fold->windows, chosen);
}

static bool fit(RecognitionFold *fold, const Job *job, GError **error)
{
    const RecognitionDataset *dataset = fold->dataset;
    const RecognitionConfig *config = dataset->config;
    TaskModel *model = fold->model;
    g_autoptr(GArray) labels = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(WindowSet) windows =
        choose_windows(fold, in_training_set, training_window_count(dataset, fold->number), labels);
    const uint32_t *tasks = &g_array_index(labels, uint32_t, 0);
    if (config->model == RECOGNISER_LINEAR) {
        model->linear = linear_recogniser_fit(
            model->vocabulary, recognition_config_features(config), windows, tasks,
            model->tasks->count, progress_part(fold->progress, BEFORE_REGRESSION, AFTER_REGRESSION),
            job, error);
        return model->linear != NULL;
    }
    g_autoptr(Device) device = device_open(fold->device, error);
    if (!device)
        return false;
    TransformerRecogniserConfig network = config->network;
    network.training.seed = fold_seed(fold);
    RecogniserTrainingData data = {.vocabulary = model->vocabulary,
                                   .windows = windows->atoms,
                                   .tasks = tasks,
                                   .window = config->window,
                                   .task_count = model->tasks->count,
                                   .on_autoencoder_loss = fold->on_autoencoder_loss,
                                   .on_classifier_loss = fold->on_classifier_loss};
    model->network = transformer_recogniser_fit(device, &network, &data, job, error);
    return model->network != NULL;
}

bool recognition_fold_run(RecognitionFold *fold, const Job *job, GError **error)
{
    const RecognitionDataset *dataset = fold->dataset;
    double started = clock_seconds();
    Vocabulary *vocabulary = learn_vocabulary(fold, job, error);
    if (!vocabulary)
        return false;
    fold->model = task_model_new(dataset->config->modality, dataset->config->window,
                                 dataset->corpus->atoms, dataset->tasks, vocabulary);
    if (!fit(fold, job, error))
        return false;
    fold->seconds = clock_seconds() - started;
    g_autoptr(WindowSet) windows = choose_windows(fold, in_test_set, SIZE_MAX, NULL);
    fold->probabilities = task_model_predict_proba(fold->model, windows, fold->device, job, error);
    return fold->probabilities != NULL;
}

void recognition_fold_clear(RecognitionFold *fold)
{
    g_clear_pointer(&fold->model, task_model_free);
    g_clear_pointer(&fold->probabilities, g_free);
}

#include "analysis/fold.h"

#include "lexicon/bpe.h"

/* The fit that is kept learns the vocabulary that `vocab` shows, so its activities have ids. */
static Vocabulary *learn_vocabulary(const Fold *fold, const Job *job, GError **error)
{
    const Examples *examples = fold->examples;
    const Sequences *all = examples->corpus->sequences;
    size_t atoms = examples->corpus->atoms->count;
    if (examples->plan->merges == 0)
        return vocabulary_new(atoms, 0);
    g_autoptr(Sequences) training =
        fold->number == NO_FOLD ? sequences_copy(all) : sequences_new(0);
    for (size_t i = 0; fold->number != NO_FOLD && i < examples->all->len; i++) {
        const Example *example = example_at(examples, i);
        if (example_trains(examples, example, fold->number))
            sequences_append(training, sequence_at(all, example->sequence),
                             sequence_length(all, example->sequence));
    }
    return bpe_learn(training, atoms, examples->plan->merges, job, error);
}

static uint64_t seed_of(const Fold *fold)
{
    return random_mix(fold->examples->plan->seed) + fold->number;
}

/* The windows of the examples that `wanted` is true of, the first `most` of them in a seeded order
 * if that is not all. A smaller share is thus part of a larger. */
static Windows *choose_windows(const Fold *fold,
                               bool (*wanted)(const Examples *, const Example *, size_t),
                               size_t most, GArray *tasks)
{
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(uint32_t));
    g_autofree uint32_t *task_of = g_new0(uint32_t, windows_count(fold->windows));
    for (size_t i = 0; i < fold->examples->all->len; i++) {
        const Example *example = example_at(fold->examples, i);
        uint32_t count = wanted(fold->examples, example, fold->number) ? example->window_count : 0;
        for (uint32_t w = example->first_window; w < example->first_window + count; w++) {
            g_array_append_val(chosen, w);
            task_of[w] = example->task;
        }
    }
    if (most < chosen->len) {
        random_shuffle(&(Random){~seed_of(fold)}, &g_array_index(chosen, uint32_t, 0), chosen->len);
        g_array_set_size(chosen, (unsigned)most);
    }
    for (size_t i = 0; tasks && i < chosen->len; i++)
        g_array_append_val(tasks, task_of[g_array_index(chosen, uint32_t, i)]);
    return windows_subset(fold->windows, chosen);
}

static bool fit(Fold *fold, const Job *job, GError **error)
{
    const Examples *examples = fold->examples;
    const Plan *plan = examples->plan;
    TaskModel *model = fold->model;
    g_autoptr(GArray) labels = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(Windows) windows = choose_windows(
        fold, example_trains, examples_training_count(examples, fold->number), labels);
    const uint32_t *tasks = &g_array_index(labels, uint32_t, 0);
    if (plan->model == MODEL_LINEAR) {
        model->linear = linear_recogniser_fit(model->vocabulary, plan_features(plan), windows,
                                              tasks, model->tasks->count, job, error);
        return model->linear != NULL;
    }
    g_autoptr(Device) device = venue_open(fold->venue, error);
    if (!device)
        return false;
    NetworkRecipe recipe = plan->recipe;
    recipe.training.seed = seed_of(fold);
    NetworkLessons lessons = {model->vocabulary,  windows->atoms,      tasks,
                              plan->window,       model->tasks->count, fold->of_autoencoder,
                              fold->of_classifier};
    model->network = network_recogniser_fit(device, &recipe, &lessons, job, error);
    return model->network != NULL;
}

bool fold_run(Fold *fold, const Job *job, GError **error)
{
    const Examples *examples = fold->examples;
    double started = clock_seconds();
    Vocabulary *vocabulary = learn_vocabulary(fold, job, error);
    if (!vocabulary)
        return false;
    fold->model = task_model_new(examples->plan->modality, examples->plan->window,
                                 examples->corpus->atoms, examples->tasks, vocabulary);
    if (!fit(fold, job, error))
        return false;
    fold->seconds = clock_seconds() - started;
    g_autoptr(Windows) windows = choose_windows(fold, example_tests, SIZE_MAX, NULL);
    fold->probabilities = task_model_guess(fold->model, windows, fold->venue, job, error);
    return fold->probabilities != NULL;
}

#include "analysis/estimate.h"

#include "analysis/lexicon.h"
#include "nets/autoencoder.h"

enum { PROBE_TOKENS = 600 };

/* Roughly: the solver's steps vary. */
#define LINEAR_SECONDS_AN_ATOM_AND_TASK 4e-7

/* The mean length of a window once it is encoded. */
static bool tokens_in_a_window(const Study *study, const Examples *examples, double *tokens,
                               GError **error)
{
    const Plan *plan = examples->plan;
    *tokens = (double)plan->window;
    if (plan->merges == 0)
        return true;
    g_autoptr(Lexicon) lexicon =
        lexicon_get(study, plan->modality, MAX(plan->merges, DEFAULT_MERGES), error);
    if (!lexicon)
        return false;
    double merged = 0;
    for (size_t i = 0; i < MIN(plan->merges, lexicon->vocabulary->merge_count); i++)
        merged += (double)lexicon->vocabulary->merges[i].count;
    double kept = 1 - merged / (double)sequences_total(examples->corpus->sequences);
    *tokens = fmin(*tokens, *tokens * kept - log2(kept)); /* the edges cut activities in pieces */
    return true;
}

/* Seconds for each window in one epoch. The first run only warms the caches. */
static bool time_epoch(const Learner *learner, Training training, const Job *job, double *seconds,
                       GError **error)
{
    training.epochs = 1;
    if (!training_run(learner, &training, true, (Observer){0}, job, error))
        return false;
    double started = clock_seconds();
    bool done = training_run(learner, &training, false, (Observer){0}, job, error);
    *seconds = (clock_seconds() - started) / (double)learner->examples;
    return done;
}

double estimate_work(const Examples *examples)
{
    const Plan *plan = examples->plan;
    size_t windows = 0;
    for (size_t fold = 0; plan->model != MODEL_LINEAR && fold < examples->folds; fold++)
        windows += examples_training_count(examples, fold);
    return 3 * transformer_work(plan->recipe.shape, plan->window) * (double)windows *
           (double)plan->recipe.training.epochs;
}

bool estimate_pace(const Study *study, const Examples *examples, Venue venue, Pace *pace,
                   GError **error)
{
    const Plan *plan = examples->plan;
    const NetworkRecipe *recipe = &plan->recipe;
    *pace =
        (Pace){0, LINEAR_SECONDS_AN_ATOM_AND_TASK * (double)plan->window * examples->tasks->count};
    double tokens = 0;
    if (plan->model == MODEL_LINEAR)
        return true;
    if (!tokens_in_a_window(study, examples, &tokens, error))
        return false;
    size_t length = (size_t)ceil(tokens);
    size_t atoms = examples->corpus->atoms->count;
    g_autoptr(Sequences) windows = sequences_new(0);
    /* A card takes hardly longer over a whole batch than over a part of one. */
    while (venue.card ? windows->count < recipe->training.batch
                      : sequences_total(windows) < PROBE_TOKENS)
        memset(sequences_add(windows, length), 0, length * sizeof(Symbol));
    g_autofree uint32_t *tasks = g_new0(uint32_t, windows->count);
    g_autoptr(Device) device = venue_open((Venue){venue.card, 1}, error);
    if (!device)
        return false;
    g_autoptr(Classifier) classifier = classifier_new(
        device, (ClassifierShape){atoms, examples->tasks->count, length, 0, recipe->shape}, NULL,
        error);
    if (!classifier)
        return false;
    Learner learner = classifier_learner(classifier, windows, tasks);
    if (!time_epoch(&learner, recipe->training, study->job, &pace->classifier, error))
        return false;
    pace->classifier *= (double)recipe->training.epochs * tokens / (double)length;
    g_autoptr(Autoencoder) autoencoder =
        recipe->autoencoder_depth ? autoencoder_new(device, atoms, recipe->autoencoder_depth, error)
                                  : NULL;
    if (!autoencoder)
        return recipe->autoencoder_depth == 0;
    learner = autoencoder_learner(autoencoder, windows);
    bool timed = time_epoch(&learner, recipe->training, study->job, &pace->autoencoder, error);
    pace->autoencoder *= (double)recipe->autoencoder_epochs;
    return timed;
}

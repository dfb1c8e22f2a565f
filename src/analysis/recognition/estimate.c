#include "analysis/recognition/estimate.h"

#include "analysis/vocabulary/lexicon.h"
#include "nn/autoencoder.h"

enum { PROBE_TOKENS = 600, PROBE_RUNS = 4 };
#define QUICK_PROBE_SECONDS 0.05

/* Only rough, since the numbers of features and of epochs vary. */
#define LINEAR_SECONDS_PER_ATOM_AND_TASK 2e-7

/* The mean length of a window once it is encoded. */
static bool mean_window_tokens(const Study *study, const RecognitionDataset *dataset,
                               double *tokens, GError **error)
{
    const RecognitionConfig *config = dataset->config;
    *tokens = (double)config->window;
    if (config->merges == 0)
        return true;
    g_autoptr(Lexicon) lexicon =
        lexicon_get(study, config->modality, MAX(config->merges, DEFAULT_MERGES), error);
    if (!lexicon)
        return false;
    double merged = 0;
    for (size_t i = 0; i < MIN(config->merges, lexicon->vocabulary->merge_count); i++)
        merged += (double)lexicon->vocabulary->merges[i].count;
    double kept = 1 - merged / (double)sequences_total(dataset->corpus->sequences);
    *tokens = fmin(*tokens,
                   *tokens * kept - log2(kept)); /* a window's edges cut activities into pieces */
    return true;
}

/* Seconds for each window in one epoch. It is the fastest of a few runs, since one is over within a
 * time slice that another program may take. On the CPU a large network is run only twice, and the
 * first time warms the caches. */
static bool time_epoch(const Trainable *trainable, TrainConfig training, DeviceSpec spec,
                       const Job *job, double *seconds, GError **error)
{
    training.epochs = 1;
    double least = INFINITY;
    size_t fewest = spec.gpu ? PROBE_RUNS : 2;
    for (size_t run = 0; run < fewest || (run < PROBE_RUNS && least < QUICK_PROBE_SECONDS); run++) {
        double started = clock_seconds();
        if (!train_network(trainable, &training, run == 0, (LossCallback){0}, job, error))
            return false;
        least = fmin(least, clock_seconds() - started);
    }
    *seconds = least / (double)trainable->example_count;
    return true;
}

double estimate_training_flops(const RecognitionDataset *dataset)
{
    const RecognitionConfig *config = dataset->config;
    size_t windows = 0;
    for (size_t fold = 0; config->model != RECOGNISER_LINEAR && fold < dataset->folds; fold++)
        windows += training_window_count(dataset, fold);
    return 3 * transformer_flops(config->network.shape, config->window) * (double)windows *
           (double)config->network.training.epochs;
}

bool estimate_training_cost(const Study *study, const RecognitionDataset *dataset, DeviceSpec spec,
                            TrainingCost *cost, GError **error)
{
    const RecognitionConfig *config = dataset->config;
    const TransformerRecogniserConfig *network = &config->network;
    *cost = (TrainingCost){.classifier = LINEAR_SECONDS_PER_ATOM_AND_TASK * (double)config->window *
                                         dataset->tasks->count};
    double tokens = 0;
    if (config->model == RECOGNISER_LINEAR)
        return true;
    if (!mean_window_tokens(study, dataset, &tokens, error))
        return false;
    size_t length = (size_t)ceil(tokens);
    size_t atoms = dataset->corpus->atoms->count;
    g_autoptr(Sequences) windows = sequences_new(0);
    /* A GPU takes hardly longer over a whole batch than over a part of one. */
    while (spec.gpu ? windows->count < network->training.batch_size
                    : sequences_total(windows) < PROBE_TOKENS)
        memset(sequences_add(windows, length), 0, length * sizeof(Symbol));
    g_autofree uint32_t *tasks = g_new0(uint32_t, windows->count);
    g_autoptr(Device) device = device_open((DeviceSpec){spec.gpu, 1}, error);
    if (!device)
        return false;
    g_autoptr(SequenceClassifier) classifier = sequence_classifier_new(
        device, (SequenceClassifierConfig){atoms, dataset->tasks->count, length, 0, network->shape},
        NULL, error);
    if (!classifier)
        return false;
    Trainable trainable = sequence_classifier_trainable(classifier, windows, tasks);
    if (!time_epoch(&trainable, network->training, spec, study->job, &cost->classifier, error))
        return false;
    cost->classifier *= tokens / (double)length;
    /* A forward pass is a third of a training step, and one fold's windows are tested. */
    cost->testing = cost->classifier / 3 / (double)(MAX(dataset->folds, 2) - 1);
    cost->classifier *= (double)network->training.epochs;
    g_autoptr(Autoencoder) autoencoder =
        network->autoencoder_depth
            ? autoencoder_new(device, atoms, network->autoencoder_depth, error)
            : NULL;
    if (!autoencoder)
        return network->autoencoder_depth == 0;
    trainable = autoencoder_trainable(autoencoder, windows);
    bool timed =
        time_epoch(&trainable, network->training, spec, study->job, &cost->autoencoder, error);
    cost->autoencoder *= (double)network->autoencoder_epochs;
    return timed;
}

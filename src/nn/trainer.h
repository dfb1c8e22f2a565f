/* The training loop, for every network: AdamW on shuffled mini-batches.
 *
 * train_network() runs a whole training. To do something between the steps, as fine-tuning does for
 * its checkpoints, call trainer_new(), and then trainer_step() and trainer_take_report() in turn
 * until no step is left. A trainer takes twice the weights' memory, for AdamW's moments. */
#pragma once

#include "nn/weights.h"
#include "util/job.h"

typedef struct {
    size_t epochs, batch_size;
    double learning_rate, weight_decay;
    double dropout, label_smoothing; /* for the network to apply */
    uint64_t seed;                   /* for the initial weights, the shuffling and dropout */
} TrainConfig;

/* What a network is given for one step. */
typedef struct {
    const uint32_t *examples; /* indices into the network's training set */
    size_t count;
    const TrainConfig *config;
    Random *random; /* draws the seeds for dropout */
    Tensor loss;    /* one element on the device; see Trainable.forward_backward */
    const Job *job; /* a network may stop early once this is cancelled */
    size_t others;  /* if this is a shard of a batch, the other shards' examples, which count in the
                       mean */
} TrainBatch;

/* A new dropout mask. `batch` is NULL outside training, which gives no dropout. */
static inline Dropout batch_dropout(const TrainBatch *batch)
{
    if (!batch)
        return (Dropout){0};
    return (Dropout){(float)batch->config->dropout, random_below(batch->random, UINT32_MAX)};
}

/* A network with its training set. */
typedef struct {
    Weights *weights;
    size_t example_count;
    /* Adds the gradient of the batch's mean loss to that of `weights`. It either returns the loss,
     * or adds it to `batch->loss` and returns 0, which saves waiting for a GPU. */
    double (*forward_backward)(const TrainBatch *batch, void *network);
    void *network;
} Trainable;

/* How training from scratch and fine-tuning differ. */
typedef struct {
    float beta2;             /* AdamW's; beta1 is 0.9 */
    bool cosine_schedule;    /* linear warm-up over the first 5% of the steps, and cosine decay */
    bool report_every_epoch; /* as well as at the usual intervals */
    /* TrainProgress, the weights and AdamW's moments are all that a checkpoint needs: an epoch's
     * order depends only on the seed, and a step that fails updates nothing. Excludes dropout. */
    bool resumable;
} TrainerOptions;

typedef struct {
    uint64_t steps;            /* finished */
    uint64_t unreported_steps; /* since the last report */
    double unreported_loss;    /* the sum of those steps' losses */
} TrainProgress;

/* Only `progress`, and the contents of the optimiser's tensors, may be changed from outside. */
typedef struct {
    Trainable model;
    TrainConfig config;
    TrainerOptions options;
    size_t steps_per_epoch, total_steps;
    TrainProgress progress;
    AdamW optimiser;
    TensorArena *arena; /* holds the optimiser's moments and `loss` */
    Tensor loss;        /* TrainBatch.loss */
    Random random;
    uint32_t *order; /* the examples, as shuffled for the current epoch */
} Trainer;

/* With `initialise`, also draws new weights. The model must outlive the trainer. */
Trainer *trainer_new(const Trainable *model, const TrainConfig *config, TrainerOptions options,
                     bool initialise, GError **error);
void trainer_free(Trainer *trainer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trainer, trainer_free)

size_t trainer_steps_left(const Trainer *trainer);
/* With the fraction of the current one. */
double trainer_epochs_done(const Trainer *trainer);
/* Whether the last step ended an epoch. */
bool trainer_at_epoch_end(const Trainer *trainer);
/* Trains on the next batch. Fails if `job` is cancelled, the device fails or the loss diverges. */
bool trainer_step(Trainer *trainer, const Job *job, GError **error);
/* If a report is due, gives the mean loss since the last one and returns true. Reports are due
 * about 120 times in a training, and after its last step. */
bool trainer_take_report(Trainer *trainer, double *mean_loss);

/* Receives each report, with the number of examples seen so far over all epochs. */
typedef struct {
    void (*report)(size_t examples, double loss, void *data); /* may be NULL */
    void *data;
} LossCallback;

/* Trains to the end, with PyTorch's default betas and a constant learning rate. Without
 * `initialise` it continues from the present weights. Fails as trainer_step() does. */
bool train_network(const Trainable *model, const TrainConfig *config, bool initialise,
                   LossCallback callback, const Job *job, GError **error);

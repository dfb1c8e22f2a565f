/* Training by AdamW on shuffled batches, for any network. */
#pragma once

#include "nn/weights.h"
#include "util/job.h"

typedef struct {
    size_t epochs, batch_size;
    double learning_rate, weight_decay; /* AdamW's */
    double dropout, label_smoothing;
    uint64_t seed;
} TrainConfig;

/* What a network is given for one step. */
typedef struct {
    const uint32_t *examples;
    size_t count;
    const TrainConfig *config;
    Random *random; /* for dropout */
    Tensor loss;    /* to add the batch's mean loss to */
} TrainBatch;

static inline Dropout batch_dropout(const TrainBatch *lesson)
{
    return lesson
               ? (Dropout){(float)lesson->config->dropout, random_below(lesson->random, UINT32_MAX)}
               : (Dropout){0};
}

/* Runs a layer whose `out` has room for the rows of `in`, and returns that. Both take NULL for the
 * lesson outside training. */
Tensor linear_forward(Device *device, Linear *layer, Tensor in, const TrainBatch *lesson);

typedef struct {
    Weights *weights;
    size_t example_count;
    /* Adds the gradient of the batch's mean loss. */
    void (*forward_backward)(const TrainBatch *lesson, void *network);
    void *network;
} Trainable;

/* Told every few steps how many examples have gone by, in all, and their latest mean loss. */
typedef struct {
    void (*report)(size_t examples, double loss, void *data); /* may be NULL */
    void *data;
} LossCallback;

/* Starts the weights afresh, unless `fresh` is false. Fails if `job` is cancelled, or if the loss
 * runs away. */
bool train_network(const Trainable *learner, const TrainConfig *training, bool fresh,
                   LossCallback observer, const Job *job, GError **error);

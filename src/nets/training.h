/* Training by AdamW on shuffled batches, for any network. */
#pragma once

#include "base/job.h"
#include "nets/weights.h"

typedef struct {
    size_t epochs, batch;
    double rate, decay; /* AdamW's */
    double dropout, smoothing;
    uint64_t seed;
} Training;

/* What a network is given for one step. */
typedef struct {
    const uint32_t *examples;
    size_t count;
    const Training *training;
    Random *random; /* for dropout */
    Tensor loss;    /* to add the batch's mean loss to */
} Lesson;

static inline Dropout lesson_dropout(const Lesson *lesson)
{
    return lesson ? (Dropout){(float)lesson->training->dropout,
                              random_below(lesson->random, UINT32_MAX)}
                  : (Dropout){0};
}

/* Runs a layer whose `out` has room for the rows of `in`, and returns that. Both take NULL for the
 * lesson outside training. */
Tensor linear_run(Device *device, Linear *layer, Tensor in, const Lesson *lesson);

typedef struct {
    Weights *weights;
    size_t examples;
    /* Adds the gradient of the batch's mean loss. */
    void (*learn)(const Lesson *lesson, void *network);
    void *network;
} Learner;

/* Told every few steps how many examples have gone by, in all, and their latest mean loss. */
typedef struct {
    void (*report)(size_t examples, double loss, void *data); /* may be NULL */
    void *data;
} Observer;

/* Starts the weights afresh, unless `fresh` is false. Fails if `job` is cancelled, or if the loss
 * runs away. */
bool training_run(const Learner *learner, const Training *training, bool fresh, Observer observer,
                  const Job *job, GError **error);

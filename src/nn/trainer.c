#include "nn/trainer.h"

#include <math.h>

enum { REPORTS = 120 }; /* over the whole of a training, at most */

Tensor linear_forward(Device *device, Linear *layer, Tensor in, const TrainBatch *lesson)
{
    layer->in = in;
    layer->out.rows = in.rows;
    layer->dropout = batch_dropout(layer->relu ? lesson : NULL);
    device->ops->linear(device, layer);
    return layer->out;
}

/* Takes the sum of the losses since the last time. */
static double take_loss(Device *device, Tensor loss)
{
    float sum = 0;
    device->ops->read(device, loss, &sum);
    device->ops->write(device, loss, &(float){0});
    return sum;
}

bool train_network(const Trainable *learner, const TrainConfig *training, bool fresh,
                   LossCallback observer, const Job *job, GError **error)
{
    Weights *weights = learner->weights;
    Device *device = weights->arena->device;
    g_autoptr(TensorArena) state = arena_new(device);
    Random random = {random_mix(training->seed)};
    AdamW step = {.parameter = weights->all,
                  .learning_rate = (float)training->learning_rate,
                  .weight_decay = (float)training->weight_decay,
                  .beta1 = 0.9F,
                  .beta2 = 0.999F,
                  .epsilon = 1e-8F};
    step.first_moment = arena_tensor(state, 1, weights->count);
    step.second_moment = arena_tensor(state, 1, weights->count);
    Tensor loss = arena_tensor(state, 1, 1);
    if (!arena_check(state, error))
        return false;
    if (fresh)
        weights_init(weights, &random);
    size_t count = learner->example_count;
    g_autofree uint32_t *order = g_new(uint32_t, count + 1);
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)i;
    size_t batches = (count + training->batch_size - 1) / training->batch_size;
    size_t steps = training->epochs * batches;
    for (size_t done = 0, seen = 0, unreported = 0; done < steps; done++) {
        size_t first = done % batches * training->batch_size;
        if (first == 0)
            random_shuffle(&random, order, count);
        TrainBatch lesson = {order + first, MIN(count - first, training->batch_size), training,
                             &random, loss};
        learner->forward_backward(&lesson, learner->network);
        step.step++;
        device->ops->adamw(device, &step);
        seen += lesson.count;
        if (!job_check(job, error))
            return false;
        if (++unreported * REPORTS < steps && done + 1 < steps)
            continue;
        double mean = take_loss(device, loss) / (double)unreported;
        if (!device_check(device, error))
            return false;
        if (!isfinite(mean))
            return fail(error, "the training's loss ran away\n  choose a smaller learning rate");
        if (observer.report)
            observer.report(seen, mean, observer.data);
        unreported = 0;
    }
    return true;
}

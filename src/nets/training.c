#include "nets/training.h"

#include <math.h>

enum { REPORTS = 120 }; /* over the whole of a training, at most */

Tensor linear_run(Device *device, Linear *layer, Tensor in, const Lesson *lesson)
{
    layer->in = in;
    layer->out.rows = in.rows;
    layer->dropout = lesson_dropout(layer->rectify ? lesson : NULL);
    device->run->linear(device, layer);
    return layer->out;
}

/* Takes the sum of the losses since the last time. */
static double take_loss(Device *device, Tensor loss)
{
    float sum = 0;
    device->run->read(device, loss, &sum);
    device->run->write(device, loss, &(float){0});
    return sum;
}

bool training_run(const Learner *learner, const Training *training, bool fresh, Observer observer,
                  const Job *job, GError **error)
{
    Weights *weights = learner->weights;
    Device *device = weights->tensors->device;
    g_autoptr(Tensors) state = tensors_new(device);
    Random random = {random_mix(training->seed)};
    AdamW step = {.parameter = weights->all,
                  .rate = (float)training->rate,
                  .decay = (float)training->decay,
                  .beta1 = 0.9F,
                  .beta2 = 0.999F,
                  .epsilon = 1e-8F};
    step.mean = tensors_add(state, 1, weights->count);
    step.variance = tensors_add(state, 1, weights->count);
    Tensor loss = tensors_add(state, 1, 1);
    if (!tensors_check(state, error))
        return false;
    if (fresh)
        weights_start(weights, &random);
    size_t count = learner->examples;
    g_autofree uint32_t *order = g_new(uint32_t, count + 1);
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)i;
    size_t batches = (count + training->batch - 1) / training->batch;
    size_t steps = training->epochs * batches;
    for (size_t done = 0, seen = 0, unreported = 0; done < steps; done++) {
        size_t first = done % batches * training->batch;
        if (first == 0)
            random_shuffle(&random, order, count);
        Lesson lesson = {order + first, MIN(count - first, training->batch), training, &random,
                         loss};
        learner->learn(&lesson, learner->network);
        step.step++;
        device->run->adamw(device, &step);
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

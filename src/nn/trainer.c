#include "nn/trainer.h"

#include <math.h>

enum {
    REPORTS = 120,       /* over a whole training */
    WARMUP_DIVISOR = 20, /* the warm-up is this fraction of the steps */
};

Trainer *trainer_new(const Trainable *model, const TrainConfig *config, TrainerOptions options,
                     bool initialise, GError **error)
{
    Weights *weights = model->weights;
    size_t steps_per_epoch = ceil_div(model->example_count, config->batch_size);
    g_autoptr(Trainer) trainer = g_new(Trainer, 1);
    *trainer = (Trainer){.model = *model,
                         .config = *config,
                         .options = options,
                         .steps_per_epoch = steps_per_epoch,
                         .total_steps = config->epochs * steps_per_epoch,
                         .optimiser = {.parameter = weights->all,
                                       .weight_decay = (float)config->weight_decay,
                                       .beta1 = 0.9F,
                                       .beta2 = options.beta2,
                                       .epsilon = 1e-8F},
                         .arena = arena_new(weights->arena->device),
                         .random = {random_mix(config->seed)},
                         .order = g_new(uint32_t, model->example_count + 1)};
    trainer->optimiser.first_moment = arena_tensor(trainer->arena, 1, weights->count);
    trainer->optimiser.second_moment = arena_tensor(trainer->arena, 1, weights->count);
    trainer->loss = arena_tensor(trainer->arena, 1, 1);
    if (!arena_check(trainer->arena, error))
        return NULL;
    if (initialise)
        weights_init(weights, &trainer->random);
    return g_steal_pointer(&trainer);
}

void trainer_free(Trainer *trainer)
{
    arena_free(trainer->arena);
    g_free(trainer->order);
    g_free(trainer);
}

size_t trainer_steps_left(const Trainer *trainer)
{
    return trainer->total_steps - trainer->progress.steps;
}

double trainer_epochs_done(const Trainer *trainer)
{
    return (double)trainer->progress.steps / (double)trainer->steps_per_epoch;
}

bool trainer_at_epoch_end(const Trainer *trainer)
{
    return trainer->progress.steps % trainer->steps_per_epoch == 0;
}

static void reset_order(Trainer *trainer)
{
    for (size_t i = 0; i < trainer->model.example_count; i++)
        trainer->order[i] = (uint32_t)i;
}

static TrainBatch next_batch(Trainer *trainer, const Job *job)
{
    size_t count = trainer->model.example_count;
    size_t epoch = trainer->progress.steps / trainer->steps_per_epoch;
    size_t first = trainer->progress.steps % trainer->steps_per_epoch * trainer->config.batch_size;
    if (trainer->options.resumable) { /* any step may be the first after resuming */
        reset_order(trainer);
        random_shuffle(&(Random){random_mix(trainer->config.seed) + 1 + epoch}, trainer->order,
                       count);
    } else if (first == 0) {
        if (epoch == 0)
            reset_order(trainer);
        random_shuffle(&trainer->random, trainer->order, count);
    }
    return (TrainBatch){.examples = trainer->order + first,
                        .count = MIN(count - first, trainer->config.batch_size),
                        .config = &trainer->config,
                        .random = &trainer->random,
                        .loss = trainer->loss,
                        .job = job};
}

/* The learning rate for the step that follows `done` others. */
static float learning_rate(const Trainer *trainer, uint64_t done)
{
    double peak = trainer->config.learning_rate;
    if (!trainer->options.cosine_schedule)
        return (float)peak;
    size_t warmup_steps = trainer->total_steps / WARMUP_DIVISOR + 1;
    double warmup = fmin((double)(done + 1) / (double)warmup_steps, 1);
    return (float)(peak * warmup * (1 + cos(G_PI * (double)done / (double)trainer->total_steps)) /
                   2);
}

static bool report_is_due(const Trainer *trainer, TrainProgress progress)
{
    bool ends_epoch = progress.steps % trainer->steps_per_epoch == 0;
    return progress.unreported_steps * REPORTS >= trainer->total_steps ||
           progress.steps == trainer->total_steps ||
           (trainer->options.report_every_epoch && ends_epoch);
}

/* Moves the loss that has gathered on the device into `progress`, and checks it. This waits for the
 * device. */
static bool collect_loss(const Trainer *trainer, TrainProgress *progress, GError **error)
{
    Device *device = trainer->arena->device;
    float loss = 0;
    device->ops->read(device, trainer->loss, &loss);
    device->ops->clear(device, trainer->loss);
    progress->unreported_loss += loss;
    if (!device_check(device, error))
        return false;
    return isfinite(progress->unreported_loss) ||
           fail(error, "the training diverged\n  choose a smaller learning rate (--rate)");
}

bool trainer_step(Trainer *trainer, const Job *job, GError **error)
{
    TrainBatch batch = next_batch(trainer, job);
    TrainProgress next = trainer->progress;
    next.steps++;
    next.unreported_steps++;
    next.unreported_loss += trainer->model.forward_backward(&batch, trainer->model.network);
    if (!job_check(job, error))
        return false;
    bool needs_loss = trainer->options.resumable || report_is_due(trainer, next);
    if (needs_loss && !collect_loss(trainer, &next, error))
        return false;
    trainer->optimiser.learning_rate = learning_rate(trainer, trainer->progress.steps);
    trainer->optimiser.step = next.steps;
    Device *device = trainer->arena->device;
    device->ops->adamw(device, &trainer->optimiser);
    trainer->progress = next;
    return true;
}

bool trainer_take_report(Trainer *trainer, double *mean_loss)
{
    TrainProgress *progress = &trainer->progress;
    if (progress->unreported_steps == 0 || !report_is_due(trainer, *progress))
        return false;
    *mean_loss = progress->unreported_loss / (double)progress->unreported_steps;
    progress->unreported_steps = 0;
    progress->unreported_loss = 0;
    return true;
}

static size_t examples_seen(const Trainer *trainer)
{
    size_t epochs = trainer->progress.steps / trainer->steps_per_epoch;
    size_t batches = trainer->progress.steps % trainer->steps_per_epoch;
    return epochs * trainer->model.example_count + batches * trainer->config.batch_size;
}

bool train_network(const Trainable *model, const TrainConfig *config, bool initialise,
                   LossCallback callback, const Job *job, GError **error)
{
    g_autoptr(Trainer) trainer =
        trainer_new(model, config, (TrainerOptions){.beta2 = 0.999F}, initialise, error);
    if (!trainer)
        return false;
    while (trainer_steps_left(trainer) > 0) {
        if (!trainer_step(trainer, job, error))
            return false;
        double loss = 0;
        if (trainer_take_report(trainer, &loss) && callback.report)
            callback.report(examples_seen(trainer), loss, callback.data);
    }
    return device_check(trainer->arena->device, error);
}

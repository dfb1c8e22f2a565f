#include "nn/finetune.h"

#include "nn/llm_runner.h"
#include "nn/trainer.h"
#include "util/legacy_format.h"
#include "util/serialize.h"

#include <math.h>

#define CHECKPOINT_KIND "checkpoint"

enum { DIGEST_BYTES = 32 };

struct Finetuner {
    const GArray *examples, *held_out; /* of FinetuneExample */
    Trainer *trainer;
    LlmRunner *runner;
    uint8_t digest[DIGEST_BYTES]; /* identifies the run, so that no other resumes its checkpoint */
    GArray *curve;                /* of FinetuneLossPoint */
    double tokens, seconds;       /* spent on training since finetuner_new() */
};

void finetune_example_clear(void *example)
{
    g_array_unref(((FinetuneExample *)example)->ids);
    g_free(((FinetuneExample *)example)->token_weights);
}

GArray *finetune_examples_new(void)
{
    GArray *examples = g_array_new(false, false, sizeof(FinetuneExample));
    g_array_set_clear_func(examples, finetune_example_clear);
    return examples;
}

/* Some of the examples, and whether to train on them or only to measure their loss. */
typedef struct {
    const GArray *examples;
    const uint32_t *indices; /* NULL for the first `count` */
    size_t count;
    bool training; /* weight the tokens, and run the backward pass */
} Selection;

static const FinetuneExample *example_at(Selection selection, size_t i)
{
    return &g_array_index(selection.examples, FinetuneExample,
                          selection.indices ? selection.indices[i] : i);
}

/* Runs as many examples from `*next` on as fit the runner, and advances `*next` past them. Returns
 * their summed loss times `weight`. */
static double run_micro_batch(Finetuner *finetuner, Selection selection, size_t *next, float weight)
{
    LlmRunner *runner = finetuner->runner;
    runner_begin_batch(runner);
    size_t capacity = runner_tokens_left(runner, STACK_DECODER);
    g_autofree uint32_t *rows = g_new(uint32_t, capacity);
    g_autofree uint32_t *labels = g_new(uint32_t, capacity);
    g_autofree float *token_weights = g_new(float, capacity);
    TokenTargets targets = {rows, labels, selection.training ? token_weights : NULL, 0};
    for (; *next < selection.count; ++*next) {
        const FinetuneExample *example = example_at(selection, *next);
        const uint32_t *ids = &g_array_index(example->ids, uint32_t, 0);
        size_t first = runner_add_example(runner, ids, example->ids->len, example->answer_start);
        if (first == SIZE_MAX)
            break;
        for (size_t i = 0; example->answer_start + i < example->ids->len; i++, targets.count++) {
            rows[targets.count] = (uint32_t)(first + i);
            labels[targets.count] = ids[example->answer_start + i];
            token_weights[targets.count] = example->token_weights[i];
        }
        if (selection.training)
            finetuner->tokens += example->ids->len;
    }
    runner_forward(runner);
    return runner_loss(runner, targets, weight, selection.training);
}

/* The mean loss of an answer token. NaN if there are no examples, or `job` is cancelled. */
static double mean_loss(Finetuner *finetuner, Selection selection, const Job *job)
{
    size_t targets = 0;
    for (size_t i = 0; i < selection.count; i++)
        targets += example_at(selection, i)->ids->len - example_at(selection, i)->answer_start;
    double loss = selection.count ? 0 : NAN;
    for (size_t next = 0; next < selection.count;) {
        if (job_cancelled(job))
            return NAN;
        loss += run_micro_batch(finetuner, selection, &next, 1 / (float)targets);
    }
    return loss;
}

static double forward_backward(const TrainBatch *batch, void *network)
{
    Finetuner *finetuner = network;
    Selection selection = {finetuner->examples, batch->examples, batch->count, .training = true};
    return mean_loss(finetuner, selection, batch->job);
}

static size_t longest_example(const GArray *examples)
{
    size_t longest = 0;
    for (size_t i = 0; i < examples->len; i++)
        longest = MAX(longest, g_array_index(examples, FinetuneExample, i).ids->len);
    return longest;
}

static void digest_examples(const GArray *examples, GChecksum *checksum)
{
    for (size_t i = 0; i < examples->len; i++) {
        const FinetuneExample *example = &g_array_index(examples, FinetuneExample, i);
        size_t length = example->ids->len;
        g_checksum_update(checksum, (const void *)example->ids->data,
                          (gssize)(length * sizeof(uint32_t)));
        g_checksum_update(checksum, (const void *)example->token_weights,
                          (gssize)((length - example->answer_start) * sizeof(float)));
    }
}

/* Hashes the settings, a sample of the base model and the examples. Checkpoints hold the result, so
 * a change here stops old ones from resuming. */
static void digest_run(Finetuner *finetuner, const LlmWeights *model, const LoraAdapter *adapter,
                       FinetuneConfig config)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    const double settings[] = {(double)config.epochs,   (double)config.batch_size,
                               config.learning_rate,    (double)config.seed,
                               adapter->alpha,          (double)adapter->weights->count,
                               finetuner->examples->len};
    g_checksum_update(checksum, (const void *)settings, sizeof settings);
    g_checksum_update(checksum, (const void *)model->embeddings.bytes, (gssize)model->config.width);
    digest_examples(finetuner->examples, checksum);
    digest_examples(finetuner->held_out, checksum);
    g_checksum_get_digest(checksum, finetuner->digest, &(size_t){DIGEST_BYTES});
}

Finetuner *finetuner_new(const LlmWeights *model, LoraAdapter *adapter, const GArray *examples,
                         const GArray *held_out, FinetuneConfig config, GError **error)
{
    g_autoptr(Finetuner) finetuner = g_new(Finetuner, 1);
    *finetuner =
        (Finetuner){.examples = examples,
                    .held_out = held_out,
                    .curve = g_array_sized_new(false, false, sizeof(FinetuneLossPoint), 1)};
    digest_run(finetuner, model, adapter, config);
    Trainable trainable = {adapter->weights, examples->len, forward_backward, finetuner};
    TrainConfig training = {.epochs = config.epochs,
                            .batch_size = config.batch_size,
                            .learning_rate = config.learning_rate,
                            .seed = config.seed};
    TrainerOptions options = {
        .beta2 = 0.95F, .cosine_schedule = true, .report_every_epoch = true, .resumable = true};
    finetuner->trainer = trainer_new(&trainable, &training, options, true, error);
    if (!finetuner->trainer)
        return NULL;
    size_t longest = MAX(longest_example(examples), longest_example(held_out));
    RunnerLimits limits = {
        .max_tokens = MIN(config.batch_size * longest, 2 * model->arena->device->micro_batch_rows),
        .max_length = longest};
    finetuner->runner = runner_new(model, adapter, limits, longest, error);
    return finetuner->runner ? g_steal_pointer(&finetuner) : NULL;
}

void finetuner_free(Finetuner *finetuner)
{
    g_clear_pointer(&finetuner->runner, runner_free);
    g_clear_pointer(&finetuner->trainer, trainer_free);
    g_array_unref(finetuner->curve);
    g_free(finetuner);
}

size_t finetuner_steps_left(const Finetuner *finetuner)
{
    return trainer_steps_left(finetuner->trainer);
}

bool finetuner_step(Finetuner *finetuner, const Job *job, GError **error)
{
    Trainer *trainer = finetuner->trainer;
    double started = clock_seconds();
    if (!trainer_step(trainer, job, error))
        return false;
    finetuner->seconds += clock_seconds() - started;
    FinetuneLossPoint point = {.epoch = trainer_epochs_done(trainer), .validation = NAN};
    if (!trainer_take_report(trainer, &point.training))
        return true;
    if (trainer_at_epoch_end(trainer)) {
        Selection held_out = {.examples = finetuner->held_out, .count = finetuner->held_out->len};
        point.validation = mean_loss(finetuner, held_out, job);
    }
    g_array_append_val(finetuner->curve, point);
    return true;
}

const GArray *finetuner_loss_curve(const Finetuner *finetuner)
{
    return finetuner->curve;
}

double finetuner_tokens_per_second(const Finetuner *finetuner)
{
    return finetuner->seconds > 0 ? finetuner->tokens / finetuner->seconds : NAN;
}

enum { SAVED_TENSORS = 3 };

static const char *const tensor_keys[SAVED_TENSORS] = {"weights", "first_moments",
                                                       "second_moments"};

/* The tensor that a checkpoint saves under tensor_keys[index]. All three have the same size. */
static Tensor saved_tensor(const Finetuner *finetuner, size_t index)
{
    const AdamW *optimiser = &finetuner->trainer->optimiser;
    return (Tensor[]){optimiser->parameter.value, optimiser->first_moment,
                      optimiser->second_moment}[index];
}

static void pack_curve(const GArray *curve, GVariantDict *fields)
{
    g_autofree double *epochs = g_new(double, curve->len + 1);
    g_autofree double *training = g_new(double, curve->len + 1);
    g_autofree double *validation = g_new(double, curve->len + 1);
    for (size_t i = 0; i < curve->len; i++) {
        FinetuneLossPoint point = g_array_index(curve, FinetuneLossPoint, i);
        epochs[i] = point.epoch;
        training[i] = point.training;
        validation[i] = point.validation;
    }
    g_variant_dict_insert_value(fields, "epochs", pack_doubles(epochs, curve->len));
    g_variant_dict_insert_value(fields, "training_losses", pack_doubles(training, curve->len));
    g_variant_dict_insert_value(fields, "validation_losses", pack_doubles(validation, curve->len));
}

GBytes *finetuner_checkpoint(const Finetuner *finetuner, GError **error)
{
    const TrainProgress *progress = &finetuner->trainer->progress;
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    g_variant_dict_insert_value(
        fields, "run",
        g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, finetuner->digest, DIGEST_BYTES, 1));
    g_variant_dict_insert(fields, "steps", "t", progress->steps);
    g_variant_dict_insert(fields, "unreported_steps", "t", progress->unreported_steps);
    g_variant_dict_insert(fields, "unreported_loss", "d", progress->unreported_loss);
    pack_curve(finetuner->curve, fields);
    Device *device = finetuner->trainer->arena->device;
    size_t count = finetuner->trainer->model.weights->count;
    g_autofree float *values = g_new(float, count);
    for (size_t i = 0; i < SAVED_TENSORS; i++) {
        device->ops->read(device, saved_tensor(finetuner, i), values);
        g_variant_dict_insert_value(fields, tensor_keys[i], pack_32_bit(values, count));
    }
    return device_check(device, error) ? serialize_fields(CHECKPOINT_KIND, fields) : NULL;
}

/* An array of FinetuneLossPoint, or NULL if the fields are damaged. */
static GArray *unpack_curve(GVariant *fields)
{
    g_autoptr(GArray) epochs = unpack_doubles(fields, "epochs");
    g_autoptr(GArray) training = unpack_doubles(fields, "training_losses");
    g_autoptr(GArray) validation = unpack_doubles(fields, "validation_losses");
    if (!epochs || !training || !validation || training->len != epochs->len ||
        validation->len != epochs->len)
        return NULL;
    GArray *curve = g_array_new(false, false, sizeof(FinetuneLossPoint));
    for (size_t i = 0; i < epochs->len; i++) {
        FinetuneLossPoint point = {.epoch = g_array_index(epochs, double, i),
                                   .training = g_array_index(training, double, i),
                                   .validation = g_array_index(validation, double, i)};
        g_array_append_val(curve, point);
    }
    return curve;
}

/* Returns false, and changes nothing, if the fields are damaged. */
static bool restore(Finetuner *finetuner, GVariant *fields)
{
    TrainProgress progress = {0};
    size_t steps = finetuner->trainer->total_steps;
    g_autoptr(GArray) curve = unpack_curve(fields);
    if (!curve || !g_variant_lookup(fields, "steps", "t", &progress.steps) ||
        !g_variant_lookup(fields, "unreported_steps", "t", &progress.unreported_steps) ||
        !g_variant_lookup(fields, "unreported_loss", "d", &progress.unreported_loss) ||
        progress.steps > steps || (progress.steps == steps && curve->len == 0))
        return false;
    g_autoptr(GPtrArray) tensors = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < SAVED_TENSORS; i++) {
        g_autoptr(GArray) values = unpack_32_bit(fields, tensor_keys[i]);
        if (!values || values->len != finetuner->trainer->model.weights->count)
            return false;
        g_ptr_array_add(tensors, g_steal_pointer(&values));
    }
    Device *device = finetuner->trainer->arena->device;
    for (size_t i = 0; i < SAVED_TENSORS; i++)
        device->ops->write(device, saved_tensor(finetuner, i), ((GArray *)tensors->pdata[i])->data);
    finetuner->trainer->progress = progress;
    g_array_append_vals(finetuner->curve, curve->data, curve->len);
    return true;
}

bool finetuner_resume(Finetuner *finetuner, GBytes *checkpoint, GError **error)
{
    Value blob = value_bytes(checkpoint);
    if (!serialized_check_version(blob, "the checkpoint", error))
        return false;
    g_autoptr(GVariant) fields =
        serialized_version(blob)
            ? deserialize_fields(CHECKPOINT_KIND, blob)
            : legacy_read_checkpoint(blob, finetuner->trainer->model.weights->count);
    g_autoptr(GVariant) run =
        fields ? g_variant_lookup_value(fields, "run", G_VARIANT_TYPE_BYTESTRING) : NULL;
    bool has_digest = run && g_variant_get_size(run) == DIGEST_BYTES;
    if (has_digest && memcmp(g_variant_get_data(run), finetuner->digest, DIGEST_BYTES) != 0)
        return fail(error,
                    "the checkpoint is of a run with other sessions or options\n  give those "
                    "to finish it");
    return (has_digest && restore(finetuner, fields)) ||
           fail(error, "the checkpoint is damaged or cut short");
}

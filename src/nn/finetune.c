#include "nn/finetune.h"

#include "nn/llm_runner.h"
#include "util/legacy_format.h"
#include "util/serialize.h"

#include <math.h>

#define PACKED_KIND "checkpoint"

enum { MAX_POINTS = 120, DIGEST_BYTES = 32 };

/* Which run this is, and how far it has come. */
typedef struct {
    uint8_t digest[DIGEST_BYTES]; /* of all that the run rests on */
    uint64_t done;                /* steps */
    uint64_t unreported;          /* steps since the last point */
    double loss;                  /* their sum */
} Standing;

struct Finetuner {
    LoraAdapter *adapter;
    const GArray *exercises, *held_out;
    FinetuneConfig schedule;
    size_t batches; /* in an epoch */
    TensorArena *tensors;
    LlmRunner *pass;
    AdamW adam;
    Standing standing;
    GArray *curve;
    double tokens, seconds;
};

void finetune_example_clear(void *exercise)
{
    g_array_unref(((FinetuneExample *)exercise)->ids);
    g_free(((FinetuneExample *)exercise)->token_weights);
}

GArray *finetune_examples_new(void)
{
    GArray *exercises = g_array_new(false, false, sizeof(FinetuneExample));
    g_array_set_clear_func(exercises, finetune_example_clear);
    return exercises;
}

/* Returns the length of the longest. */
static size_t digest_exercises(const GArray *exercises, GChecksum *checksum)
{
    size_t longest = 0;
    for (size_t i = 0; i < exercises->len; i++) {
        const FinetuneExample *exercise = &g_array_index(exercises, FinetuneExample, i);
        size_t length = exercise->ids->len;
        g_checksum_update(checksum, (const void *)exercise->ids->data,
                          (gssize)(length * sizeof(uint32_t)));
        g_checksum_update(checksum, (const void *)exercise->token_weights,
                          (gssize)((length - exercise->answer_start) * sizeof(float)));
        longest = MAX(longest, length);
    }
    return longest;
}

Finetuner *finetuner_new(const LlmWeights *net, LoraAdapter *adapter, const GArray *exercises,
                         const GArray *held_out, FinetuneConfig schedule, GError **error)
{
    g_autoptr(Finetuner) tuning = g_new(Finetuner, 1);
    TensorArena *tensors = arena_new(net->arena->device);
    *tuning =
        (Finetuner){.adapter = adapter,
                    .exercises = exercises,
                    .held_out = held_out,
                    .schedule = schedule,
                    .batches = (exercises->len + schedule.batch_size - 1) / schedule.batch_size,
                    .tensors = tensors,
                    .adam = {.parameter = adapter->weights->all,
                             .beta1 = 0.9F,
                             .beta2 = 0.95F,
                             .epsilon = 1e-8F},
                    .curve = g_array_sized_new(false, false, sizeof(FinetuneLossPoint), 1)};
    tuning->adam.first_moment = arena_tensor(tensors, 1, adapter->weights->count);
    tuning->adam.second_moment = arena_tensor(tensors, 1, adapter->weights->count);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    const double settings[] = {(double)schedule.epochs, (double)schedule.batch_size,
                               schedule.learning_rate,  (double)schedule.seed,
                               adapter->alpha,          (double)adapter->weights->count,
                               exercises->len};
    g_checksum_update(checksum, (const void *)settings, sizeof settings);
    g_checksum_update(checksum, (const void *)net->embeddings.bytes, (gssize)net->config.width);
    size_t longest = digest_exercises(exercises, checksum);
    size_t longest_held = digest_exercises(held_out, checksum);
    longest = MAX(longest, longest_held);
    g_checksum_get_digest(checksum, tuning->standing.digest, &(size_t){DIGEST_BYTES});
    RunnerLimits room = {MIN(schedule.batch_size * longest, 2 * tensors->device->micro_batch_rows),
                         0, longest};
    tuning->pass =
        arena_check(tensors, error) ? runner_new(net, adapter, room, longest, error) : NULL;
    if (!tuning->pass)
        return NULL;
    weights_init(adapter->weights, &(Random){random_mix(schedule.seed)});
    return g_steal_pointer(&tuning);
}

void finetuner_free(Finetuner *tuning)
{
    g_clear_pointer(&tuning->pass, runner_free);
    arena_free(tuning->tensors);
    g_array_unref(tuning->curve);
    g_free(tuning);
}

/* Some of the exercises, and whether to learn from them or only to measure. */
typedef struct {
    const GArray *exercises;
    const uint32_t *order; /* or NULL, for all in turn */
    size_t count;
    bool learns;
} Batch;

static const FinetuneExample *exercise_of(Batch batch, size_t index)
{
    return &g_array_index(batch.exercises, FinetuneExample,
                          batch.order ? batch.order[index] : index);
}

/* Takes as many as fit from `*next` on. */
static double run_pass(Finetuner *tuning, Batch batch, size_t *next, float weight)
{
    runner_begin_batch(tuning->pass);
    size_t room = runner_tokens_left(tuning->pass, STACK_DECODER);
    g_autofree uint32_t *rows = g_new(uint32_t, room);
    g_autofree uint32_t *labels = g_new(uint32_t, room);
    g_autofree float *emphases = g_new(float, room);
    TokenTargets targets = {rows, labels, batch.learns ? emphases : NULL, 0};
    for (; *next < batch.count; ++*next) {
        const FinetuneExample *exercise = exercise_of(batch, *next);
        const uint32_t *ids = &g_array_index(exercise->ids, uint32_t, 0);
        size_t first =
            runner_add_example(tuning->pass, ids, exercise->ids->len, exercise->answer_start);
        if (first == SIZE_MAX)
            break;
        for (size_t i = exercise->answer_start; i < exercise->ids->len; i++, targets.count++) {
            rows[targets.count] = (uint32_t)(first + i - exercise->answer_start);
            labels[targets.count] = ids[i];
            emphases[targets.count] = exercise->token_weights[i - exercise->answer_start];
        }
        tuning->tokens += batch.learns ? exercise->ids->len : 0;
    }
    runner_forward(tuning->pass);
    return runner_loss(tuning->pass, targets, weight, batch.learns);
}

static double mean_loss(Finetuner *tuning, Batch batch, const Job *job)
{
    size_t targets = 0;
    for (size_t i = 0; i < batch.count; i++)
        targets += exercise_of(batch, i)->ids->len - exercise_of(batch, i)->answer_start;
    double loss = batch.count ? 0 : NAN;
    for (size_t next = 0; next < batch.count;) {
        if (job_cancelled(job))
            return NAN;
        loss += run_pass(tuning, batch, &next, 1 / (float)targets);
    }
    return loss;
}

size_t finetuner_steps_left(const Finetuner *tuning)
{
    return tuning->schedule.epochs * tuning->batches - tuning->standing.done;
}

bool finetuner_step(Finetuner *tuning, const Job *job, GError **error)
{
    Standing *standing = &tuning->standing;
    FinetuneConfig schedule = tuning->schedule;
    size_t count = tuning->exercises->len;
    g_autofree uint32_t *order = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    random_shuffle(&(Random){random_mix(schedule.seed) + 1 + standing->done / tuning->batches},
                   order, count);
    size_t first = standing->done % tuning->batches * schedule.batch_size;
    double started = clock_seconds();
    double loss = mean_loss(
        tuning,
        (Batch){tuning->exercises, order + first, MIN(count - first, schedule.batch_size), true},
        job);
    if (!job_check(job, error) || !device_check(tuning->tensors->device, error))
        return false;
    if (!isfinite(loss))
        return fail(error, "the training's loss ran away\n  choose a smaller --rate");
    size_t steps = schedule.epochs * tuning->batches;
    size_t rising = steps / 20 + 1;
    tuning->adam.learning_rate =
        (float)(schedule.learning_rate * fmin((double)(standing->done + 1) / (double)rising, 1) *
                (1 + cos(G_PI * (double)standing->done / (double)steps)) / 2);
    tuning->adam.step = ++standing->done;
    tuning->tensors->device->ops->adamw(tuning->tensors->device, &tuning->adam);
    tuning->seconds += clock_seconds() - started;
    standing->loss += loss;
    bool ends_epoch = standing->done % tuning->batches == 0;
    if (++standing->unreported * MAX_POINTS < steps && !ends_epoch)
        return true;
    FinetuneLossPoint point = {
        (double)standing->done / (double)tuning->batches,
        standing->loss / (double)standing->unreported,
        mean_loss(tuning,
                  (Batch){tuning->held_out, NULL, ends_epoch ? tuning->held_out->len : 0, false},
                  job)};
    g_array_append_val(tuning->curve, point);
    standing->loss = 0;
    standing->unreported = 0;
    return true;
}

const GArray *finetuner_loss_curve(const Finetuner *tuning)
{
    return tuning->curve;
}

double finetuner_tokens_per_second(const Finetuner *tuning)
{
    return tuning->seconds > 0 ? tuning->tokens / tuning->seconds : NAN;
}

enum { KEPT_TENSORS = 3 };

static const char *const tensor_keys[KEPT_TENSORS] = {"weights", "first_moments", "second_moments"};

/* The one that a checkpoint keeps under tensor_keys[index]. All are of one size. */
static Tensor kept_tensor(const Finetuner *tuning, size_t index)
{
    return (Tensor[]){tuning->adam.parameter.value, tuning->adam.first_moment,
                      tuning->adam.second_moment}[index];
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

GBytes *finetuner_checkpoint(const Finetuner *tuning, GError **error)
{
    const Standing *standing = &tuning->standing;
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    g_variant_dict_insert_value(
        fields, "run",
        g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, standing->digest, DIGEST_BYTES, 1));
    g_variant_dict_insert(fields, "steps", "t", standing->done);
    g_variant_dict_insert(fields, "unreported_steps", "t", standing->unreported);
    g_variant_dict_insert(fields, "unreported_loss", "d", standing->loss);
    pack_curve(tuning->curve, fields);
    Device *device = tuning->tensors->device;
    size_t count = tuning->adapter->weights->count;
    g_autofree float *values = g_new(float, count);
    for (size_t i = 0; i < KEPT_TENSORS; i++) {
        device->ops->read(device, kept_tensor(tuning, i), values);
        g_variant_dict_insert_value(fields, tensor_keys[i], pack_32_bit(values, count));
    }
    return device_check(device, error) ? serialize_fields(PACKED_KIND, fields) : NULL;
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

/* False, and nothing changes, if the fields are damaged. */
static bool restore(Finetuner *tuning, GVariant *fields)
{
    Standing standing = tuning->standing;
    size_t steps = finetuner_steps_left(tuning);
    g_autoptr(GArray) curve = unpack_curve(fields);
    if (!curve || !g_variant_lookup(fields, "steps", "t", &standing.done) ||
        !g_variant_lookup(fields, "unreported_steps", "t", &standing.unreported) ||
        !g_variant_lookup(fields, "unreported_loss", "d", &standing.loss) ||
        standing.done > steps || (standing.done == steps && curve->len == 0))
        return false;
    g_autoptr(GPtrArray) tensors = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < KEPT_TENSORS; i++) {
        g_autoptr(GArray) values = unpack_32_bit(fields, tensor_keys[i]);
        if (!values || values->len != tuning->adapter->weights->count)
            return false;
        g_ptr_array_add(tensors, g_steal_pointer(&values));
    }
    Device *device = tuning->tensors->device;
    for (size_t i = 0; i < KEPT_TENSORS; i++)
        device->ops->write(device, kept_tensor(tuning, i), ((GArray *)tensors->pdata[i])->data);
    tuning->standing = standing;
    g_array_append_vals(tuning->curve, curve->data, curve->len);
    return true;
}

bool finetuner_resume(Finetuner *tuning, GBytes *checkpoint, GError **error)
{
    Value blob = value_bytes(checkpoint);
    if (!serialized_check_version(blob, "the checkpoint", error))
        return false;
    g_autoptr(GVariant) fields =
        serialized_version(blob) ? deserialize_fields(PACKED_KIND, blob)
                                 : legacy_read_checkpoint(blob, tuning->adapter->weights->count);
    g_autoptr(GVariant) run =
        fields ? g_variant_lookup_value(fields, "run", G_VARIANT_TYPE_BYTESTRING) : NULL;
    bool named = run && g_variant_get_size(run) == DIGEST_BYTES;
    if (named && memcmp(g_variant_get_data(run), tuning->standing.digest, DIGEST_BYTES) != 0)
        return fail(error,
                    "the checkpoint is of a run with other sessions or options\n  give those "
                    "to finish it");
    return (named && restore(tuning, fields)) ||
           fail(error, "the checkpoint is damaged or cut short");
}

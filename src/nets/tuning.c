#include "nets/tuning.h"

#include "nets/pass.h"

#include <math.h>

enum { MOST_POINTS = 120, DIGEST_BYTES = 32 };

/* What a checkpoint opens with. The weights, their two moments and the curve follow. */
typedef struct {
    uint8_t digest[DIGEST_BYTES]; /* of all that the run rests on */
    uint64_t done;                /* steps */
    uint64_t unreported;          /* steps since the last point */
    double loss;                  /* their sum */
} Standing;

struct Tuning {
    Adapter *adapter;
    const GArray *exercises, *held_out;
    Schedule schedule;
    size_t batches; /* in an epoch */
    Tensors *tensors;
    Pass *pass;
    AdamW adam;
    Standing standing;
    GArray *curve;
    double tokens, seconds;
};

void exercise_clear(void *exercise)
{
    g_array_unref(((Exercise *)exercise)->ids);
    g_free(((Exercise *)exercise)->emphases);
}

GArray *exercises_new(void)
{
    GArray *exercises = g_array_new(false, false, sizeof(Exercise));
    g_array_set_clear_func(exercises, exercise_clear);
    return exercises;
}

/* Returns the length of the longest. */
static size_t digest_exercises(const GArray *exercises, GChecksum *checksum)
{
    size_t longest = 0;
    for (size_t i = 0; i < exercises->len; i++) {
        const Exercise *exercise = &g_array_index(exercises, Exercise, i);
        size_t length = exercise->ids->len;
        g_checksum_update(checksum, (const void *)exercise->ids->data,
                          (gssize)(length * sizeof(uint32_t)));
        g_checksum_update(checksum, (const void *)exercise->emphases,
                          (gssize)((length - exercise->answer) * sizeof(float)));
        longest = MAX(longest, length);
    }
    return longest;
}

Tuning *tuning_new(const LanguageNet *net, Adapter *adapter, const GArray *exercises,
                   const GArray *held_out, Schedule schedule, GError **error)
{
    g_autoptr(Tuning) tuning = g_new(Tuning, 1);
    Tensors *tensors = tensors_new(net->tensors->device);
    *tuning = (Tuning){.adapter = adapter,
                       .exercises = exercises,
                       .held_out = held_out,
                       .schedule = schedule,
                       .batches = (exercises->len + schedule.batch - 1) / schedule.batch,
                       .tensors = tensors,
                       .adam = {.parameter = adapter->weights->all,
                                .beta1 = 0.9F,
                                .beta2 = 0.95F,
                                .epsilon = 1e-8F},
                       .curve = g_array_sized_new(false, false, sizeof(TuningPoint), 1)};
    tuning->adam.mean = tensors_add(tensors, 1, adapter->weights->count);
    tuning->adam.variance = tensors_add(tensors, 1, adapter->weights->count);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    const double settings[] = {(double)schedule.epochs, (double)schedule.batch,
                               schedule.rate,           (double)schedule.seed,
                               adapter->alpha,          (double)adapter->weights->count,
                               exercises->len};
    g_checksum_update(checksum, (const void *)settings, sizeof settings);
    g_checksum_update(checksum, (const void *)net->embeddings.bytes, (gssize)net->shape.width);
    size_t longest = digest_exercises(exercises, checksum);
    size_t longest_held = digest_exercises(held_out, checksum);
    longest = MAX(longest, longest_held);
    g_checksum_get_digest(checksum, tuning->standing.digest, &(size_t){DIGEST_BYTES});
    PassRoom room = {MIN(schedule.batch * longest, 2 * tensors->device->rows_at_once), 0, longest};
    tuning->pass =
        tensors_check(tensors, error) ? pass_new(net, adapter, room, longest, error) : NULL;
    if (!tuning->pass)
        return NULL;
    weights_start(adapter->weights, &(Random){random_mix(schedule.seed)});
    return g_steal_pointer(&tuning);
}

void tuning_free(Tuning *tuning)
{
    g_clear_pointer(&tuning->pass, pass_free);
    tensors_free(tuning->tensors);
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

static const Exercise *exercise_of(Batch batch, size_t index)
{
    return &g_array_index(batch.exercises, Exercise, batch.order ? batch.order[index] : index);
}

/* Takes as many as fit from `*next` on. */
static double run_pass(Tuning *tuning, Batch batch, size_t *next, float weight)
{
    pass_clear(tuning->pass);
    size_t room = pass_room_left(tuning->pass, DECODER);
    g_autofree uint32_t *rows = g_new(uint32_t, room);
    g_autofree uint32_t *labels = g_new(uint32_t, room);
    g_autofree float *emphases = g_new(float, room);
    Targets targets = {rows, labels, batch.learns ? emphases : NULL, 0};
    for (; *next < batch.count; ++*next) {
        const Exercise *exercise = exercise_of(batch, *next);
        const uint32_t *ids = &g_array_index(exercise->ids, uint32_t, 0);
        size_t first = pass_add_exercise(tuning->pass, ids, exercise->ids->len, exercise->answer);
        if (first == SIZE_MAX)
            break;
        for (size_t i = exercise->answer; i < exercise->ids->len; i++, targets.count++) {
            rows[targets.count] = (uint32_t)(first + i - exercise->answer);
            labels[targets.count] = ids[i];
            emphases[targets.count] = exercise->emphases[i - exercise->answer];
        }
        tuning->tokens += batch.learns ? exercise->ids->len : 0;
    }
    pass_forward(tuning->pass);
    return pass_learn(tuning->pass, targets, weight, batch.learns);
}

static double mean_loss(Tuning *tuning, Batch batch, const Job *job)
{
    size_t targets = 0;
    for (size_t i = 0; i < batch.count; i++)
        targets += exercise_of(batch, i)->ids->len - exercise_of(batch, i)->answer;
    double loss = batch.count ? 0 : NAN;
    for (size_t next = 0; next < batch.count;) {
        if (job_cancelled(job))
            return NAN;
        loss += run_pass(tuning, batch, &next, 1 / (float)targets);
    }
    return loss;
}

size_t tuning_steps_left(const Tuning *tuning)
{
    return tuning->schedule.epochs * tuning->batches - tuning->standing.done;
}

bool tuning_step(Tuning *tuning, const Job *job, GError **error)
{
    Standing *standing = &tuning->standing;
    Schedule schedule = tuning->schedule;
    size_t count = tuning->exercises->len;
    g_autofree uint32_t *order = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    random_shuffle(&(Random){random_mix(schedule.seed) + 1 + standing->done / tuning->batches},
                   order, count);
    size_t first = standing->done % tuning->batches * schedule.batch;
    double started = clock_seconds();
    double loss = mean_loss(
        tuning, (Batch){tuning->exercises, order + first, MIN(count - first, schedule.batch), true},
        job);
    if (!job_check(job, error) || !device_check(tuning->tensors->device, error))
        return false;
    if (!isfinite(loss))
        return fail(error, "the training's loss ran away\n  choose a smaller --rate");
    size_t steps = schedule.epochs * tuning->batches;
    size_t rising = steps / 20 + 1;
    tuning->adam.rate =
        (float)(schedule.rate * fmin((double)(standing->done + 1) / (double)rising, 1) *
                (1 + cos(G_PI * (double)standing->done / (double)steps)) / 2);
    tuning->adam.step = ++standing->done;
    tuning->tensors->device->run->adamw(tuning->tensors->device, &tuning->adam);
    tuning->seconds += clock_seconds() - started;
    standing->loss += loss;
    bool ends_epoch = standing->done % tuning->batches == 0;
    if (++standing->unreported * MOST_POINTS < steps && !ends_epoch)
        return true;
    TuningPoint point = {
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

const GArray *tuning_curve(const Tuning *tuning)
{
    return tuning->curve;
}

double tuning_tokens_per_second(const Tuning *tuning)
{
    return tuning->seconds > 0 ? tuning->tokens / tuning->seconds : NAN;
}

#define KEPT_TENSORS(tuning)                                                                       \
    {                                                                                              \
        (tuning)->adam.parameter.value, (tuning)->adam.mean, (tuning)->adam.variance               \
    }

GBytes *tuning_checkpoint(const Tuning *tuning, GError **error)
{
    const Tensor kept[] = KEPT_TENSORS(tuning);
    size_t each = tensor_cells(kept[0]) * sizeof(float);
    GByteArray *bytes =
        g_byte_array_append(g_byte_array_new(), (const void *)&tuning->standing, sizeof(Standing));
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++) {
        g_byte_array_set_size(bytes, bytes->len + (unsigned)each);
        tuning->tensors->device->run->read(tuning->tensors->device, kept[i],
                                           bytes->data + bytes->len - each);
    }
    g_byte_array_append(bytes, (const void *)tuning->curve->data,
                        tuning->curve->len * (unsigned)sizeof(TuningPoint));
    g_autoptr(GBytes) checkpoint = g_byte_array_free_to_bytes(bytes);
    return device_check(tuning->tensors->device, error) ? g_steal_pointer(&checkpoint) : NULL;
}

bool tuning_resume(Tuning *tuning, GBytes *checkpoint)
{
    const Tensor kept[] = KEPT_TENSORS(tuning);
    size_t each = tensor_cells(kept[0]) * sizeof(float);
    size_t fixed = sizeof(Standing) + G_N_ELEMENTS(kept) * each;
    size_t size = 0;
    const char *bytes = g_bytes_get_data(checkpoint, &size);
    Standing standing = {0};
    if (size >= fixed)
        memcpy(&standing, bytes, sizeof standing);
    if (memcmp(standing.digest, tuning->standing.digest, DIGEST_BYTES) != 0 ||
        standing.done > tuning_steps_left(tuning))
        return false;
    tuning->standing = standing;
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        tuning->tensors->device->run->write(tuning->tensors->device, kept[i],
                                            bytes + sizeof standing + i * each);
    g_array_append_vals(tuning->curve, bytes + fixed,
                        (unsigned)((size - fixed) / sizeof(TuningPoint)));
    return true;
}

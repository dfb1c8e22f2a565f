#include "llm/encoder_tuning.h"

#include "nn/bert_tuning.h"

#include <math.h>

#define ALPHA_PER_RANK 2.0
#define MAX_ACTIVATION_BYTES ((uint64_t)1 << 30) /* on the CPU */

enum { TYPICAL_EXAMPLE_TOKENS = 200 };

struct EncoderTuner {
    const EncoderModel *model;
    ContrastiveExamples examples, held_out;
    Device *device;
    BertWeights *weights;
    BertAdapter *adapter;
    BertTuner *network;
    Trainer *trainer;
    GArray *curve;          /* of FinetuneLossPoint */
    double tokens, seconds; /* spent on training */
};

void grouped_texts_add(GroupedTexts texts, char *text, uint32_t group)
{
    g_ptr_array_add(texts.texts, text);
    g_array_append_val(texts.groups, group);
}

static GroupedTexts grouped_texts_new(void)
{
    return (GroupedTexts){g_ptr_array_new_with_free_func(g_free),
                          g_array_new(false, false, sizeof(uint32_t))};
}

static void text_batch_clear(TextBatch *batch)
{
    g_ptr_array_unref(batch->documents.texts);
    g_array_unref(batch->documents.groups);
    g_ptr_array_unref(batch->queries.texts);
    g_array_unref(batch->queries.groups);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TextBatch, text_batch_clear)

/* `training` is NULL if only the loss is wanted. */
static double run_batch(EncoderTuner *tuner, TextBatch batch, const TrainBatch *training,
                        const Job *job)
{
    const EncoderModel *model = tuner->model;
    const GPtrArray *documents = batch.documents.texts;
    const GPtrArray *queries = batch.queries.texts;
    g_auto(PackedTexts) texts = packed_texts_new();
    for (size_t i = 0; i < documents->len; i++)
        packed_texts_add(texts, model, model->settings.document_prompt, documents->pdata[i]);
    for (size_t i = 0; i < queries->len; i++)
        packed_texts_add(texts, model, model->settings.query_prompt, queries->pdata[i]);
    g_autoptr(GArray) groups = g_array_copy(batch.documents.groups);
    g_array_append_vals(groups, batch.queries.groups->data, queries->len);
    tuner->tokens += training ? texts.ids->len : 0;
    return bert_tuner_run(
        tuner->network, packed_texts_batch(texts),
        (ContrastiveBatch){&g_array_index(groups, uint32_t, 0), documents->len, queries->len},
        training, job);
}

static double forward_backward(const TrainBatch *training, void *data)
{
    EncoderTuner *tuner = data;
    g_auto(TextBatch) batch = {grouped_texts_new(), grouped_texts_new()};
    for (size_t i = 0; i < training->count; i++)
        tuner->examples.draw(tuner->examples.examples, training->examples[i], training->random,
                             batch);
    return run_batch(tuner, batch, training, training->job);
}

/* The mean over batches of about the training's size, which are the same each time. NaN if nothing
 * is held out. */
static double held_out_loss(EncoderTuner *tuner, const Job *job)
{
    ContrastiveExamples held_out = tuner->held_out;
    size_t batches = ceil_div(held_out.count, tuner->trainer->config.batch_size);
    Random random = {0};
    double total = 0;
    for (size_t first = 0; first < batches; first++) {
        g_auto(TextBatch) batch = {grouped_texts_new(), grouped_texts_new()};
        for (size_t i = first; i < held_out.count; i += batches)
            held_out.draw(held_out.examples, i, &random, batch);
        total += run_batch(tuner, batch, NULL, job);
    }
    return batches > 0 ? total / (double)batches : NAN;
}

static bool load_network(EncoderTuner *tuner, EncoderTuningConfig config, Job *job, GError **error)
{
    const EncoderModel *model = tuner->model;
    double tokens =
        (double)(config.training.epochs * tuner->examples.count) * TYPICAL_EXAMPLE_TOKENS;
    DeviceSpec spec;
    if (!device_select(job, 2 * bert_flops(&model->network) * tokens, &spec, error))
        return false;
    Device *device = tuner->device = device_open(spec, error);
    BertSource source = {model->json, model->weights, .has_backward = true};
    tuner->weights = device ? bert_weights_new(device, source, error) : NULL;
    if (!tuner->weights)
        return false;
    tuner->adapter = model->adapter ? bert_adapter_read(device, &model->network,
                                                        encoder_model_adapter(model), error)
                                    : bert_adapter_new(device, &model->network, config.rank,
                                                       ALPHA_PER_RANK * (double)config.rank, error);
    if (!tuner->adapter)
        return false;
    uint64_t spare = device->ops->free_bytes(device) / 2;
    BertTunerConfig network = {.max_length = model->settings.max_tokens,
                               .cls_pooling = model->settings.pools_cls,
                               .activation_bytes =
                                   device->is_gpu ? spare : MIN(spare, MAX_ACTIVATION_BYTES),
                               .loss = config.loss};
    tuner->network = bert_tuner_new(tuner->weights, tuner->adapter, network, error);
    return tuner->network != NULL;
}

EncoderTuner *encoder_tuner_new(const EncoderModel *model, ContrastiveExamples examples,
                                ContrastiveExamples held_out, EncoderTuningConfig config, Job *job,
                                GError **error)
{
    g_autoptr(EncoderTuner) tuner = g_new(EncoderTuner, 1);
    *tuner = (EncoderTuner){model, examples, held_out,
                            .curve = g_array_new(false, false, sizeof(FinetuneLossPoint))};
    if (!load_network(tuner, config, job, error))
        return NULL;
    Trainable trainable = {tuner->adapter->weights, examples.count, forward_backward, tuner};
    TrainerOptions options = {.beta2 = 0.95F, .cosine_schedule = true, .report_every_epoch = true};
    tuner->trainer = trainer_new(&trainable, &config.training, options, !model->adapter, error);
    if (!tuner->trainer)
        return NULL;
    FinetuneLossPoint before = {.training = NAN, .validation = held_out_loss(tuner, job)};
    g_array_append_val(tuner->curve, before);
    return job_check(job, error) ? g_steal_pointer(&tuner) : NULL;
}

void encoder_tuner_free(EncoderTuner *tuner)
{
    g_clear_pointer(&tuner->trainer, trainer_free);
    g_clear_pointer(&tuner->network, bert_tuner_free);
    g_clear_pointer(&tuner->adapter, bert_adapter_free);
    g_clear_pointer(&tuner->weights, bert_weights_free);
    g_clear_pointer(&tuner->device, device_close);
    g_array_unref(tuner->curve);
    g_free(tuner);
}

size_t encoder_tuner_steps_left(const EncoderTuner *tuner)
{
    return trainer_steps_left(tuner->trainer);
}

bool encoder_tuner_step(EncoderTuner *tuner, const Job *job, GError **error)
{
    Trainer *trainer = tuner->trainer;
    double started = clock_seconds();
    if (!trainer_step(trainer, job, error))
        return false;
    tuner->seconds += clock_seconds() - started;
    FinetuneLossPoint point = {.epoch = trainer_epochs_done(trainer), .validation = NAN};
    if (!trainer_take_report(trainer, &point.training))
        return true;
    if (trainer_at_epoch_end(trainer))
        point.validation = held_out_loss(tuner, job);
    g_array_append_val(tuner->curve, point);
    return true;
}

const GArray *encoder_tuner_loss_curve(const EncoderTuner *tuner)
{
    return tuner->curve;
}

double encoder_tuner_tokens_per_second(const EncoderTuner *tuner)
{
    return tuner->tokens / tuner->seconds;
}

const BertAdapter *encoder_tuner_adapter(const EncoderTuner *tuner)
{
    return tuner->adapter;
}

/* An encoder's adapter and its contrastive gradient, against PEFT and PyTorch (see
 * tests/reference/encoder_tuning.py). */
#include "tests/support/encoders.h"

#include "llm/encoder_model.h"
#include "nn/bert_tuning.h"
#include "tests/support/reference.h"

#include <math.h>

enum { DOCUMENTS = 36, QUERIES = 12, WIDTH = 24 };
enum { IDS, STARTS, GROUPS, EMBEDDING, LOSS, GRADIENT }; /* the reference's lines */

static const char *const models[] = {"tiny-bert", "tiny-distilbert", "tiny-mpnet"};

typedef struct {
    const ReferenceLine *lines;
    EncoderModel *model;
    Device *device;
    TokenBatch texts;
} Fixture;

static const uint32_t *integers(ReferenceLine line)
{
    uint32_t *values = (uint32_t *)kept(g_malloc(line.count * sizeof(uint32_t)));
    for (size_t i = 0; i < line.count; i++)
        values[i] = (uint32_t)line.values[i];
    return values;
}

static Fixture fixture_new(const char *name)
{
    const ReferenceLine *lines = reference_read(format("%s-adapter.txt", name));
    AdapterFiles *adapter = adapter_files_open(reference_path(format("%s-adapter", name)), NULL);
    g_assert_nonnull(adapter);
    return (Fixture){lines,
                     encoder_model_open(reference_path(name), adapter, NULL),
                     device_open((DeviceSpec){.threads = 2}, NULL),
                     {integers(lines[IDS]), integers(lines[STARTS]), DOCUMENTS + QUERIES, NULL}};
}

static void fixture_clear(Fixture *fixture)
{
    encoder_model_free(fixture->model);
    device_close(fixture->device);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fixture, fixture_clear)

/* The norm of the difference, over that of the reference. */
static double relative_error(const float *values, ReferenceLine expected)
{
    double wrong = 0;
    double whole = 0;
    for (size_t i = 0; i < expected.count; i++) {
        wrong += pow(values[i] - expected.values[i], 2);
        whole += pow(expected.values[i], 2);
    }
    return sqrt(wrong / whole);
}

/* Returns the loss, and the gradient in `*gradient`, which the caller frees. */
static double tune_once(const Fixture *fixture, uint64_t activation_bytes, double dropout,
                        float **gradient)
{
    const EncoderModel *model = fixture->model;
    g_autoptr(BertWeights) weights = bert_weights_new(
        fixture->device, (BertSource){model->json, model->weights, .has_backward = true}, NULL);
    g_autoptr(BertAdapter) adapter =
        bert_adapter_read(fixture->device, &model->network, encoder_model_adapter(model), NULL);
    BertTunerConfig config = {48, model->settings.pools_cls, activation_bytes, {15, 12}};
    g_autoptr(BertTuner) tuner = bert_tuner_new(weights, adapter, config, NULL);
    g_autoptr(Job) job = job_new();
    TrainBatch training = {.config = &(TrainConfig){.dropout = dropout}, .random = &(Random){1}};
    ContrastiveBatch batch = {integers(fixture->lines[GROUPS]), DOCUMENTS, QUERIES};
    double loss = bert_tuner_run(tuner, fixture->texts, batch, &training, job);
    g_assert_cmpuint(adapter->weights->count, ==, fixture->lines[GRADIENT].count);
    *gradient = g_new(float, adapter->weights->count);
    fixture->device->ops->read(fixture->device, adapter->weights->all.gradient, *gradient);
    return loss;
}

TEST(the_contrastive_loss_and_gradient_are_pytorchs)
{
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        g_auto(Fixture) fixture = fixture_new(models[i]);
        g_autofree float *gradient = NULL;
        double loss = tune_once(&fixture, UINT32_MAX, 0, &gradient);
        g_assert_cmpfloat_with_epsilon(loss, fixture.lines[LOSS].values[0], 1e-3);
        g_assert_cmpfloat(relative_error(gradient, fixture.lines[GRADIENT]), <, 1e-3);
    }
}

TEST(recomputed_activations_give_the_same_gradient_under_dropout)
{
    g_auto(Fixture) fixture = fixture_new("tiny-bert");
    g_autofree float *stored = NULL;
    g_autofree float *recomputed = NULL;
    double loss = tune_once(&fixture, UINT32_MAX, 0.1, &stored);
    g_assert_cmpfloat(tune_once(&fixture, 0, 0.1, &recomputed), ==, loss);
    assert_same_bytes((void *)stored, (void *)recomputed,
                      fixture.lines[GRADIENT].count * sizeof(float));
    g_assert_cmpfloat(relative_error(stored, fixture.lines[GRADIENT]), >, 0.05);
}

TEST(a_merged_adapter_embeds_as_peft_does)
{
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        g_auto(Fixture) fixture = fixture_new(models[i]);
        const EncoderModel *model = fixture.model;
        BertSource source = {model->json, model->weights, .adapter = encoder_model_adapter(model)};
        g_autoptr(BertWeights) weights = bert_weights_new(fixture.device, source, NULL);
        g_autoptr(BertRunner) runner =
            bert_runner_new(fixture.device, weights, NULL, 48, model->settings.pools_cls, NULL);
        float embedding[WIDTH];
        bert_forward(runner, (TokenBatch){fixture.texts.ids, fixture.texts.starts, 1, NULL}, NULL,
                     embedding);
        g_assert_cmpfloat(relative_error(embedding, fixture.lines[EMBEDDING]), <, 1e-3);
    }
}

TEST(a_written_adapter_reads_back_to_bfloat16)
{
    g_auto(Fixture) fixture = fixture_new("tiny-mpnet");
    const BertConfig *network = &fixture.model->network;
    g_autoptr(BertAdapter) first =
        bert_adapter_read(fixture.device, network, encoder_model_adapter(fixture.model), NULL);
    g_autoptr(GBytes) bytes = bert_adapter_weights_file(first, (const char *[]){NULL});
    g_autoptr(Safetensors) file = safetensors_from_bytes(bytes, "written", NULL);
    g_autoptr(Json) config = model_json_parse(kept(bert_adapter_config_text(first, "b")), "", NULL);
    g_assert_true(adapter_check_config(config, NULL));
    g_assert_true(bert_check_adapter(network, (PeftAdapter){config, file}, NULL));
    g_autoptr(BertAdapter) second =
        bert_adapter_read(fixture.device, network, (PeftAdapter){config, file}, NULL);
    g_assert_cmpfloat(second->alpha, ==, 3);
    g_autoptr(GBytes) before = weights_read(first->weights);
    g_autoptr(GBytes) after = weights_read(second->weights);
    const float *original = g_bytes_get_data(before, NULL);
    const float *rounded = g_bytes_get_data(after, NULL);
    for (size_t i = 0; i < first->weights->count; i++)
        g_assert_cmpfloat_with_epsilon(rounded[i], original[i], fabsf(original[i]) / 255 + 1e-12F);
}

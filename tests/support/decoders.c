#include "tests/support/decoders.h"

#include "analysis/summaries/finetune_dataset.h"
#include "nn/generation.h"
#include "nn/llm_runner.h"
#include "tests/support/encoders.h"
#include "tests/support/reference.h"

#define PROMPT                                                                                     \
    "Site: campfinder, Travel, Hotel\ntextbox Where = Orlando\nbutton Find a campground\n"         \
    "combobox Adults = 2\nlink Mar 29\nlink Mar 30\nThe user's task:"
#define INTENTION "Find a campground in Orlando for two adults from March 29 to March 30"
#define DETAILS "Where\nOrlando\nFind a campground\nAdults\n2\nMar 29\nMar 30"

enum { SAMPLES = 1500, GREEDY_TOKENS = 24 };

/* A GPU multiplies in bfloat16. The CPU's 16-bit weights put a gradient off by about 2e-4 through a
 * tiny model's layers, and by 1.4e-3 through Flan-T5's 24. */
static double tolerance(const LanguageModel *model)
{
    if (model->device->is_gpu)
        return 3e-2;
    return model->net->config.width > 99 ? 2e-3 : 1e-3;
}

static void assert_samples(const LanguageModel *model, const float *cells, size_t count,
                           const ReferenceLine *line)
{
    size_t stride = count / SAMPLES + 1;
    g_assert_cmpuint((count + stride - 1) / stride, ==, line->count);
    double apart = 0;
    double size = 0;
    for (size_t i = 0; i < line->count && i * stride < count; i++) {
        apart += pow(cells[i * stride] - line->values[i], 2);
        size += pow(line->values[i], 2);
    }
    g_test_message("%s: relative error %.2g", line->name, sqrt(apart / size));
    g_assert_cmpfloat(sqrt(apart / size), <, tolerance(model));
}

static const ReferenceLine *check_tokens(const LanguageModel *model, const ReferenceLine *line)
{
    g_auto(GStrv) texts = g_strsplit(
        format("%s" PROMPT "\1  it's 12345\n\n  <s> e\u0301 ",
               kept(g_strdelimit(g_strdup(file_text(reference_path("encoder-texts.txt"))), "\n",
                                 '\1'))),
        "\1", -1);
    for (char **text = texts; *text; text++, line++) {
        if (g_utf8_strlen(*text, -1) > 120 && !g_str_equal(*text, PROMPT))
            *g_utf8_offset_to_pointer(*text, 120) = '\0';
        g_autoptr(GArray) ids = language_model_encode(model, *text);
        assert_ids(ids, line);
    }
    return line;
}

static void check_learning(const LanguageModel *model, const ReferenceLine *line)
{
    FinetuneExample example = summary_example(model, PROMPT, INTENTION, DETAILS, 2);
    size_t length = example.ids->len;
    size_t count = length - example.answer_start;
    const uint32_t *ids = &g_array_index(example.ids, uint32_t, 0);
    g_autoptr(LlmRunner) pass =
        runner_new(model->net, model->adapter, (RunnerLimits){length + 7, 0, length}, length, NULL);
    runner_begin_batch(pass);
    runner_add_example(pass, ids + 3, 7, 4); /* a neighbour, which must change nothing */
    size_t first = runner_add_example(pass, ids, length, example.answer_start);
    runner_forward(pass);
    g_autofree uint32_t *rows = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = (uint32_t)(first + i);
    assert_samples(model, runner_logits(pass, rows, count), count * model->net->config.vocab_size,
                   line);
    double loss = runner_loss(
        pass, (TokenTargets){rows, ids + example.answer_start, example.token_weights, count}, 1,
        true);
    g_assert_cmpfloat_with_epsilon(loss / line[1].values[0], 1, tolerance(model));
    Tensor gradient = model->adapter->weights->all.gradient;
    g_autofree float *cells = g_new(float, tensor_size(gradient));
    model->device->ops->read(model->device, gradient, cells);
    assert_samples(model, cells, tensor_size(gradient), line + 2);
    finetune_example_clear(&example);
}

enum { BEAMS = 3 };

typedef struct {
    const LanguageModel *model;
    GArray *written; /* by the greedy beam of the last prompt */
    size_t last;
    uint32_t greedy; /* that beam's index */
    const ReferenceLine *expected;
} Greed;

/* bfloat16 can swap two logits that are almost equal. Then the reference's token is taken. */
static uint32_t break_tie(const Greed *greed, const float *logits, uint32_t best)
{
    size_t step = MIN(greed->written->len, greed->expected->count - 1);
    uint32_t expected = (uint32_t)greed->expected->values[step];
    return logits[best] - logits[expected] < 0.01 * fabsf(logits[best]) ? expected : best;
}

/* At each step the greedy beam forks, and goes on as a later child, from a copy of its keys and
 * values. The other prompts lose their beams at all sorts of times. */
static size_t choose(size_t prompt, const float *logits, size_t count, Continuation *next,
                     void *data)
{
    Greed *greed = data;
    size_t vocab_size = greed->model->net->config.vocab_size;
    uint32_t parent = prompt == greed->last ? greed->greedy : (uint32_t)count - 1;
    uint32_t id = logits_argmax(logits + parent * vocab_size, vocab_size);
    if (prompt == greed->last && greed->model->device->is_gpu)
        id = break_tie(greed, logits + parent * vocab_size, id);
    for (size_t i = 0; i < BEAMS; i++)
        next[i] = (Continuation){parent, (id + 3 + (uint32_t)i) % 200};
    if (prompt < greed->last)
        return id % 3 == 0 ? count - 1 : count;
    g_array_append_val(greed->written, id);
    greed->greedy = 1 + greed->written->len % 2;
    next[greed->greedy].token = id;
    return id == greed->model->eos_token ? 0 : BEAMS;
}

static bool finish(size_t prompt G_GNUC_UNUSED, void *data G_GNUC_UNUSED,
                   GError **error G_GNUC_UNUSED)
{
    return true;
}

/* The prompt comes after others that begin as it does, so it is split between passes. */
static void check_greedy(const LanguageModel *model, Job *job, const ReferenceLine *line)
{
    g_autoptr(GPtrArray) prompts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < (model->net->config.width > 99 || model->device->is_gpu ? 2 : 150); i++)
        g_ptr_array_add(prompts,
                        language_model_encode(model, format("%.*s x", (int)(40 + i % 70), PROMPT)));
    g_ptr_array_add(prompts, language_model_encode(model, PROMPT));
    g_autoptr(GArray) written = token_ids_new();
    GenerationBatch generation = {
        prompts, BEAMS,  GREEDY_TOKENS,
        choose,  finish, &(Greed){model, written, prompts->len - 1, 0, line},
        0,       0};
    g_assert_true(generation_run(model->net, model->adapter, &generation, job, NULL));
    assert_ids(written, line);
}

void assert_decoder_agrees(const char *name, const char *adapter, const char *reference,
                           DeviceChoice device)
{
    g_autoptr(Job) job = job_new();
    job_set_device(job, device);
    g_autoptr(GError) error = NULL;
    g_autoptr(AdapterFiles) files = adapter_files_open(adapter, &error);
    g_autoptr(LanguageModel) model =
        files ? language_model_open(name, files, true, job, &error) : NULL;
    g_assert_no_error(error);
    if (!model)
        return;
    const ReferenceLine *line = check_tokens(model, reference_read(reference));
    check_learning(model, line);
    check_greedy(model, job, line + 3);
    /* Merging the adapter changes nothing, unless the weights are then rounded more roughly. */
    if (model->device->is_gpu || model->net->config.width > 99)
        return;
    g_autoptr(LanguageModel) merged = language_model_open(name, files, false, job, &error);
    g_assert_no_error(error);
    if (merged)
        check_greedy(merged, job, line + 3);
}

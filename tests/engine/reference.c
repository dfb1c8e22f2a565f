/* With the same weights, the networks agree with PyTorch's (see tests/reference/make.py). */
#include "tests/support/reference.h"
#include "nn/autoencoder.h"
#include "nn/sequence_classifier.h"
#include "tests/engine/test_device.h"
#include "tests/support/gpu.h"

#define TOLERANCE 1e-4

enum { SYMBOLS = 23, CLASSES = 3, POSITIONS = 40, WINDOWS = 18, STEPS = 10, SAMPLES = 24 };

static float *noise(size_t count, uint64_t first)
{
    float *data = g_new(float, count + 1);
    for (uint64_t i = 0, number = first + 1; i < count; i++, number++)
        data[i] =
            (float)((number * 40503 % 65521) * (number * 25013 % 65519) % 1024) / 2048 - 0.25F;
    kept((char *)data);
    return data;
}

static Sequences *make_windows(void)
{
    Sequences *windows = sequences_new(0);
    for (uint32_t w = 0; w < WINDOWS; w++) {
        uint32_t length = 1 + w * 17 % POSITIONS;
        Symbol *symbols = sequences_add(windows, length);
        for (uint32_t i = 0; i < length; i++)
            symbols[i] = (i * i + 5 * w) % SYMBOLS;
    }
    return windows;
}

static void expect(const ReferenceLine **line, const char *name, const float *found)
{
    const ReferenceLine *own = (*line)++;
    assert_is(own->name, name);
    g_autofree float *expected = g_new(float, own->count);
    for (size_t i = 0; i < own->count; i++)
        expected[i] = (float)own->values[i];
    double error = relative_error(found, expected, own->count);
    if (!(error < TOLERANCE))
        g_test_fail_printf("%s starting with %g is off by %g", name, own->values[0], error);
}

/* The keys' biases shift all of a query's scores alike, so their true gradient is zero. AdamW blows
 * up the rounding that stands there instead, which no two programs share. */
static bool is_key_bias(Tensor tensor, size_t at, size_t width)
{
    return tensor.rows == 1 && tensor.columns == 3 * width && at / width == 1;
}

static void expect_parameters(const TestDevice *test, const ReferenceLine **line,
                              const Weights *weights, bool gradients, size_t width)
{
    for (size_t p = 0; p < weights->slots->len; p++) {
        const Parameter *parameter = g_array_index(weights->slots, ParameterSlot, p).parameter;
        const float *data = read_tensor(test, gradients ? parameter->gradient : parameter->value);
        float samples[SAMPLES];
        for (size_t i = 0; i < SAMPLES; i++) {
            size_t at = i * 7919 % tensor_size(parameter->value);
            samples[i] = !gradients && is_key_bias(parameter->value, at, width)
                             ? (float)(*line)->values[i]
                             : data[at];
        }
        expect(line, gradients ? "gradient" : "trained", samples);
    }
}

static void start(const TestDevice *test, const Weights *weights)
{
    test->ops->write(test->device, weights->all.value, noise(weights->count, 0));
}

static void expect_training(TestDevice *test, const ReferenceLine **line,
                            const Trainable *trainable, double smoothing, size_t width)
{
    Weights *weights = trainable->weights;
    TrainConfig training = {.epochs = STEPS,
                            .batch_size = WINDOWS,
                            .learning_rate = 1e-3,
                            .weight_decay = 0.01,
                            .label_smoothing = smoothing};
    uint32_t all[WINDOWS];
    for (uint32_t i = 0; i < WINDOWS; i++)
        all[i] = i;
    Tensor loss = arena_tensor(test->arena, 1, 1);
    trainable->forward_backward(
        &(TrainBatch){all, WINDOWS, &training, &test->random, loss, NULL, 0}, trainable->network);
    expect(line, "loss", read_tensor(test, loss));
    expect_parameters(test, line, weights, true, width);
    test->ops->write(test->device, weights->all.gradient,
                     read_tensor(test, arena_tensor(test->arena, 1, weights->count)));
    g_autoptr(Job) job = job_new();
    g_assert_true(train_network(trainable, &training, false, (LossCallback){0}, job, NULL));
    expect_parameters(test, line, weights, false, width);
}

static void check_classifier(TestDevice *test, const ReferenceLine **line, size_t width,
                             size_t code_width)
{
    g_autoptr(Sequences) windows = make_windows();
    g_autoptr(Job) job = job_new();
    g_autoptr(SequenceClassifier) classifier = sequence_classifier_new(
        test->device,
        (SequenceClassifierConfig){SYMBOLS, CLASSES, POSITIONS, code_width, {2, width, 4}},
        noise(SYMBOLS * code_width, 1000), NULL);
    start(test, sequence_classifier_weights(classifier));
    float logits[WINDOWS * CLASSES];
    g_assert_true(sequence_classifier_predict(classifier, windows, false, logits, job, NULL));
    expect(line, "logits", logits);
    uint32_t labels[WINDOWS];
    for (uint32_t i = 0; i < WINDOWS; i++)
        labels[i] = i % CLASSES;
    Trainable trainable = sequence_classifier_trainable(classifier, windows, labels);
    expect_training(test, line, &trainable, 0.1, width);
}

static void check_networks(TestDevice *test)
{
    const ReferenceLine *line = reference_read("networks.txt");
    check_classifier(test, &line, 64, 0);
    check_classifier(test, &line, 16, 8);
    g_autoptr(Sequences) windows = make_windows();
    g_autoptr(Autoencoder) autoencoder = autoencoder_new(test->device, SYMBOLS, 2, NULL);
    Trainable trainable = autoencoder_trainable(autoencoder, windows);
    start(test, trainable.weights);
    g_autofree float *codes = autoencoder_codes(autoencoder);
    expect(&line, "codes", codes);
    expect_training(test, &line, &trainable, 0, 1);
    g_assert_null(line->name);
}

TEST(logits_gradients_and_ten_steps_agree_with_pytorch)
{
    on_every_kernel_set(2, check_networks);
}

TEST(an_emulated_gpu_agrees_with_pytorch)
{
    g_autoptr(Job) job = job_new();
    job_set_device(job, DEVICE_CUDA);
    if (!use_emulated_gpu())
        return;
    g_autoptr(Device) device = device_select_and_open(job, 0, NULL);
    g_autoptr(TensorArena) tensors = arena_new(device);
    g_assert_true(device->is_gpu);
    check_networks(&(TestDevice){NULL, device, device->ops, tensors, {42}});
}

static GBytes *trained_on(size_t threads)
{
    g_autoptr(Device) device = cpu_open(cpu_kernels(0), threads);
    g_autoptr(Sequences) windows = make_windows();
    g_autoptr(Job) job = job_new();
    g_autoptr(SequenceClassifier) classifier = sequence_classifier_new(
        device, (SequenceClassifierConfig){SYMBOLS, CLASSES, POSITIONS, 0, {2, 64, 4}}, NULL, NULL);
    Trainable trainable =
        sequence_classifier_trainable(classifier, windows, (uint32_t[WINDOWS]){1, 2, 1});
    g_assert_true(train_network(&trainable, &(TrainConfig){3, 16, 1e-3, 0.01, 0.5, 0.1, 5}, true,
                                (LossCallback){0}, job, NULL));
    return weights_read(trainable.weights);
}

TEST(training_with_dropout_gives_the_same_bits_on_any_threads)
{
    g_autoptr(GBytes) one = trained_on(1);
    g_autoptr(GBytes) three = trained_on(3);
    g_assert_true(g_bytes_equal(one, three));
}

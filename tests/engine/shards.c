/* Training in shards, against training on whole batches. */
#include "nn/sequence_classifier.h"
#include "nn/sharded_training.h"
#include "tensor/data_parallel.h"
#include "tests/engine/test_device.h"

enum { WINDOWS = 35, LONGEST = 30, SYMBOLS = 20, MAX_THREADS = 3 };

static void keep_loss(size_t examples G_GNUC_UNUSED, double loss, void *data)
{
    *(double *)data = loss;
}

/* The last batch has fewer windows than there are shards. The caller unrefs the weights. */
static GBytes *train(size_t threads, size_t shards, double dropout, LossCallback callback)
{
    Random random = {1};
    g_autoptr(Sequences) windows = sequences_new(0);
    uint32_t labels[WINDOWS];
    for (size_t i = 0; i < WINDOWS; i++) {
        labels[i] = i % 2;
        sequences_add(windows, 0);
        for (uint32_t left = 1 + random_below(&random, LONGEST); left > 0; left--)
            sequences_extend(windows, random_below(&random, SYMBOLS / (1 + labels[i])));
    }
    g_autoptr(Device) device = cpu_open(cpu_kernels(0), threads);
    g_autoptr(GPtrArray) classifiers =
        g_ptr_array_new_with_free_func((GDestroyNotify)sequence_classifier_free);
    Trainable copies[1 + MAX_THREADS] = {0};
    for (size_t i = 0; i <= threads; i++) {
        SequenceClassifier *classifier = sequence_classifier_new(
            i == 0 ? device : device_worker(device, i - 1),
            (SequenceClassifierConfig){SYMBOLS, 2, LONGEST, 0, {1, 64, 4}}, NULL, NULL);
        g_ptr_array_add(classifiers, classifier);
        copies[i] = sequence_classifier_trainable(classifier, windows, labels);
    }
    TrainConfig config = {.epochs = 1, .batch_size = 16, .learning_rate = 1e-3, .dropout = dropout};
    g_autoptr(Job) job = job_new();
    g_assert_true(shards == 1 ? train_network(copies, &config, true, callback, job, NULL)
                              : train_network_in_shards(copies, copies + 1, shards, &config,
                                                        callback, job, NULL));
    return weights_read(copies->weights);
}

TEST(shards_learn_what_whole_batches_do)
{
    double whole_loss = 0;
    double sharded_loss = 1;
    g_autoptr(GBytes) whole = train(1, 1, 0, (LossCallback){keep_loss, &whole_loss});
    g_autoptr(GBytes) sharded = train(2, 4, 0, (LossCallback){keep_loss, &sharded_loss});
    g_assert_cmpfloat_with_epsilon(sharded_loss, whole_loss, 1e-5);
    g_assert_cmpfloat(relative_error(g_bytes_get_data(sharded, NULL), g_bytes_get_data(whole, NULL),
                                     g_bytes_get_size(whole) / sizeof(float)),
                      <, 1e-3);
}

TEST(the_threads_change_no_weight)
{
    double loss = 0;
    g_autoptr(GBytes) alone = train(1, 4, 0.5, (LossCallback){keep_loss, &loss});
    g_autoptr(GBytes) shared = train(MAX_THREADS, 4, 0.5, (LossCallback){keep_loss, &loss});
    g_assert_true(g_bytes_equal(alone, shared));
}

#include "nn/bert_tuning.h"

#include <math.h>

struct BertTuner {
    const BertWeights *weights;
    const BertAdapter *adapter;
    BertTunerConfig config;
    GPtrArray *runners; /* of BertRunner: one for each slice, and the last for all the rest */
    size_t max_runners;
};

/* Some consecutive texts of a batch. */
typedef struct {
    TokenBatch texts;
    size_t first;  /* the index of the first in the batch */
    Random random; /* for dropout, which must repeat if the slice is run again */
} Slice;

static bool add_runner(BertTuner *tuner, GError **error)
{
    BertRunner *runner =
        bert_runner_new(tuner->weights->arena->device, tuner->weights, tuner->adapter,
                        tuner->config.max_length, tuner->config.cls_pooling, error);
    if (runner)
        g_ptr_array_add(tuner->runners, runner);
    return runner != NULL;
}

BertTuner *bert_tuner_new(const BertWeights *weights, const BertAdapter *adapter,
                          BertTunerConfig config, GError **error)
{
    g_autoptr(BertTuner) tuner = g_new(BertTuner, 1);
    *tuner =
        (BertTuner){weights, adapter, config,
                    .runners = g_ptr_array_new_with_free_func((GDestroyNotify)bert_runner_free)};
    if (!add_runner(tuner, error))
        return NULL;
    tuner->max_runners = config.activation_bytes / bert_runner_bytes(tuner->runners->pdata[0]);
    return g_steal_pointer(&tuner);
}

void bert_tuner_free(BertTuner *tuner)
{
    g_ptr_array_unref(tuner->runners);
    g_free(tuner);
}

static BertRunner *runner_of(const BertTuner *tuner, size_t slice)
{
    return tuner->runners->pdata[MIN(slice, tuner->runners->len - 1)];
}

static void run_forward(BertRunner *runner, Slice slice, const TrainBatch *training, float *rows)
{
    if (!training) {
        bert_forward(runner, slice.texts, NULL, rows);
        return;
    }
    TrainBatch own = *training;
    own.random = &slice.random;
    bert_forward(runner, slice.texts, &own, rows);
}

/* An array of Slice. In training, it also adds as many runners as they need and memory allows. */
static GArray *cut_into_slices(BertTuner *tuner, TokenBatch texts, const TrainBatch *training)
{
    GArray *slices = g_array_new(false, false, sizeof(Slice));
    for (size_t first = 0; first < texts.count;) {
        Slice slice = {bert_runner_slice(runner_of(tuner, 0), texts, first),
                       first,
                       {training ? random_below(training->random, UINT32_MAX) : 0}};
        g_array_append_val(slices, slice);
        first += slice.texts.count;
    }
    while (training && tuner->runners->len < MIN(slices->len, tuner->max_runners))
        if (!add_runner(tuner, NULL))
            tuner->max_runners = tuner->runners->len;
    return slices;
}

double bert_tuner_run(BertTuner *tuner, TokenBatch texts, ContrastiveBatch batch,
                      const TrainBatch *training, const Job *job)
{
    size_t width = tuner->weights->config.width;
    g_autoptr(GArray) slices = cut_into_slices(tuner, texts, training);
    g_autofree float *rows = g_new(float, texts.count *width);
    for (size_t i = 0; i < slices->len; i++) {
        if (job_cancelled(job))
            return NAN;
        Slice slice = g_array_index(slices, Slice, i);
        run_forward(runner_of(tuner, i), slice, training, rows + slice.first * width);
    }
    double loss = contrastive_loss(tuner->config.loss, batch, rows, width);
    if (!training)
        return loss;
    g_autofree float *repeated = g_new(float, texts.count *width);
    for (size_t i = slices->len; i-- > 0;) {
        if (job_cancelled(job))
            return NAN;
        Slice slice = g_array_index(slices, Slice, i);
        if (i + 1 < slices->len && runner_of(tuner, i) == runner_of(tuner, i + 1))
            run_forward(runner_of(tuner, i), slice, training, repeated);
        bert_backward(runner_of(tuner, i), rows + slice.first * width);
    }
    return loss;
}

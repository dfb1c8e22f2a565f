#include "analysis/recognition/transformer_recogniser.h"

#include "lexicon/bpe.h"
#include "nn/autoencoder.h"
#include "nn/sharded_training.h"
#include "tensor/data_parallel.h"
#include "util/serialize.h"

struct TransformerRecogniser {
    const Vocabulary *vocabulary;
    SequenceClassifierConfig shape;
    GBytes *codes; /* the autoencoder's code for each symbol, as floats; empty without one */
    GBytes *weights;
};

static TransformerRecogniser *recogniser_new(const Vocabulary *vocabulary, size_t window,
                                             size_t task_count)
{
    TransformerRecogniser *recogniser = g_new(TransformerRecogniser, 1);
    *recogniser = (TransformerRecogniser){.vocabulary = vocabulary,
                                          .shape = {.vocab_size = vocabulary_size(vocabulary),
                                                    .classes = task_count,
                                                    .max_positions = window}};
    return recogniser;
}

void transformer_recogniser_free(TransformerRecogniser *recogniser)
{
    g_bytes_unref(recogniser->codes);
    g_bytes_unref(recogniser->weights);
    g_free(recogniser);
}

/* Trains the autoencoder, if there is one, and returns its codes. */
static GBytes *learn_codes(Device *device, const TransformerRecogniserConfig *config,
                           const RecogniserTrainingData *data, const Job *job, GError **error)
{
    size_t depth = config->autoencoder_depth;
    if (depth == 0)
        return g_bytes_new(NULL, 0);
    size_t symbols = vocabulary_size(data->vocabulary);
    g_autoptr(Autoencoder) autoencoder = autoencoder_new(device, symbols, depth, error);
    if (!autoencoder)
        return NULL;
    Trainable trainable = autoencoder_trainable(autoencoder, data->windows);
    TrainConfig training = config->training;
    training.epochs = config->autoencoder_epochs;
    training.seed = ~training.seed;
    if (!train_network(&trainable, &training, true, data->on_autoencoder_loss, job, error))
        return NULL;
    return g_bytes_new_take(autoencoder_codes(autoencoder),
                            symbols * autoencoder_code_width(depth) * sizeof(float));
}

static SequenceClassifier *classifier_on(Device *device, const TransformerRecogniser *recogniser,
                                         GError **error)
{
    return sequence_classifier_new(device, recogniser->shape,
                                   g_bytes_get_data(recogniser->codes, NULL), error);
}

static bool train_classifier(const TransformerRecogniser *recogniser,
                             SequenceClassifier *classifier, const Sequences *encoded,
                             const TrainConfig *training, const RecogniserTrainingData *data,
                             const Job *job, GError **error)
{
    Trainable model = sequence_classifier_trainable(classifier, encoded, data->tasks);
    Device *device = model.weights->arena->device;
    size_t batch_tokens = MIN(training->batch_size, encoded->count) * sequences_total(encoded) /
                          MAX(encoded->count, 1);
    size_t shards = shard_count(device, batch_tokens, model.weights->count);
    if (shards == 1)
        return train_network(&model, training, true, data->on_classifier_loss, job, error);
    g_autoptr(GPtrArray) copies =
        g_ptr_array_new_with_free_func((GDestroyNotify)sequence_classifier_free);
    g_autofree Trainable *replicas = g_new(Trainable, device_worker_count(device));
    for (size_t worker = 0; worker < device_worker_count(device); worker++) {
        SequenceClassifier *copy = classifier_on(device_worker(device, worker), recogniser, error);
        if (!copy)
            return false;
        g_ptr_array_add(copies, copy);
        replicas[worker] = sequence_classifier_trainable(copy, encoded, data->tasks);
    }
    return train_network_in_shards(&model, replicas, shards, training, data->on_classifier_loss,
                                   job, error);
}

TransformerRecogniser *transformer_recogniser_fit(Device *device,
                                                  const TransformerRecogniserConfig *config,
                                                  const RecogniserTrainingData *data,
                                                  const Job *job, GError **error)
{
    g_autoptr(TransformerRecogniser) recogniser =
        recogniser_new(data->vocabulary, data->window, data->task_count);
    recogniser->shape.encoder = config->shape;
    recogniser->shape.code_width =
        config->autoencoder_depth ? autoencoder_code_width(config->autoencoder_depth) : 0;
    recogniser->codes = learn_codes(device, config, data, job, error);
    g_autoptr(Sequences) encoded =
        recogniser->codes ? bpe_encode(data->vocabulary, data->windows, job, error) : NULL;
    g_autoptr(SequenceClassifier) classifier =
        encoded ? classifier_on(device, recogniser, error) : NULL;
    if (!classifier ||
        !train_classifier(recogniser, classifier, encoded, &config->training, data, job, error))
        return NULL;
    recogniser->weights = weights_read(sequence_classifier_weights(classifier));
    return device_check(device, error) ? g_steal_pointer(&recogniser) : NULL;
}

double transformer_recogniser_flops(const TransformerRecogniser *recogniser, size_t windows)
{
    return transformer_flops(recogniser->shape.encoder, recogniser->shape.max_positions) *
           (double)windows;
}

bool transformer_recogniser_predict_proba(const TransformerRecogniser *recogniser, Device *device,
                                          const Sequences *windows, float *probabilities,
                                          const Job *job, GError **error)
{
    g_autoptr(Sequences) encoded = bpe_encode(recogniser->vocabulary, windows, job, error);
    g_autoptr(SequenceClassifier) classifier =
        encoded ? classifier_on(device, recogniser, error) : NULL;
    if (!classifier)
        return false;
    if (!weights_write(sequence_classifier_weights(classifier), recogniser->weights))
        return fail(error, "the model is damaged: its weights do not fit its shape");
    return sequence_classifier_predict(classifier, encoded, true, probabilities, job, error);
}

static GVariant *pack_floats(GBytes *floats)
{
    return pack_32_bit(g_bytes_get_data(floats, NULL), g_bytes_get_size(floats) / sizeof(float));
}

GVariant *transformer_recogniser_pack(const TransformerRecogniser *recogniser)
{
    SequenceClassifierConfig shape = recogniser->shape;
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    g_variant_dict_insert(fields, "layers", "u", (uint32_t)shape.encoder.layers);
    g_variant_dict_insert(fields, "width", "u", (uint32_t)shape.encoder.width);
    g_variant_dict_insert(fields, "heads", "u", (uint32_t)shape.encoder.heads);
    g_variant_dict_insert(fields, "code_width", "u", (uint32_t)shape.code_width);
    g_variant_dict_insert_value(fields, "codes", pack_floats(recogniser->codes));
    g_variant_dict_insert_value(fields, "weights", pack_floats(recogniser->weights));
    return g_variant_dict_end(fields);
}

/* 0 if the field is missing. */
static size_t unpack_size(GVariant *fields, const char *key)
{
    uint32_t size = 0;
    g_variant_lookup(fields, key, "u", &size);
    return size;
}

TransformerRecogniser *transformer_recogniser_unpack(GVariant *fields, const Vocabulary *vocabulary,
                                                     size_t window, size_t task_count)
{
    g_autoptr(GArray) codes = unpack_32_bit(fields, "codes");
    g_autoptr(GArray) weights = unpack_32_bit(fields, "weights");
    TransformerConfig body = {unpack_size(fields, "layers"), unpack_size(fields, "width"),
                              unpack_size(fields, "heads")};
    size_t code_width = unpack_size(fields, "code_width");
    /* This bounds what a damaged shape can allocate. Loading the weights checks the exact count. */
    double min_weights =
        ((double)body.layers * (double)body.width + (double)window) * (double)body.width;
    if (!codes || !weights || body.layers == 0 || body.heads == 0 || body.width == 0 ||
        body.width % body.heads != 0 || codes->len != vocabulary_size(vocabulary) * code_width ||
        min_weights > weights->len)
        return NULL;
    TransformerRecogniser *recogniser = recogniser_new(vocabulary, window, task_count);
    recogniser->shape.encoder = body;
    recogniser->shape.code_width = code_width;
    recogniser->codes = g_bytes_new(codes->data, codes->len * sizeof(float));
    recogniser->weights = g_bytes_new(weights->data, weights->len * sizeof(float));
    return recogniser;
}

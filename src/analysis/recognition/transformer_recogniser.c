#include "analysis/recognition/transformer_recogniser.h"

#include "lexicon/bpe.h"
#include "nn/autoencoder.h"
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
        encoded ? sequence_classifier_new(device, recogniser->shape,
                                          g_bytes_get_data(recogniser->codes, NULL), error)
                : NULL;
    if (!classifier)
        return NULL;
    Trainable trainable = sequence_classifier_trainable(classifier, encoded, data->tasks);
    if (!train_network(&trainable, &config->training, true, data->on_classifier_loss, job, error))
        return NULL;
    recogniser->weights = weights_read(trainable.weights);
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
        encoded ? sequence_classifier_new(device, recogniser->shape,
                                          g_bytes_get_data(recogniser->codes, NULL), error)
                : NULL;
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

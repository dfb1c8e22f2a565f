#include "nets/network_recogniser.h"

#include "base/packing.h"
#include "lexicon/bpe.h"
#include "nets/autoencoder.h"

struct NetworkRecogniser {
    const Vocabulary *vocabulary;
    ClassifierShape shape;
    GBytes *codes, *weights;
};

static NetworkRecogniser *recogniser_new(const Vocabulary *vocabulary, size_t window,
                                         size_t task_count)
{
    NetworkRecogniser *recogniser = g_new(NetworkRecogniser, 1);
    *recogniser = (NetworkRecogniser){.vocabulary = vocabulary,
                                      .shape = {.symbols = vocabulary_size(vocabulary),
                                                .classes = task_count,
                                                .positions = window}};
    return recogniser;
}

void network_recogniser_free(NetworkRecogniser *recogniser)
{
    g_bytes_unref(recogniser->codes);
    g_bytes_unref(recogniser->weights);
    g_free(recogniser);
}

static GBytes *learn_codes(Device *device, const NetworkRecipe *recipe,
                           const NetworkLessons *lessons, const Job *job, GError **error)
{
    size_t depth = recipe->autoencoder_depth;
    if (depth == 0)
        return g_bytes_new(NULL, 0);
    size_t symbols = vocabulary_size(lessons->vocabulary);
    g_autoptr(Autoencoder) autoencoder = autoencoder_new(device, symbols, depth, error);
    if (!autoencoder)
        return NULL;
    Learner learner = autoencoder_learner(autoencoder, lessons->windows);
    Training training = recipe->training;
    training.epochs = recipe->autoencoder_epochs;
    training.seed = ~training.seed;
    if (!training_run(&learner, &training, true, lessons->of_autoencoder, job, error))
        return NULL;
    return g_bytes_new_take(autoencoder_codes(autoencoder),
                            symbols * autoencoder_code_width(depth) * sizeof(float));
}

NetworkRecogniser *network_recogniser_fit(Device *device, const NetworkRecipe *recipe,
                                          const NetworkLessons *lessons, const Job *job,
                                          GError **error)
{
    g_autoptr(NetworkRecogniser) recogniser =
        recogniser_new(lessons->vocabulary, lessons->window, lessons->task_count);
    recogniser->shape.body = recipe->shape;
    recogniser->shape.code_width =
        recipe->autoencoder_depth ? autoencoder_code_width(recipe->autoencoder_depth) : 0;
    recogniser->codes = learn_codes(device, recipe, lessons, job, error);
    g_autoptr(Sequences) encoded =
        recogniser->codes ? bpe_encode(lessons->vocabulary, lessons->windows, job, error) : NULL;
    g_autoptr(Classifier) classifier =
        encoded ? classifier_new(device, recogniser->shape,
                                 g_bytes_get_data(recogniser->codes, NULL), error)
                : NULL;
    if (!classifier)
        return NULL;
    Learner learner = classifier_learner(classifier, encoded, lessons->tasks);
    if (!training_run(&learner, &recipe->training, true, lessons->of_classifier, job, error))
        return NULL;
    recogniser->weights = weights_read(learner.weights);
    return device_check(device, error) ? g_steal_pointer(&recogniser) : NULL;
}

double network_recogniser_work(const NetworkRecogniser *recogniser, size_t windows)
{
    return transformer_work(recogniser->shape.body, recogniser->shape.positions) * (double)windows;
}

bool network_recogniser_guess(const NetworkRecogniser *recogniser, Device *device,
                              const Sequences *windows, float *probabilities, const Job *job,
                              GError **error)
{
    g_autoptr(Sequences) encoded = bpe_encode(recogniser->vocabulary, windows, job, error);
    g_autoptr(Classifier) classifier =
        encoded ? classifier_new(device, recogniser->shape,
                                 g_bytes_get_data(recogniser->codes, NULL), error)
                : NULL;
    if (!classifier)
        return false;
    if (!weights_write(classifier_weights(classifier), recogniser->weights))
        return fail(error, "the model is damaged: its weights do not fit its shape");
    return classifier_predict(classifier, encoded, true, probabilities, job, error);
}

static GVariant *pack_floats(GBytes *floats)
{
    return pack_32_bit(g_bytes_get_data(floats, NULL), g_bytes_get_size(floats) / sizeof(float));
}

GVariant *network_recogniser_pack(const NetworkRecogniser *recogniser)
{
    ClassifierShape shape = recogniser->shape;
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    g_variant_dict_insert(fields, "layers", "u", (uint32_t)shape.body.layers);
    g_variant_dict_insert(fields, "width", "u", (uint32_t)shape.body.width);
    g_variant_dict_insert(fields, "heads", "u", (uint32_t)shape.body.heads);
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

NetworkRecogniser *network_recogniser_unpack(GVariant *fields, const Vocabulary *vocabulary,
                                             size_t window, size_t task_count)
{
    g_autoptr(GArray) codes = unpack_32_bit(fields, "codes");
    g_autoptr(GArray) weights = unpack_32_bit(fields, "weights");
    TransformerShape body = {unpack_size(fields, "layers"), unpack_size(fields, "width"),
                             unpack_size(fields, "heads")};
    size_t code_width = unpack_size(fields, "code_width");
    /* This bounds what a damaged shape can allocate; weights_write() checks the exact count. */
    double fewest_weights =
        ((double)body.layers * (double)body.width + (double)window) * (double)body.width;
    if (!codes || !weights || body.layers == 0 || body.heads == 0 || body.width == 0 ||
        body.width % body.heads != 0 || codes->len != vocabulary_size(vocabulary) * code_width ||
        fewest_weights > weights->len)
        return NULL;
    NetworkRecogniser *recogniser = recogniser_new(vocabulary, window, task_count);
    recogniser->shape.body = body;
    recogniser->shape.code_width = code_width;
    recogniser->codes = g_bytes_new(codes->data, codes->len * sizeof(float));
    recogniser->weights = g_bytes_new(weights->data, weights->len * sizeof(float));
    return recogniser;
}

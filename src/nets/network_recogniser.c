#include "nets/network_recogniser.h"

#include "lexicon/bpe.h"
#include "nets/autoencoder.h"

/* Layers, width, heads, the codes' width, the codes and the weights. */
#define PACKED_TYPE "(uuuuayay)"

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
        return fail(error, "the model's weights do not fit its shape");
    return classifier_predict(classifier, encoded, true, probabilities, job, error);
}

GVariant *network_recogniser_pack(const NetworkRecogniser *recogniser)
{
    TransformerShape body = recogniser->shape.body;
    return g_variant_new(
        "(uuuu@ay@ay)", (uint32_t)body.layers, (uint32_t)body.width, (uint32_t)body.heads,
        (uint32_t)recogniser->shape.code_width,
        g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, recogniser->codes, true),
        g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, recogniser->weights, true));
}

NetworkRecogniser *network_recogniser_unpack(GVariant *packed, const Vocabulary *vocabulary,
                                             size_t window, size_t task_count)
{
    if (!g_variant_is_of_type(packed, G_VARIANT_TYPE(PACKED_TYPE)))
        return NULL;
    uint32_t sizes[4] = {0};
    g_autoptr(GVariant) codes = NULL;
    g_autoptr(GVariant) weights = NULL;
    g_variant_get(packed, "(uuuu@ay@ay)", &sizes[0], &sizes[1], &sizes[2], &sizes[3], &codes,
                  &weights);
    g_autoptr(NetworkRecogniser) recogniser = recogniser_new(vocabulary, window, task_count);
    ClassifierShape *shape = &recogniser->shape;
    shape->body = (TransformerShape){sizes[0], sizes[1], sizes[2]};
    shape->code_width = sizes[3];
    recogniser->codes = g_variant_get_data_as_bytes(codes);
    recogniser->weights = g_variant_get_data_as_bytes(weights);
    bool fits = sizes[2] > 0 && sizes[1] % sizes[2] == 0 &&
                g_variant_get_size(codes) == shape->symbols * shape->code_width * sizeof(float) &&
                (double)sizes[0] * sizes[1] * sizes[1] < (double)g_variant_get_size(weights);
    return fits ? g_steal_pointer(&recogniser) : NULL;
}

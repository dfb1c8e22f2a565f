#include "analysis/recognition/config.h"

#include "analysis/vocabulary/lexicon.h"
#include "nn/autoencoder.h"

RecognitionConfig recognition_config_default(void)
{
    return (RecognitionConfig){
        .model = RECOGNISER_LINEAR,
        .merges = 300,
        .features = (FEATURE_BIT(FEATURE_GROUP_COUNT) - 1) & ~FEATURE_BIT(FEATURES_PARTS),
        .network = {.shape = {.layers = 2, .width = 64, .heads = 4},
                    .training = {.epochs = 30,
                                 .batch_size = 64,
                                 .learning_rate = 1e-3,
                                 .weight_decay = 0.01,
                                 .dropout = 0.5,
                                 .label_smoothing = 0.1},
                    .autoencoder_epochs = 10},
        .folds = 5,
        .train_fraction = 1,
        .seed = 1,
    };
}

const char *recognition_config_model_name(const RecognitionConfig *config)
{
    return config->model == RECOGNISER_LINEAR ? "linear" : "transformer";
}

SmallString recognition_config_encoding(const RecognitionConfig *config)
{
    if (config->network.autoencoder_depth)
        return small_printf("ae-%zu", config->network.autoencoder_depth);
    return config->merges ? small_printf("bpe-%zu", config->merges) : small_printf("none");
}

bool recognition_config_set_encoding(RecognitionConfig *config, const char *name)
{
    guint64 merges = 0;
    guint64 depth = 0;
    bool known = g_ascii_strcasecmp(name, "none") == 0 ||
                 (g_ascii_strncasecmp(name, "bpe-", 4) == 0 &&
                  g_ascii_string_to_unsigned(name + 4, 10, 1, MAX_MERGES, &merges, NULL)) ||
                 (g_ascii_strncasecmp(name, "ae-", 3) == 0 &&
                  g_ascii_string_to_unsigned(name + 3, 10, 1, MAX_AUTOENCODER_DEPTH, &depth, NULL));
    config->merges = merges;
    config->network.autoencoder_depth = depth;
    return known;
}

FeatureGroups recognition_config_features(const RecognitionConfig *config)
{
    if (config->model != RECOGNISER_LINEAR)
        return 0;
    return modality_includes(config->modality, CHANNEL_MOUSE)
               ? config->features
               : config->features & ~MOUSE_FEATURE_GROUPS;
}

static void append_recipe(GString *options, const TransformerRecogniserConfig *recipe)
{
    const TrainConfig *training = &recipe->training;
    g_string_append_printf(options,
                           " --layers %zu --width %zu --heads %zu --epochs %zu --batch %zu --rate "
                           "%.15g --decay %.15g --dropout %.15g --label-smoothing %.15g",
                           recipe->shape.layers, recipe->shape.width, recipe->shape.heads,
                           training->epochs, training->batch_size, training->learning_rate,
                           training->weight_decay, training->dropout, training->label_smoothing);
    if (recipe->autoencoder_depth)
        g_string_append_printf(options, " --ae-epochs %zu", recipe->autoencoder_epochs);
}

char *recognition_config_options(const RecognitionConfig *config)
{
    GString *options = g_string_new(NULL);
    g_string_printf(options, "--model %s --modality %s --window %zu --encoding %s --folds %zu",
                    recognition_config_model_name(config), modality_name(config->modality),
                    config->window, recognition_config_encoding(config).text, config->folds);
    const char *separator = " --features ";
    for (FeatureGroup family = 0; family < FEATURE_GROUP_COUNT; family++) {
        if (recognition_config_features(config) & FEATURE_BIT(family)) {
            g_string_append_printf(options, "%s%s", separator, feature_group_name(family));
            separator = ",";
        }
    }
    if (config->model == RECOGNISER_TRANSFORMER)
        append_recipe(options, &config->network);
    if (config->train_fraction < 1)
        g_string_append_printf(options, " --share %.15g", config->train_fraction);
    g_string_append_printf(options, "%s%s", config->validating ? " --validate" : "",
                           config->shuffled ? " --shuffle" : "");
    if (config->model == RECOGNISER_TRANSFORMER || config->train_fraction < 1 || config->shuffled)
        g_string_append_printf(options, " --seed %" G_GUINT64_FORMAT, config->seed);
    return g_string_free(options, false);
}

#include "commands/recognition_options.h"

#include "commands/recognition_tables.h"

#define FEATURE_GROUP_NAMES "activities, parts, strokes, pauses, buttons, motion, places, gestures"

const Option recognition_modality_option = {
    .name = "modality",
    OPTION_CHOICE,
    MODALITY_NAMES,
    "which events to read (default: the modality with the most)"};
const Option window_option = {.name = "window",
                              OPTION_COUNT,
                              "N",
                              "atoms in a window (default: keyboard 100, mouse 200, both 150, "
                              "actions 10, gestures 20, or fewer if most sessions are shorter)",
                              .min = 1,
                              .max = 1e6};
const Option encoding_option = {.name = "encoding",
                                OPTION_TEXT,
                                "none|bpe-K|ae-N",
                                "how a window is encoded: as bare atoms, as the activities of K "
                                "merges, or by an autoencoder of 1 to 3 layers",
                                .default_value = "bpe-300"};
const Option model_option = {
    .name = "model",
    OPTION_CHOICE,
    "linear transformer",
    "the classifier: logistic regression, or a Transformer, which any of its options implies"};
const Option features_option = {.name = "features",
                                OPTION_TEXT,
                                "LIST",
                                "the linear model's feature groups, among " FEATURE_GROUP_NAMES,
                                .default_value =
                                    "activities,strokes,pauses,buttons,motion,places,gestures"};
const Option folds_option = {.name = "folds",
                             OPTION_COUNT,
                             "N",
                             "cross-validation folds, by participant",
                             .min = 2,
                             .max = 1000,
                             .default_value = "5"};
const Option layers_option = {.name = "layers",
                              OPTION_COUNT,
                              "N",
                              "the Transformer's encoder layers",
                              .min = 1,
                              .max = 48,
                              .default_value = "2"};
const Option width_option = {.name = "width",
                             OPTION_COUNT,
                             "N",
                             "the Transformer's hidden size",
                             .min = 1,
                             .max = 1024,
                             .default_value = "64"};
const Option heads_option = {.name = "heads",
                             OPTION_COUNT,
                             "N",
                             "the Transformer's attention heads",
                             .min = 1,
                             .max = 1024,
                             .default_value = "4"};
const Option epochs_option = {.name = "epochs",
                              OPTION_COUNT,
                              "N",
                              "the Transformer's training epochs",
                              .min = 1,
                              .max = 1e5,
                              .default_value = "30"};
const Option batch_option = {.name = "batch",
                             OPTION_COUNT,
                             "N",
                             "the Transformer's batch size, in windows",
                             .min = 1,
                             .max = 1e6,
                             .default_value = "64"};
const Option rate_option = {.name = "rate",
                            OPTION_REAL,
                            "R",
                            "the Transformer's learning rate, for AdamW",
                            .min = 1e-9,
                            .max = 1,
                            .default_value = "0.001"};
const Option decay_option = {.name = "decay",
                             OPTION_REAL,
                             "D",
                             "the Transformer's weight decay, for AdamW",
                             .max = 1,
                             .default_value = "0.01"};
const Option dropout_option = {.name = "dropout",
                               OPTION_REAL,
                               "P",
                               "the Transformer's dropout probability",
                               .max = 0.95,
                               .default_value = "0.5"};
const Option label_smoothing_option = {.name = "label-smoothing",
                                       OPTION_REAL,
                                       "E",
                                       "label smoothing in the Transformer's loss",
                                       .max = 0.95,
                                       .default_value = "0.1"};
const Option ae_epochs_option = {.name = "ae-epochs",
                                 OPTION_COUNT,
                                 "N",
                                 "the autoencoder's training epochs",
                                 .min = 1,
                                 .max = 1e5,
                                 .default_value = "10"};

/* The first option given that only a Transformer has, or NULL. */
static const char *first_network_option(const Invocation *invocation,
                                        const RecognitionConfig *config)
{
    for (size_t i = 0; i < invocation->options->len; i++) {
        const char *name = g_array_index(invocation->options, OptionValue, i).option->name;
        if (word_in_list(name, NETWORK_OPTION_NAMES))
            return name;
    }
    return config->network.autoencoder_depth ? "encoding ae-N" : NULL;
}

static bool read_linear(const CommandContext *context, RecognitionConfig *config, GError **error)
{
    config->model = RECOGNISER_LINEAR;
    g_auto(GStrv) names = g_strsplit_set(option_text(context, "features"), ",+", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *lower = g_ascii_strdown(g_strstrip(*name), -1);
        FeatureGroup group = feature_group_named(lower);
        if (group == FEATURE_GROUP_COUNT)
            return fail_as(error, ERROR_USAGE, "--features has no \"%s\"\n  " FEATURE_GROUP_NAMES,
                           text_excerpt(*name).text);
        config->features |= FEATURE_BIT(group);
    }
    return recognition_config_features(config) != 0 ||
           fail_as(error, ERROR_USAGE, "--modality %s has none of those features",
                   modality_name(config->modality));
}

static bool read_transformer(const CommandContext *context, RecognitionConfig *config,
                             GError **error)
{
    if (option_given(context, "features"))
        return fail_as(error, ERROR_USAGE, "--features goes with --model linear");
    config->model = RECOGNISER_TRANSFORMER;
    TransformerRecogniserConfig *network = &config->network;
    network->shape.layers = option_count(context, "layers");
    network->shape.width = option_count(context, "width");
    network->shape.heads = option_count(context, "heads");
    network->training.epochs = option_count(context, "epochs");
    network->training.batch_size = option_count(context, "batch");
    network->training.learning_rate = option_real(context, "rate");
    network->training.weight_decay = option_real(context, "decay");
    network->training.dropout = option_real(context, "dropout");
    network->training.label_smoothing = option_real(context, "label-smoothing");
    network->autoencoder_epochs = option_count(context, "ae-epochs");
    if (network->shape.width % network->shape.heads != 0)
        return fail_as(error, ERROR_USAGE, "a --width of %zu cannot be shared among %zu --heads",
                       network->shape.width, network->shape.heads);
    return true;
}

bool recognition_config_read(const CommandContext *context, RecognitionConfig *config,
                             GError **error)
{
    *config = (RecognitionConfig){
        .folds = option_count(context, "folds"), .train_fraction = 1, .seed = option_seed(context)};
    if (!recognition_config_set_encoding(config, option_text(context, "encoding")))
        return fail_as(
            error, ERROR_USAGE,
            "an encoding cannot be \"%s\"; it is none, bpe-K (such as bpe-300) or ae-1 to ae-3",
            text_excerpt(option_text(context, "encoding")).text);

    const Selection *selection = context->study.selection;
    const char *modality = option_given(context, "modality")
                               ? option_text(context, "modality")
                               : recognition_default_modality(selection);
    if (!study_choose_modality(&context->study, modality, &config->modality, error))
        return false;
    config->window =
        option_count_or(context, "window", recognition_default_window(selection, config->modality));

    const char *model = option_text(context, "model");
    const char *network_option = first_network_option(context->invocation, config);
    if (g_strcmp0(model, "linear") == 0 && network_option)
        return fail_as(error, ERROR_USAGE, "--%s goes with --model transformer", network_option);
    if (g_strcmp0(model, "transformer") == 0 || network_option)
        return read_transformer(context, config, error);
    return read_linear(context, config, error);
}

bool run_recognitions(CommandContext *context, RecognitionRequest request, GError **error)
{
    Shard shard;
    if (!shard_from_options(context, &shard, error))
        return false;
    request.observer = show_losses;
    g_autoptr(Crossval) crossval = recognition_crossval_new(&context->study, request, shard, error);
    return crossval && crossval_execute(context, crossval, error);
}

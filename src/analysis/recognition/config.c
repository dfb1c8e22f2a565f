#include "analysis/recognition/config.h"

#include "analysis/vocabulary/lexicon.h"
#include "nn/autoencoder.h"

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

static void append_network(GString *options, const TransformerRecogniserConfig *network)
{
    const TrainConfig *training = &network->training;
    g_string_append_printf(options,
                           " --layers %zu --width %zu --heads %zu --epochs %zu --batch %zu --rate "
                           "%.15g --decay %.15g --dropout %.15g --label-smoothing %.15g",
                           network->shape.layers, network->shape.width, network->shape.heads,
                           training->epochs, training->batch_size, training->learning_rate,
                           training->weight_decay, training->dropout, training->label_smoothing);
    if (network->autoencoder_depth)
        g_string_append_printf(options, " --ae-epochs %zu", network->autoencoder_epochs);
}

char *recognition_config_options(const RecognitionConfig *config)
{
    GString *options = g_string_new(NULL);
    g_string_printf(options, "--model %s --modality %s --window %zu --encoding %s --folds %zu",
                    recognition_config_model_name(config), modality_name(config->modality),
                    config->window, recognition_config_encoding(config).text, config->folds);
    const char *separator = " --features ";
    for (FeatureGroup group = 0; group < FEATURE_GROUP_COUNT; group++) {
        if (recognition_config_features(config) & FEATURE_BIT(group)) {
            g_string_append_printf(options, "%s%s", separator, feature_group_name(group));
            separator = ",";
        }
    }
    if (config->model == RECOGNISER_TRANSFORMER)
        append_network(options, &config->network);
    if (config->train_fraction < 1)
        g_string_append_printf(options, " --share %.15g", config->train_fraction);
    g_string_append_printf(options, "%s%s", config->validating ? " --validate" : "",
                           config->shuffled ? " --shuffle" : "");
    if (config->model == RECOGNISER_TRANSFORMER || config->train_fraction < 1 || config->shuffled)
        g_string_append_printf(options, " --seed %" G_GUINT64_FORMAT, config->seed);
    return g_string_free(options, false);
}

const size_t *standard_windows(Modality modality)
{
    static const size_t sizes[MODALITIES][WINDOW_SIZES] = {[MODALITY_KEYBOARD] = {10, 50, 100},
                                                           [MODALITY_MOUSE] = {20, 100, 200},
                                                           [MODALITY_BOTH] = {15, 75, 150},
                                                           [MODALITY_ACTIONS] = {3, 5, 10},
                                                           [MODALITY_GESTURES] = {5, 10, 20}};
    return sizes[modality];
}

/* The session's events of the modality; 0 if the session has no task. */
static uint64_t labelled_events(const Session *session, Modality modality)
{
    uint64_t events = 0;
    for (Channel channel = 0; session->task && channel < CHANNELS; channel++)
        if (modality_includes(modality, channel))
            events += session->counts[channel];
    return events;
}

size_t recognition_default_window(const Selection *selection, Modality modality)
{
    const size_t *sizes = standard_windows(modality);
    for (size_t size = WINDOW_SIZES - 1; size > 0; size--) {
        size_t labelled = 0;
        size_t long_enough = 0;
        for (size_t i = 0; i < selection->count; i++) {
            uint64_t events = labelled_events(&selection->sessions[i], modality);
            labelled += events > 0;
            long_enough += events >= sizes[size];
        }
        if (2 * long_enough >= labelled)
            return sizes[size];
    }
    return sizes[0];
}

const char *recognition_default_modality(const Selection *selection)
{
    const char *best = NULL;
    uint64_t best_events = 0;
    for (Modality modality = 0; modality < MODALITY_GESTURES; modality++) {
        uint64_t events = 0;
        for (size_t i = 0; i < selection->count; i++) {
            const Session *session = &selection->sessions[i];
            /* "both" counts only sessions that have both, or it would always win. */
            bool has_both = session->counts[CHANNEL_KEYS] > 0 && session->counts[CHANNEL_MOUSE] > 0;
            if (modality != MODALITY_BOTH || has_both)
                events += labelled_events(session, modality);
        }
        if (events > best_events) {
            best = modality_name(modality);
            best_events = events;
        }
    }
    return best;
}

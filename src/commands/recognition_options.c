#include "commands/recognition_options.h"

enum { DEFAULT_PAST = 9 };

#define WORTH_SAYING_S 5.0

const Option recognition_modality_option = {
    .name = "modality",
    OPTION_CHOICE,
    MODALITY_NAMES,
    "which events to read (default: the one with the most)"};
const Option window_option = {.name = "window",
                              OPTION_COUNT,
                              "N",
                              "atoms in a window (default: keyboard 100, mouse 200, both 150, "
                              "actions 10, or fewer if most sessions are shorter)",
                              .min = 1,
                              .max = 1e6};
const Option encoding_option = {.name = "encoding",
                                OPTION_TEXT,
                                "none|bpe-K|ae-N",
                                "bare atoms, the activities of K merges (default bpe-300), or the "
                                "codes of an autoencoder of 1 to 3 layers"};
const Option model_option = {.name = "model",
                             OPTION_CHOICE,
                             "linear transformer",
                             "the classifier; an option of the Transformer's chooses that"};
const Option features_option = {.name = "features",
                                OPTION_TEXT,
                                "LIST",
                                "of the linear model: activities, parts, strokes, pauses, buttons, "
                                "motion, places (default: all but parts)"};
const Option folds_option = {
    .name = "folds", OPTION_COUNT, "N", "folds of participants (default 5)", .min = 2, .max = 1000};
const Option past_option = {.name = "past",
                            OPTION_COUNT,
                            "N",
                            "earlier windows that the smoothed figure takes in (default 9)",
                            .max = 1e9};
const Option share_option = {.name = "share",
                             OPTION_REAL,
                             "S",
                             "train on this share of the training windows",
                             .min = 1e-6,
                             .max = 1};
const Option validate_option = {
    .name = "validate",
    OPTION_FLAG,
    NULL,
    "score on training participants that are held out, to choose settings without the test"};
const Option shuffle_option = {
    .name = "shuffle",
    OPTION_FLAG,
    NULL,
    "swap the labels among sessions at random, to see what chance gives"};
const Option layers_option = {
    .name = "layers", OPTION_COUNT, "N", "of the Transformer (default 2)", .min = 1, .max = 48};
const Option width_option = {
    .name = "width", OPTION_COUNT, "N", "its width (default 64)", .min = 1, .max = 1024};
const Option heads_option = {.name = "heads",
                             OPTION_COUNT,
                             "N",
                             "its heads of attention (default 4)",
                             .min = 1,
                             .max = 1024};
const Option epochs_option = {.name = "epochs",
                              OPTION_COUNT,
                              "N",
                              "its passes over the training windows (default 30)",
                              .min = 1,
                              .max = 1e5};
const Option batch_option = {
    .name = "batch", OPTION_COUNT, "N", "windows in a step (default 64)", .min = 1, .max = 1e6};
const Option rate_option = {.name = "rate",
                            OPTION_REAL,
                            "R",
                            "AdamW's learning rate (default 0.001)",
                            .min = 1e-9,
                            .max = 1};
const Option decay_option = {
    .name = "decay", OPTION_REAL, "D", "its weight decay (default 0.01)", .max = 1};
const Option dropout_option = {
    .name = "dropout", OPTION_REAL, "P", "the share that is dropped (default 0.5)", .max = 0.95};
const Option label_smoothing_option = {
    .name = "label-smoothing", OPTION_REAL, "E", "of the loss (default 0.1)", .max = 0.95};
const Option ae_epochs_option = {.name = "ae-epochs",
                                 OPTION_COUNT,
                                 "N",
                                 "the autoencoder's passes (default 10)",
                                 .min = 1,
                                 .max = 1e5};
const Option estimate_option = {
    .name = "estimate", OPTION_FLAG, NULL, "only say how long it would take", .plain_view = true};

const size_t *standard_windows(Modality modality)
{
    static const size_t sizes[MODALITIES][WINDOW_SIZES] = {
        {10, 50, 100}, {20, 100, 200}, {15, 75, 150}, {3, 5, 10}};
    return sizes[modality];
}

size_t call_past(const CommandContext *context)
{
    return option_count_or(context, "past", DEFAULT_PAST);
}

static uint64_t events_of(const Session *session, Modality modality)
{
    uint64_t events = 0;
    for (Channel channel = 0; channel < CHANNELS; channel++)
        events += modality_includes(modality, channel) ? session->counts[channel] : 0;
    return events;
}

/* The modality with the most events in labelled sessions; "both" only if it adds some. */
static const char *richest_modality(const Selection *selection)
{
    const char *richest = NULL;
    uint64_t most = 0;
    for (Modality modality = 0; modality < MODALITIES; modality++) {
        uint64_t events = 0;
        for (size_t i = 0; i < selection->count; i++) {
            const Session *session = &selection->sessions[i];
            bool joint = session->counts[CHANNEL_KEYS] > 0 && session->counts[CHANNEL_MOUSE] > 0;
            events += session->task && (modality != MODALITY_BOTH || joint)
                          ? events_of(session, modality)
                          : 0;
        }
        richest = events > most ? modality_name(modality) : richest;
        most = MAX(most, events);
    }
    return richest;
}

/* The longest usual window that at least half of the labelled sessions fill. */
static size_t default_window(const Selection *selection, Modality modality)
{
    const size_t *sizes = standard_windows(modality);
    for (size_t size = WINDOW_SIZES; size-- > 1;) {
        size_t labelled = 0;
        size_t filling = 0;
        for (size_t i = 0; i < selection->count; i++) {
            uint64_t events =
                selection->sessions[i].task ? events_of(&selection->sessions[i], modality) : 0;
            labelled += events > 0;
            filling += events >= sizes[size];
        }
        if (2 * filling >= labelled)
            return sizes[size];
    }
    return sizes[0];
}

static void read_count(const Invocation *invocation, const char *option, size_t *count)
{
    const char *text = invocation_value(invocation, option);
    *count = text ? g_ascii_strtoull(text, NULL, 10) : *count;
}

static void read_real(const Invocation *invocation, const char *option, double *real)
{
    const char *text = invocation_value(invocation, option);
    *real = text ? g_ascii_strtod(text, NULL) : *real;
}

static bool read_features(const char *list, RecognitionConfig *config, GError **error)
{
    g_auto(GStrv) names = g_strsplit_set(list, ",+", -1);
    config->features = 0;
    for (char **name = names; *name; name++) {
        FeatureGroup family = 0;
        while (family < FEATURE_GROUP_COUNT &&
               g_ascii_strcasecmp(g_strstrip(*name), feature_group_name(family)) != 0)
            family++;
        if (family == FEATURE_GROUP_COUNT)
            return fail_as(error, ERROR_USAGE, "--features has no \"%s\"\n  %s",
                           text_excerpt(*name).text, strstr(features_option.help, "activities"));
        config->features |= FEATURE_BIT(family);
    }
    return recognition_config_features(config) != 0 ||
           fail_as(error, ERROR_USAGE, "--modality %s has none of those features",
                   modality_name(config->modality));
}

/* The first option given that only a Transformer has, or NULL. */
static const char *network_option(const Invocation *invocation, const RecognitionConfig *config)
{
    for (size_t i = 0; i < invocation->options->len; i++) {
        const char *name = g_array_index(invocation->options, OptionValue, i).option->name;
        if (word_in_list(name, NETWORK_OPTION_NAMES))
            return name;
    }
    return config->network.autoencoder_depth ? "encoding ae-N" : NULL;
}

static bool read_model(const Invocation *invocation, RecognitionConfig *config, GError **error)
{
    const char *model = invocation_value(invocation, "model");
    const char *features = invocation_value(invocation, "features");
    const char *own = network_option(invocation, config);
    config->model = (model ? g_str_equal(model, "transformer") : own != NULL)
                        ? RECOGNISER_TRANSFORMER
                        : RECOGNISER_LINEAR;
    if (config->model == RECOGNISER_LINEAR)
        return own ? fail_as(error, ERROR_USAGE, "--%s goes with --model transformer", own)
                   : !features || read_features(features, config, error);
    if (features)
        return fail_as(error, ERROR_USAGE, "--features goes with --model linear");
    TransformerRecogniserConfig *recipe = &config->network;
    read_count(invocation, "layers", &recipe->shape.layers);
    read_count(invocation, "width", &recipe->shape.width);
    read_count(invocation, "heads", &recipe->shape.heads);
    read_count(invocation, "epochs", &recipe->training.epochs);
    read_count(invocation, "batch", &recipe->training.batch_size);
    read_count(invocation, "ae-epochs", &recipe->autoencoder_epochs);
    read_real(invocation, "rate", &recipe->training.learning_rate);
    read_real(invocation, "decay", &recipe->training.weight_decay);
    read_real(invocation, "dropout", &recipe->training.dropout);
    read_real(invocation, "label-smoothing", &recipe->training.label_smoothing);
    if (recipe->shape.width % recipe->shape.heads != 0)
        return fail_as(error, ERROR_USAGE, "a --width of %zu cannot be shared among %zu --heads",
                       recipe->shape.width, recipe->shape.heads);
    return true;
}

bool recognition_config_read(const Study *study, const Invocation *invocation,
                             RecognitionConfig *config, GError **error)
{
    *config = recognition_config_default();
    const char *encoding = invocation_value(invocation, "encoding");
    if (encoding && !recognition_config_set_encoding(config, encoding))
        return fail_as(
            error, ERROR_USAGE,
            "an encoding cannot be \"%s\"; it is none, bpe-K (such as bpe-300) or ae-1 to ae-3",
            text_excerpt(encoding).text);
    const char *modality = invocation_value(invocation, "modality");
    if (!study_choose_modality(study, modality ? modality : richest_modality(study->selection),
                               &config->modality, error))
        return false;
    config->window = default_window(study->selection, config->modality);
    config->validating = invocation_value(invocation, "validate") != NULL;
    config->shuffled = invocation_value(invocation, "shuffle") != NULL;
    const char *seed = invocation_value(invocation, "seed");
    config->seed = seed ? g_ascii_strtoull(seed, NULL, 10) : config->seed;
    read_count(invocation, "window", &config->window);
    read_count(invocation, "folds", &config->folds);
    read_real(invocation, "share", &config->train_fraction);
    return read_model(invocation, config, error);
}

void losses_table(Result *result, const RecognitionConfig *config, const GPtrArray *curves)
{
    Table *table = result_add_table(
        result,
        small_printf("training loss · %s, window %zu", recognition_config_encoding(config).text,
                     config->window)
            .text,
        COLUMNS(COLUMN("fold"), COLUMN("epoch", FORMAT_RATE), COLUMN("loss", FORMAT_SCORE)));
    table->chart = (Chart){.kind = CHART_LINES, .group = "fold", .label = "epoch", .value = "loss"};
    for (size_t fold = 0; fold < curves->len; fold++) {
        const GArray *curve = curves->pdata[fold];
        SmallString name = small_printf("fold %zu", fold + 1);
        for (size_t i = 0; i < curve->len; i++)
            table_add(table, VALUES(value_text(name.text),
                                    value_real(g_array_index(curve, EpochLoss, i).epoch),
                                    value_real(g_array_index(curve, EpochLoss, i).loss)));
    }
}

static void publish_losses(const RecognitionConfig *config, const GPtrArray *curves, void *job)
{
    Result *interim = result_new();
    losses_table(interim, config, curves);
    job_set_partial_result(job, interim);
}

static SmallString in_words(double seconds)
{
    if (seconds < 90)
        return text_quantity((uint64_t)ceil(seconds), "second");
    return seconds < 5400 ? text_quantity((uint64_t)llround(seconds / 60), "minute")
                          : small_printf("%.1f hours", seconds / 3600);
}

bool run_recognitions(CommandContext *context, const Study *study, const RecognitionConfig *configs,
                      size_t count, bool keeping, bool *ran, GError **error)
{
    bool estimates = invocation_value(context->invocation, "estimate") != NULL;
    bool shares = invocation_value(context->invocation, "shard") != NULL;
    *ran = !estimates && !shares;
    Shard shard;
    g_autoptr(Experiment) experiment =
        call_shard(context, &shard, error)
            ? experiment_new(study, configs, count, keeping, shard, error)
            : NULL;
    if (!experiment)
        return false;
    Outlook outlook = experiment_outlook(experiment);
    if (estimates) {
        Table *table = result_add_table(
            context->result, "estimate",
            COLUMNS(COLUMN("fits", FORMAT_COUNT), COLUMN("stored", FORMAT_COUNT),
                    COLUMN("seconds", .use = USE_DATA),
                    COLUMN("time", .use = USE_DISPLAY, .heading = "the rest take about")));
        table_add(table, VALUES(value_count(outlook.fits), value_count(outlook.stored),
                                value_real(round(outlook.seconds * 10) / 10),
                                value_text(in_words(outlook.seconds).text)));
        return true;
    }
    if (outlook.stored < outlook.fits && (count > 1 || (configs->model == RECOGNISER_TRANSFORMER &&
                                                        outlook.seconds > WORTH_SAYING_S))) {
        Result *interim = result_new();
        SmallString stored = outlook.stored ? small_printf(" (%zu more are stored)", outlook.stored)
                                            : (SmallString){""};
        result_note(interim,
                    "%s to run%s: about %s. Each is stored as it ends, so Ctrl-C loses little",
                    text_quantity(outlook.fits - outlook.stored, "fit").text, stored.text,
                    in_words(outlook.seconds).text);
        job_set_partial_result(study->job, interim);
    }
    return experiment_run(experiment, (LossWatcher){publish_losses, study->job}, error) &&
           (!shares || shard_finish(context, experiment, shard, error));
}

#include "commands/plans.h"

enum { DEFAULT_PAST = 9 };

#define WORTH_SAYING_S 5.0

const Option plan_modality_option = {.name = "modality",
                                     OPTION_CHOICE,
                                     MODALITY_NAMES,
                                     "which events to read (default: the one with the most)"};
const Option window_option = {.name = "window",
                              OPTION_COUNT,
                              "N",
                              "atoms in a window (default: keyboard 100, mouse 200, both 150, "
                              "actions 10, or fewer if most sessions are shorter)",
                              .least = 1,
                              .most = 1e6};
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
const Option folds_option = {.name = "folds",
                             OPTION_COUNT,
                             "N",
                             "folds of participants (default 5)",
                             .least = 2,
                             .most = 1000};
const Option past_option = {.name = "past",
                            OPTION_COUNT,
                            "N",
                            "earlier windows that the smoothed figure takes in (default 9)",
                            .most = 1e9};
const Option share_option = {.name = "share",
                             OPTION_REAL,
                             "S",
                             "train on this share of the training windows",
                             .least = 1e-6,
                             .most = 1};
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
    .name = "layers", OPTION_COUNT, "N", "of the Transformer (default 2)", .least = 1, .most = 48};
const Option width_option = {
    .name = "width", OPTION_COUNT, "N", "its width (default 64)", .least = 1, .most = 1024};
const Option heads_option = {.name = "heads",
                             OPTION_COUNT,
                             "N",
                             "its heads of attention (default 4)",
                             .least = 1,
                             .most = 1024};
const Option epochs_option = {.name = "epochs",
                              OPTION_COUNT,
                              "N",
                              "its passes over the training windows (default 30)",
                              .least = 1,
                              .most = 1e5};
const Option batch_option = {
    .name = "batch", OPTION_COUNT, "N", "windows in a step (default 64)", .least = 1, .most = 1e6};
const Option rate_option = {.name = "rate",
                            OPTION_REAL,
                            "R",
                            "AdamW's learning rate (default 0.001)",
                            .least = 1e-9,
                            .most = 1};
const Option decay_option = {
    .name = "decay", OPTION_REAL, "D", "its weight decay (default 0.01)", .most = 1};
const Option dropout_option = {
    .name = "dropout", OPTION_REAL, "P", "the share that is dropped (default 0.5)", .most = 0.95};
const Option label_smoothing_option = {
    .name = "label-smoothing", OPTION_REAL, "E", "of the loss (default 0.1)", .most = 0.95};
const Option ae_epochs_option = {.name = "ae-epochs",
                                 OPTION_COUNT,
                                 "N",
                                 "the autoencoder's passes (default 10)",
                                 .least = 1,
                                 .most = 1e5};
const Option estimate_option = {
    .name = "estimate", OPTION_FLAG, NULL, "only say how long it would take"};

const size_t *usual_windows(Modality modality)
{
    static const size_t sizes[MODALITIES][WINDOW_SIZES] = {
        {10, 50, 100}, {20, 100, 200}, {15, 75, 150}, {3, 5, 10}};
    return sizes[modality];
}

size_t call_past(const Call *call)
{
    return call_count(call, "past", DEFAULT_PAST);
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
    const size_t *sizes = usual_windows(modality);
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

static bool read_features(const char *list, Plan *plan, GError **error)
{
    g_auto(GStrv) names = g_strsplit_set(list, ",+", -1);
    plan->features = 0;
    for (char **name = names; *name; name++) {
        Family family = 0;
        while (family < FAMILIES && g_ascii_strcasecmp(g_strstrip(*name), family_name(family)) != 0)
            family++;
        if (family == FAMILIES)
            return fail_as(error, ERROR_USAGE, "--features has no \"%s\"\n  %s",
                           text_excerpt(*name).text, strstr(features_option.help, "activities"));
        plan->features |= FAMILY(family);
    }
    return plan_features(plan) != 0 ||
           fail_as(error, ERROR_USAGE, "--modality %s has none of those features",
                   modality_name(plan->modality));
}

/* The first option given that only a Transformer has, or NULL. */
static const char *network_option(const Invocation *invocation, const Plan *plan)
{
    for (size_t i = 0; i < invocation->settings->len; i++) {
        const char *name = g_array_index(invocation->settings, Setting, i).option->name;
        if (text_among(name, NETWORK_OPTION_NAMES))
            return name;
    }
    return plan->recipe.autoencoder_depth ? "encoding ae-N" : NULL;
}

static bool read_model(const Invocation *invocation, Plan *plan, GError **error)
{
    const char *model = invocation_value(invocation, "model");
    const char *features = invocation_value(invocation, "features");
    const char *own = network_option(invocation, plan);
    plan->model = (model ? g_str_equal(model, "transformer") : own != NULL) ? MODEL_TRANSFORMER
                                                                            : MODEL_LINEAR;
    if (plan->model == MODEL_LINEAR)
        return own ? fail_as(error, ERROR_USAGE, "--%s goes with --model transformer", own)
                   : !features || read_features(features, plan, error);
    if (features)
        return fail_as(error, ERROR_USAGE, "--features goes with --model linear");
    NetworkRecipe *recipe = &plan->recipe;
    read_count(invocation, "layers", &recipe->shape.layers);
    read_count(invocation, "width", &recipe->shape.width);
    read_count(invocation, "heads", &recipe->shape.heads);
    read_count(invocation, "epochs", &recipe->training.epochs);
    read_count(invocation, "batch", &recipe->training.batch);
    read_count(invocation, "ae-epochs", &recipe->autoencoder_epochs);
    read_real(invocation, "rate", &recipe->training.rate);
    read_real(invocation, "decay", &recipe->training.decay);
    read_real(invocation, "dropout", &recipe->training.dropout);
    read_real(invocation, "label-smoothing", &recipe->training.smoothing);
    if (recipe->shape.width % recipe->shape.heads != 0)
        return fail_as(error, ERROR_USAGE, "a --width of %zu cannot be shared among %zu --heads",
                       recipe->shape.width, recipe->shape.heads);
    return true;
}

bool plan_read(const Study *study, const Invocation *invocation, Plan *plan, GError **error)
{
    *plan = plan_default();
    const char *encoding = invocation_value(invocation, "encoding");
    if (encoding && !plan_set_encoding(plan, encoding))
        return fail_as(
            error, ERROR_USAGE,
            "an encoding cannot be \"%s\"; it is none, bpe-K (such as bpe-300) or ae-1 to ae-3",
            text_excerpt(encoding).text);
    const char *modality = invocation_value(invocation, "modality");
    if (!study_choose_modality(study, modality ? modality : richest_modality(study->selection),
                               &plan->modality, error))
        return false;
    plan->window = default_window(study->selection, plan->modality);
    plan->validating = invocation_value(invocation, "validate") != NULL;
    plan->shuffled = invocation_value(invocation, "shuffle") != NULL;
    const char *seed = invocation_value(invocation, "seed");
    plan->seed = seed ? g_ascii_strtoull(seed, NULL, 10) : plan->seed;
    read_count(invocation, "window", &plan->window);
    read_count(invocation, "folds", &plan->folds);
    read_real(invocation, "share", &plan->share);
    return read_model(invocation, plan, error);
}

void losses_table(Result *result, const Plan *plan, const GPtrArray *curves)
{
    Table *table = result_add_table(
        result,
        text_short("training loss · %s, window %zu", plan_encoding(plan).text, plan->window).text,
        COLUMNS(COLUMN("fold"), COLUMN("epoch", FORMAT_RATE), COLUMN("loss", FORMAT_SCORE)));
    table->chart = (Chart){.kind = CHART_LINES, .group = "fold", .label = "epoch", .value = "loss"};
    for (size_t fold = 0; fold < curves->len; fold++) {
        const GArray *curve = curves->pdata[fold];
        Short name = text_short("fold %zu", fold + 1);
        for (size_t i = 0; i < curve->len; i++)
            table_add(table, VALUES(value_text(name.text),
                                    value_real(g_array_index(curve, LossPoint, i).epoch),
                                    value_real(g_array_index(curve, LossPoint, i).loss)));
    }
}

static void publish_losses(const Plan *plan, const GPtrArray *curves, void *job)
{
    Result *interim = result_new();
    losses_table(interim, plan, curves);
    job_publish(job, interim);
}

static Short in_words(double seconds)
{
    if (seconds < 90)
        return text_quantity((uint64_t)ceil(seconds), "second");
    return seconds < 5400 ? text_quantity((uint64_t)llround(seconds / 60), "minute")
                          : text_short("%.1f hours", seconds / 3600);
}

bool plans_run(Call *call, const Study *study, const Plan *plans, size_t count, bool keeping,
               bool *ran, GError **error)
{
    bool estimates = invocation_value(call->invocation, "estimate") != NULL;
    bool shares = invocation_value(call->invocation, "shard") != NULL;
    *ran = !estimates && !shares;
    Shard shard;
    g_autoptr(Experiment) experiment =
        call_shard(call, &shard, error) ? experiment_new(study, plans, count, keeping, shard, error)
                                        : NULL;
    if (!experiment)
        return false;
    Outlook outlook = experiment_outlook(experiment);
    if (estimates) {
        Table *table = result_add_table(
            call->result, "estimate",
            COLUMNS(COLUMN("fits", FORMAT_COUNT), COLUMN("stored", FORMAT_COUNT),
                    COLUMN("seconds", .use = USE_DATA),
                    COLUMN("time", .use = USE_DISPLAY, .heading = "the rest take about")));
        table_add(table, VALUES(value_count(outlook.fits), value_count(outlook.stored),
                                value_real(round(outlook.seconds * 10) / 10),
                                value_text(in_words(outlook.seconds).text)));
        return true;
    }
    if (outlook.stored < outlook.fits &&
        (count > 1 || (plans->model == MODEL_TRANSFORMER && outlook.seconds > WORTH_SAYING_S))) {
        Result *interim = result_new();
        Short stored =
            outlook.stored ? text_short(" (%zu more are stored)", outlook.stored) : (Short){""};
        result_note(interim,
                    "%s to run%s: about %s. Each is stored as it ends, so Ctrl-C loses little",
                    text_quantity(outlook.fits - outlook.stored, "fit").text, stored.text,
                    in_words(outlook.seconds).text);
        job_publish(study->job, interim);
    }
    return experiment_run(experiment, (LossWatcher){publish_losses, study->job}, error) &&
           (!shares || shard_finish(call, experiment, shard, error));
}

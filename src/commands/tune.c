/* tune: trains a LoRA adapter, for a language model or for the sentence encoder. */
#include "analysis/search/encoder_adapters.h"
#include "analysis/summaries/adapter_tuning.h"
#include "commands/forecast.h"
#include "commands/reference_texts.h"

#include <math.h>

/* What differs between the values of --for. */
typedef struct {
    const char *name, *folder;
    const char *own_options; /* those that not every purpose takes */
    EncoderPurpose encoder;  /* ENCODER_FOR_SENTENCES if a language model is tuned */
    size_t rank, epochs, batch_size;
    double learning_rate;
} Purpose;

#define LANGUAGE_MODEL_OPTIONS "wording context model requests tokens timeout "

static const Purpose purposes[] = {
    {"summaries", "summariser", LANGUAGE_MODEL_OPTIONS "lambda subgoals", .rank = 4, .epochs = 2,
     .batch_size = 8, .learning_rate = 0.002},
    {"forecasts", "forecaster", LANGUAGE_MODEL_OPTIONS "summaries candidates known", .rank = 4,
     .epochs = 1, .batch_size = 8, .learning_rate = 0.002},
    {"search", "search-encoder", "queries", ENCODER_FOR_SEARCH, .rank = 16, .epochs = 5,
     .batch_size = 64, .learning_rate = 0.0015},
    {"goals", "goals-encoder", "goals", ENCODER_FOR_GOALS, .rank = 16, .epochs = 8,
     .batch_size = 64, .learning_rate = 0.001},
};

static void add_curve(Result *result, const GArray *curve)
{
    Table *table = result_add_table(
        result, "loss",
        COLUMNS(COLUMN("on"), COLUMN("epoch", FORMAT_RATE), COLUMN("loss", FORMAT_SCORE)));
    table->chart = (Chart){.kind = CHART_LINES, .group = "on", .label = "epoch", .value = "loss"};
    for (size_t i = 0; i < curve->len; i++) {
        const FinetuneLossPoint *point = &g_array_index(curve, FinetuneLossPoint, i);
        if (!isnan(point->training))
            table_add(table, VALUES(value_text("training"), value_real(point->epoch),
                                    value_real(point->training)));
    }
    for (size_t i = 0; i < curve->len; i++) {
        const FinetuneLossPoint *point = &g_array_index(curve, FinetuneLossPoint, i);
        if (!isnan(point->validation))
            table_add(table, VALUES(value_text("held out"), value_real(point->epoch),
                                    value_real(point->validation)));
    }
}

static void publish_curve(Job *job, const GArray *curve)
{
    Result *partial = result_new();
    add_curve(partial, curve);
    job_set_partial_result(job, partial);
}

/* Fails on an option that belongs to another value of --for, or to an unused server. */
static bool check_options(const CommandContext *context, const Purpose *purpose, GError **error)
{
    for (const Purpose *other = purposes; other < purposes + G_N_ELEMENTS(purposes); other++) {
        g_auto(GStrv) names = g_strsplit(other->own_options, " ", -1);
        for (char **name = names; *name; name++)
            if (option_given(context, *name) && !word_in_list(*name, purpose->own_options))
                return fail_as(error, ERROR_USAGE, "--%s goes with --for %s", *name, other->name);
    }
    const char *subgoals = option_text(context, "subgoals");
    if (option_given(context, "model") && !is_url(option_text(context, "summaries")) &&
        !(subgoals && is_url(subgoals)))
        return fail_as(error, ERROR_USAGE,
                       "--model names one of a server's models; the one to tune goes after --base");
    return true;
}

static FinetuneDataConfig read_data_config(const CommandContext *context, bool for_forecasts)
{
    const char *subgoals = option_text(context, "subgoals");
    bool has_subgoals = subgoals && !g_str_equal(subgoals, "none");
    ActionWording wording = WORDING_SHORT;
    wording_from_name(option_text(context, "wording"), &wording);
    return (FinetuneDataConfig){
        .base =
            option_given(context, "base") ? option_text(context, "base") : DEFAULT_LANGUAGE_MODEL,
        .format = {wording, has_subgoals},
        .held_out = option_real(context, "hold-out"),
        .uses_stored_subgoals = has_subgoals && !g_str_equal(subgoals, BY_RULES),
        .lambda = option_real(context, "lambda"),
        .max_tokens = option_count(context, "context"),
        .summariser = for_forecasts ? option_text(context, "summaries") : NULL,
        .candidates = option_count(context, "candidates")};
}

static bool load_summaries(CommandContext *context, FinetuneDataConfig data,
                           FinetuneDataset *dataset, GError **error)
{
    g_autoptr(GPtrArray) sessions = sessions_with_targets(&context->study);
    if (sessions->len == 0) {
        fail_as(error, ERROR_NO_DATA,
                "no session has both labelled UI actions and a stated intention\n  import a column "
                "\"intention\", or use `label SESSION --set intention=TEXT`");
        return false;
    }
    if (data.uses_stored_subgoals && !subgoals_from_options(context, error))
        return false;
    if (!finetune_dataset_of_summaries(&context->study, sessions, data, dataset, error))
        return false;
    if (dataset->too_long > 0)
        result_note(context->result, "left out %s longer than the context",
                    text_quantity(dataset->too_long, "session").text);
    return dataset->examples->len > 0 ||
           fail(error, "every session is longer than the context\n  give a larger --context");
}

static bool load_forecasts(CommandContext *context, FinetuneDataConfig data,
                           FinetuneDataset *dataset, GError **error)
{
    NextElementConfig config = {.known = context->study.selection, .candidates = data.candidates};
    g_autoptr(NextElementDataset) points = next_elements_from_options(context, config, error);
    return points && summarise_histories(context, points, data.summariser, error) &&
           finetune_dataset_of_forecasts(&context->study, points, data, dataset, error);
}

/* A finished tuning. */
typedef struct {
    size_t examples, held_out;
    AdapterTuningResult result;
} Tuned;

static bool tune_language_model(CommandContext *context, AdapterTuningConfig config, Tuned *tuned,
                                GError **error)
{
    bool for_forecasts = g_str_equal(option_text(context, "for"), "forecasts");
    FinetuneDataConfig data = read_data_config(context, for_forecasts);
    g_auto(FinetuneDataset) dataset = {0};
    bool loaded = for_forecasts ? load_forecasts(context, data, &dataset, error)
                                : load_summaries(context, data, &dataset, error);
    if (!loaded)
        return false;
    *tuned = (Tuned){dataset.examples->len, .held_out = dataset.held_out->len};
    return adapter_tune(&context->study, &dataset, data, config, &tuned->result, error);
}

/* The stated intentions, and then any other queries. The caller frees the array of ReferenceText.
 */
static GArray *read_queries(const CommandContext *context, GError **error)
{
    const char *path = option_text(context, "queries");
    g_autoptr(GArray) queries = reference_texts_of_intentions(&context->study);
    if (path && !reference_texts_read(&context->study, path, "query", queries, error))
        return NULL;
    if (queries->len > 0)
        return g_steal_pointer(&queries);
    fail_as(error, ERROR_NO_DATA,
            "none of these sessions has a stated intention or a query\n  import a column "
            "\"intention\", or give --queries FILE");
    return NULL;
}

/* The goals of --goals, or else the tasks. The caller frees the array of ReferenceText. */
static GArray *read_goals(const CommandContext *context, GError **error)
{
    const char *path = option_text(context, "goals");
    const Selection *selection = context->study.selection;
    g_autoptr(GArray) goals = reference_texts_new();
    if (path && !reference_texts_read(&context->study, path, "goal", goals, error))
        return NULL;
    for (size_t i = 0; !path && i < selection->count; i++) {
        const Session *session = &selection->sessions[i];
        if (session->task)
            g_array_append_vals(goals, &(ReferenceText){session, g_strdup(session->task)}, 1);
    }
    if (goals->len > 0)
        return g_steal_pointer(&goals);
    fail_as(error, ERROR_NO_DATA,
            "none of these sessions has a known goal\n  import a column \"task\", or give --goals "
            "FILE");
    return NULL;
}

static bool tune_encoder(CommandContext *context, EncoderPurpose purpose,
                         AdapterTuningConfig config, Tuned *tuned, GError **error)
{
    const Study *study = &context->study;
    g_autoptr(GArray) targets =
        purpose == ENCODER_FOR_GOALS ? read_goals(context, error) : read_queries(context, error);
    g_autoptr(EncoderDataset) dataset =
        targets
            ? encoder_dataset_new(study, purpose, targets, option_real(context, "hold-out"), error)
            : NULL;
    if (!dataset)
        return false;
    if (encoder_dataset_unsampled(dataset) > 0)
        result_note(context->result, "learnt from a sample of %s; %s more were left out",
                    text_quantity(MAX_TUNING_SESSIONS, "session").text,
                    text_count((int64_t)encoder_dataset_unsampled(dataset)).text);
    *tuned = (Tuned){encoder_dataset_training(dataset).count,
                     .held_out = encoder_dataset_held_out(dataset).count};
    const char *base =
        option_given(context, "base") ? option_text(context, "base") : BUILT_IN_ADAPTER;
    if (!encoder_adapter_tune(study, base, purpose, dataset, config, &tuned->result, error))
        return false;
    cache_evict_encoders(study->cache); /* one of them may be this folder's earlier adapter */
    return true;
}

static void add_tables(Result *result, const char *folder, Tuned finished, double seconds)
{
    const AdapterTuningResult *tuned = &finished.result;
    const GArray *curve = tuned->loss_curve;
    Table *table =
        result_add_table(result, "tuned",
                         COLUMNS(COLUMN("adapter"), COLUMN("examples", FORMAT_COUNT),
                                 COLUMN("held_out", FORMAT_COUNT, .heading = "held out"),
                                 COLUMN("held_out_loss", FORMAT_SCORE, .heading = "held-out loss"),
                                 COLUMN("tokens_per_s", FORMAT_RATE, .heading = "tokens/s"),
                                 COLUMN("seconds", FORMAT_RATE)));
    table_add(table,
              VALUES(value_text(folder), value_count(finished.examples),
                     value_count(finished.held_out),
                     value_real(g_array_index(curve, FinetuneLossPoint, curve->len - 1).validation),
                     value_real(tuned->tokens_per_second), value_real(seconds)));
    add_curve(result, curve);
    if (tuned->resumed)
        result_note(result, "resumed from a checkpoint, with %s left",
                    text_quantity(tuned->steps, "step").text);
}

static bool run_tune(CommandContext *context, GError **error)
{
    double started = clock_seconds();
    const Purpose *purpose = purposes;
    while (!g_str_equal(purpose->name, option_text(context, "for")))
        purpose++;
    if (!check_options(context, purpose, error))
        return false;
    const char *folder =
        command_argument(context, 0) ? command_argument(context, 0) : purpose->folder;
    if (adapter_name_is_built_in(folder))
        return fail_as(error, ERROR_USAGE,
                       "that is the name of actlex's own adapter; choose another folder");
    if (adapter_exists(folder) && !option_given(context, "replace"))
        return fail(error, "%s has an adapter already\n  --replace writes over it", folder);

    AdapterTuningConfig config = {
        .folder = folder,
        .rank = option_count_or(context, "rank", purpose->rank),
        .training = {.epochs = option_count_or(context, "epochs", purpose->epochs),
                     .batch_size = option_count_or(context, "batch", purpose->batch_size),
                     .learning_rate = option_given(context, "rate") ? option_real(context, "rate")
                                                                    : purpose->learning_rate,
                     .seed = option_seed(context)},
        .discard_other_checkpoint = option_given(context, "replace"),
        .on_step = publish_curve};
    Tuned tuned = {0};
    if (purpose->encoder == ENCODER_FOR_SENTENCES
            ? !tune_language_model(context, config, &tuned, error)
            : !tune_encoder(context, purpose->encoder, config, &tuned, error))
        return false;
    add_tables(context->result, folder, tuned, clock_seconds() - started);
    g_array_unref(tuned.result.loss_curve);
    return true;
}

const Command tune_command = {
    .name = "tune",
    .arguments = "[FOLDER]",
    .max_arguments = 1,
    .completion = COMPLETE_PATH,
    .group = GROUP_SEARCH,
    .summary = "train a LoRA adapter for `summarise`, `forecast`, `find` or `goals`",
    .details = "For summaries and for search it learns from the sessions that have a stated "
               "intention, and for goals from those that have a task. The adapter is written in "
               "PEFT's format to FOLDER (default summariser, forecaster, search-encoder or "
               "goals-encoder). While a language model is tuned, a checkpoint is saved there each "
               "minute, and the same command resumes from it.",
    .example = "tune summariser --epochs 1",
    .compare = "`summarise` works without tuning, by its built-in adapter. Tune when your logs or "
               "intentions differ from web tasks, and check the gain with `score`; `forecast "
               "--with` always needs an adapter from `tune`.",
    .options = OPTIONS(
        OPTION("for", OPTION_CHOICE, "summaries forecasts search goals", "what the adapter is for",
               .default_value = "summaries"),
        OPTION("base", OPTION_TEXT, "MODEL",
               "the model to adapt (default " DEFAULT_LANGUAGE_MODEL
               "; for search and goals, built-in: the default encoder, whose adapter is tuned "
               "further)",
               .completion = COMPLETE_PATH),
        OPTION(
            "lambda", OPTION_REAL, "X",
            "the loss weight of tokens that occur in the UI elements; 1 weights all tokens alike",
            .min = 0, .max = 100, .default_value = "2"),
        OPTION("rank", OPTION_COUNT, "N",
               "the rank of a new adapter (default 4, or 16 for search and goals)", .min = 1,
               .max = 256),
        OPTION("rate", OPTION_REAL, "X",
               "the peak learning rate (default 0.002; 0.0015 for search, 0.001 for goals)",
               .min = 1e-9, .max = 1),
        OPTION("epochs", OPTION_COUNT, "N",
               "passes over the training examples (default 2; 1 for forecasts, 5 for search, 8 for "
               "goals)",
               .min = 1, .max = 1e6),
        OPTION("batch", OPTION_COUNT, "N",
               "the batch size, in examples (default 8, or 64 for search and goals)", .min = 1,
               .max = 1e6),
        OPTION("hold-out", OPTION_REAL, "SHARE",
               "the share of the sessions held out for the validation loss", .max = 0.5,
               .default_value = "0.1"),
        OPTION("wording", OPTION_CHOICE, WORDING_NAMES,
               "how prompts word the actions; paper is SummAct's wording, and clean leaves out "
               "what only operates an English interface",
               .default_value = "short"),
        &subgoals_option,
        OPTION("summaries", OPTION_TEXT, SUMMARISER_NAMES,
               "for forecasts, what summarises the actions so far",
               .default_value = BUILT_IN_ADAPTER, .completion = COMPLETE_PATH),
        &candidates_option, &known_option, &context_option, SERVER_OPTIONS,
        OPTION("queries", OPTION_TEXT, "FILE",
               "for search, more queries: a table with the columns session and query",
               .completion = COMPLETE_PATH),
        OPTION("goals", OPTION_TEXT, "FILE",
               "for goals, a table with the columns session and goal, in place of the tasks",
               .completion = COMPLETE_PATH),
        OPTION("replace", OPTION_FLAG, NULL,
               "write over the folder's adapter, or another run's checkpoint", .mutates = true)),
    .needs = NEEDS_SESSIONS,
    .mutates = true,
    .has_live_view = true,
    .run = run_tune,
};

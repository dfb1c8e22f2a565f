/* tune: trains a LoRA adapter, for summaries or for forecasts. */
#include "analysis/summaries/adapter_tuning.h"
#include "commands/forecast.h"

#include <math.h>

static void add_curve(Result *result, const GArray *curve)
{
    Table *table = result_add_table(
        result, "loss of an answer's token",
        COLUMNS(COLUMN("on"), COLUMN("epoch", FORMAT_RATE), COLUMN("loss", FORMAT_SCORE)));
    table->chart = (Chart){.kind = CHART_LINES, .group = "on", .label = "epoch", .value = "loss"};
    for (size_t i = 0; i < curve->len; i++) {
        const FinetuneLossPoint *point = &g_array_index(curve, FinetuneLossPoint, i);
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

/* Fails on an option that belongs to the other value of --for, or to an unused server. */
static bool check_options(const CommandContext *context, bool for_forecasts, GError **error)
{
    g_auto(GStrv) others =
        g_strsplit(for_forecasts ? "lambda subgoals" : "summaries candidates known", " ", -1);
    for (char **other = others; *other; other++)
        if (option_given(context, *other))
            return fail_as(error, ERROR_USAGE, "--%s goes with --for %s", *other,
                           for_forecasts ? "summaries" : "forecasts");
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
    bool is_short = g_str_equal(option_text(context, "wording"), "short");
    return (FinetuneDataConfig){
        .base = option_text(context, "base"),
        .format = {is_short ? WORDING_SHORT : WORDING_PAPER, has_subgoals},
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
    if (sessions->len == 0)
        return fail_as(
            error, ERROR_NO_DATA,
            "no session has both labelled UI actions and a stated intention\n  import a column "
            "\"intention\", or use `label SESSION --set intention=TEXT`");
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
    g_autoptr(NextElementDataset) points =
        next_elements_from_options(context, context->study.selection, data.candidates, 0, error);
    return points && summarise_histories(context, points, data.summariser, error) &&
           finetune_dataset_of_forecasts(&context->study, points, data, dataset, error);
}

static void add_tables(Result *result, const char *folder, const FinetuneDataset *dataset,
                       const AdapterTuningResult *tuned, double seconds)
{
    const GArray *curve = tuned->loss_curve;
    Table *table =
        result_add_table(result, "tuned",
                         COLUMNS(COLUMN("adapter"), COLUMN("examples", FORMAT_COUNT),
                                 COLUMN("held_out", FORMAT_COUNT, .heading = "held out"),
                                 COLUMN("held_out_loss", FORMAT_SCORE, .heading = "held-out loss"),
                                 COLUMN("tokens_per_s", FORMAT_RATE, .heading = "tokens/s"),
                                 COLUMN("seconds", FORMAT_RATE)));
    table_add(table,
              VALUES(value_text(folder), value_count(dataset->examples->len),
                     value_count(dataset->held_out->len),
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
    bool for_forecasts = g_str_equal(option_text(context, "for"), "forecasts");
    if (!check_options(context, for_forecasts, error))
        return false;
    const char *folder = command_argument(context, 0);
    if (!folder)
        folder = for_forecasts ? "forecaster" : "summariser";
    if (g_str_equal(folder, BUILT_IN_ADAPTER))
        return fail_as(error, ERROR_USAGE,
                       "that is the name of actlex's own adapter; choose another folder");
    if (adapter_exists(folder) && !option_given(context, "replace"))
        return fail(error, "%s has an adapter already\n  --replace writes over it", folder);

    FinetuneDataConfig data = read_data_config(context, for_forecasts);
    g_auto(FinetuneDataset) dataset = {0};
    bool loaded = for_forecasts ? load_forecasts(context, data, &dataset, error)
                                : load_summaries(context, data, &dataset, error);
    if (!loaded)
        return false;
    AdapterTuningConfig config = {
        .folder = folder,
        .rank = option_count(context, "rank"),
        .training = {.epochs = option_count_or(context, "epochs", for_forecasts ? 1 : 2),
                     .batch_size = option_count(context, "batch"),
                     .learning_rate = option_real(context, "rate"),
                     .seed = option_seed(context)},
        .discard_other_checkpoint = option_given(context, "replace"),
        .on_step = publish_curve};
    AdapterTuningResult tuned;
    if (!adapter_tune(&context->study, &dataset, data, config, &tuned, error))
        return false;
    add_tables(context->result, folder, &dataset, &tuned, clock_seconds() - started);
    g_array_unref(tuned.loss_curve);
    return true;
}

const Command tune_command = {
    .name = "tune",
    .arguments = "[FOLDER]",
    .max_arguments = 1,
    .completion = COMPLETE_PATH,
    .group = GROUP_SEARCH,
    .summary = "train a LoRA adapter for `summarise` or `forecast`",
    .details = "For summaries it learns from the sessions that have a stated intention. The "
               "adapter is written in PEFT's format to FOLDER (default summariser, or forecaster). "
               "A checkpoint is saved there each minute, and the same command resumes from it.",
    .example = "tune summariser --epochs 1",
    .compare = "`summarise` works without tuning, by its built-in adapter. Tune when your logs or "
               "intentions differ from web tasks, and check the gain with `score`; `forecast "
               "--with` always needs an adapter from `tune`.",
    .options = OPTIONS(
        OPTION("for", OPTION_CHOICE, "summaries forecasts", "what the adapter is for",
               .default_value = "summaries"),
        OPTION("base", OPTION_TEXT, "MODEL", "the language model to adapt",
               .default_value = DEFAULT_LANGUAGE_MODEL, .completion = COMPLETE_PATH),
        OPTION(
            "lambda", OPTION_REAL, "X",
            "the loss weight of tokens that occur in the UI elements; 1 weights all tokens alike",
            .min = 0, .max = 100, .default_value = "2"),
        OPTION("rank", OPTION_COUNT, "N", "the LoRA rank", .min = 1, .max = 256,
               .default_value = "4"),
        OPTION("rate", OPTION_REAL, "X", "the peak learning rate", .min = 1e-9, .max = 1,
               .default_value = "0.002"),
        OPTION("epochs", OPTION_COUNT, "N",
               "passes over the training examples (default 2, or 1 for forecasts)", .min = 1,
               .max = 1e6),
        OPTION("batch", OPTION_COUNT, "N", "the batch size, in examples", .min = 1, .max = 1e6,
               .default_value = "8"),
        OPTION("hold-out", OPTION_REAL, "SHARE",
               "the share of the sessions held out for the validation loss", .max = 0.5,
               .default_value = "0.1"),
        OPTION("wording", OPTION_CHOICE, WORDING_NAMES,
               "how prompts word the actions; paper is SummAct's wording",
               .default_value = "short"),
        &subgoals_option,
        OPTION("summaries", OPTION_TEXT, SUMMARISER_NAMES,
               "for forecasts, what summarises the actions so far",
               .default_value = BUILT_IN_ADAPTER, .completion = COMPLETE_PATH),
        &candidates_option, &known_option, &context_option, SERVER_OPTIONS,
        OPTION("replace", OPTION_FLAG, NULL,
               "write over the folder's adapter, or another run's checkpoint", .mutates = true)),
    .needs = NEEDS_SESSIONS,
    .mutates = true,
    .has_live_view = true,
    .run = run_tune,
};

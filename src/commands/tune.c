/* tune: trains a LoRA adapter, for summaries or for forecasts. */
#include "analysis/summaries/finetune_dataset.h"

#include <errno.h>
#include <unistd.h>

#define CHECKPOINT "checkpoint.bin"
#define DEFAULT_RATE 2e-3
#define ALPHA 16.0

enum { DEFAULT_RANK = 4, DEFAULT_EPOCHS = 2, DEFAULT_BATCH = 8, CHECKPOINT_EVERY_S = 60 };

static void add_curve(Result *result, const Finetuner *tuning)
{
    Table *table = result_add_table(
        result, "loss of an answer's token",
        COLUMNS(COLUMN("on"), COLUMN("epoch", FORMAT_RATE), COLUMN("loss", FORMAT_SCORE)));
    table->chart = (Chart){.kind = CHART_LINES, .group = "on", .label = "epoch", .value = "loss"};
    const GArray *curve = finetuner_loss_curve(tuning);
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

static bool put_file(CommandContext *context, const char *folder, const char *name, GBytes *bytes,
                     GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return fail(error, "%s: %s", folder, g_strerror(errno));
    return (!g_file_test(path, G_FILE_TEST_EXISTS) ||
            workspace_check_overwrite(context->study.workspace, path, error)) &&
           g_file_set_contents_full(
               path, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes),
               G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

static bool keep_checkpoint(CommandContext *context, const char *folder, const Finetuner *tuning,
                            GError **error)
{
    g_autoptr(GBytes) checkpoint = finetuner_checkpoint(tuning, error);
    return checkpoint && put_file(context, folder, CHECKPOINT, checkpoint, error);
}

static bool resume(CommandContext *context, const char *folder, Finetuner *tuning, GError **error)
{
    g_autofree char *path = g_build_filename(folder, CHECKPOINT, NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    g_autoptr(GBytes) checkpoint = file ? g_mapped_file_get_bytes(file) : NULL;
    if (!checkpoint)
        return true;
    bool replace = option_given(context, "replace");
    if (finetuner_resume(tuning, checkpoint, replace ? NULL : error)) {
        result_note(context->result, "went on from a checkpoint, with %s left",
                    text_quantity(finetuner_steps_left(tuning), "step").text);
        return true;
    }
    if (replace)
        return true;
    g_prefix_error(error, "%s: ", folder);
    return error_hint(error, "--replace starts afresh");
}

/* The first checkpoint comes at once, so a folder that cannot be written is found out early. */
static bool train(CommandContext *context, const char *folder, Finetuner *tuning, GError **error)
{
    Job *job = context->study.job;
    job_begin_stage(job, finetuner_steps_left(tuning), "tuning");
    for (double due = 0; finetuner_steps_left(tuning) > 0; job_advance(job, 1)) {
        if (!finetuner_step(tuning, job, error)) {
            if (job_cancelled(job) && due > 0)
                keep_checkpoint(context, folder, tuning, NULL);
            return false;
        }
        if (clock_seconds() >= due) {
            if (!keep_checkpoint(context, folder, tuning, error))
                return false;
            due = clock_seconds() + CHECKPOINT_EVERY_S;
        }
        Result *interim = result_new();
        add_curve(interim, tuning);
        job_set_partial_result(job, interim);
    }
    return true;
}

/* A folder is named in full, so that the adapter works from anywhere. The caller frees it. */
static char *lasting_name(const char *name)
{
    return is_url(name)                            ? url_redact(name)
           : g_file_test(name, G_FILE_TEST_IS_DIR) ? g_canonicalize_filename(name, NULL)
                                                   : g_strdup(name);
}

static bool save(CommandContext *context, const char *folder, const LoraAdapter *adapter,
                 FinetuneDataConfig config, const char *traces, GError **error)
{
    g_autofree char *base = lasting_name(config.base);
    g_autofree char *summaries = config.summaries ? lasting_name(config.summaries) : NULL;
    SmallString candidates = small_printf("%zu", config.candidates);
    const char *const remarks[] = {"for",
                                   summaries ? "forecasts" : "summaries",
                                   "wording",
                                   config.format.wording == WORDING_SHORT ? "short" : "paper",
                                   "subgoals",
                                   config.format.has_subgoals ? "some" : "none",
                                   "traces",
                                   traces,
                                   summaries ? "summaries" : NULL,
                                   summaries,
                                   "candidates",
                                   candidates.text,
                                   NULL};
    g_autoptr(GBytes) weights = adapter_weights_file(adapter, remarks);
    char *text = adapter_config_text(adapter, base);
    g_autoptr(GBytes) config_file = g_bytes_new_take(text, strlen(text));
    if (!device_check(adapter->weights->arena->device, error) ||
        !put_file(context, folder, ADAPTER_WEIGHTS_FILE, weights, error) ||
        !put_file(context, folder, ADAPTER_CONFIG_FILE, config_file, error))
        return false;
    g_autofree char *checkpoint = g_build_filename(folder, CHECKPOINT, NULL);
    unlink(checkpoint);
    return true;
}

static bool read_syllabus(const CommandContext *context, FinetuneDataConfig *config, GError **error)
{
    bool forecasts = g_strcmp0(option_text(context, "for"), "forecasts") == 0;
    const char *subgoals = option_text(context, "subgoals");
    const char *summaries =
        option_given(context, "summaries") ? option_text(context, "summaries") : BUILT_IN_ADAPTER;
    *config = (FinetuneDataConfig){
        option_given(context, "base") ? option_text(context, "base") : DEFAULT_LANGUAGE_MODEL,
        {g_strcmp0(option_text(context, "wording"), "paper") == 0 ? WORDING_PAPER : WORDING_SHORT,
         subgoals && !g_str_equal(subgoals, "none")},
        option_real_or(context, "lambda", 2),
        option_real_or(context, "hold-out", 0.1),
        option_count_or(context, "context", DEFAULT_CONTEXT_TOKENS),
        forecasts ? summaries : NULL,
        option_count_or(context, "candidates", DEFAULT_CANDIDATES)};
    g_auto(GStrv) others =
        g_strsplit(forecasts ? "lambda subgoals" : "summaries candidates known", " ", -1);
    for (char **other = others; *other; other++)
        if (option_given(context, *other))
            return fail_as(error, ERROR_USAGE, "--%s goes with --for %s", *other,
                           forecasts ? "summaries" : "forecasts");
    if (option_given(context, "model") && !is_url(summaries) && !(subgoals && is_url(subgoals)))
        return fail_as(error, ERROR_USAGE,
                       "--model names one of a server's models; the one to tune goes after --base");
    return true;
}

static bool run_tune(CommandContext *context, GError **error)
{
    double started = clock_seconds();
    FinetuneDataConfig config;
    if (!read_syllabus(context, &config, error))
        return false;
    const char *folder = command_argument(context, 0) ? command_argument(context, 0)
                         : config.summaries           ? "forecaster"
                                                      : "summariser";
    if (g_str_equal(folder, BUILT_IN_ADAPTER))
        return fail_as(error, ERROR_USAGE,
                       "that is the name of actlex's own adapter; choose another folder");
    if (adapter_exists(folder) && !option_given(context, "replace"))
        return fail(error, "%s has an adapter already\n  --replace writes over it", folder);
    g_auto(FinetuneDataset) dataset = {0};
    if (!(config.summaries ? finetune_dataset_of_forecasts
                           : finetune_dataset_of_summaries)(context, config, &dataset, error))
        return false;
    FinetuneConfig schedule = {
        option_count_or(context, "epochs", config.summaries ? 1 : DEFAULT_EPOCHS),
        option_count_or(context, "batch", DEFAULT_BATCH),
        option_real_or(context, "rate", DEFAULT_RATE), option_seed(context)};
    const LlmWeights *net = dataset.model->net;
    g_autoptr(LoraAdapter) adapter =
        adapter_new(net, option_count_or(context, "rank", DEFAULT_RANK), ALPHA, error);
    g_autoptr(Finetuner) tuning =
        adapter ? finetuner_new(net, adapter, dataset.examples, dataset.held_out, schedule, error)
                : NULL;
    if (!tuning || !resume(context, folder, tuning, error) ||
        !train(context, folder, tuning, error) ||
        !save(context, folder, adapter, config, dataset.fingerprints->str, error))
        return false;
    const FinetuneLossPoint *last = &g_array_index(finetuner_loss_curve(tuning), FinetuneLossPoint,
                                                   finetuner_loss_curve(tuning)->len - 1);
    table_add(
        result_add_table(context->result, "tuned",
                         COLUMNS(COLUMN("adapter"), COLUMN("examples", FORMAT_COUNT),
                                 COLUMN("held_out", FORMAT_COUNT, .heading = "held out"),
                                 COLUMN("held_out_loss", FORMAT_SCORE, .heading = "their loss"),
                                 COLUMN("tokens_per_s", FORMAT_RATE, .heading = "tokens/s"),
                                 COLUMN("seconds", FORMAT_RATE))),
        VALUES(value_text(folder), value_count(dataset.examples->len),
               value_count(dataset.held_out->len), value_real(last->validation),
               value_real(finetuner_tokens_per_second(tuning)),
               value_real(clock_seconds() - started)));
    add_curve(context->result, tuning);
    return true;
}

const Command tune_command = {
    .name = "tune",
    .arguments = "[FOLDER]",
    .max_arguments = 1,
    .completion = COMPLETE_PATH,
    .summary = "train an adapter for `summarise` or `forecast`",
    .details =
        "For summaries it learns from the sessions that have a stated intention. The adapter is "
        "written in PEFT's format to FOLDER (default summariser, or forecaster). A checkpoint is "
        "kept there each minute, and the same command goes on from it.",
    .options = OPTIONS(
        OPTION("for", OPTION_CHOICE, "summaries forecasts", "what it is for (default summaries)"),
        OPTION("base", OPTION_TEXT, "MODEL",
               "the language model (default " DEFAULT_LANGUAGE_MODEL ")",
               .completion = COMPLETE_PATH),
        OPTION("lambda", OPTION_REAL, "X",
               "the weight of tokens from the elements; 1 is none (default 2)", .min = 0,
               .max = 100),
        OPTION("rank", OPTION_COUNT, "N", "of the adapter (default 4)", .min = 1, .max = 256),
        OPTION("rate", OPTION_REAL, "X", "the highest learning rate (default 0.002)", .min = 1e-9,
               .max = 1),
        OPTION("epochs", OPTION_COUNT, "N", "(default 2, or 1 for forecasts)", .min = 1,
               .max = 1e6),
        OPTION("batch", OPTION_COUNT, "N", "examples in a step (default 8)", .min = 1, .max = 1e6),
        OPTION("hold-out", OPTION_REAL, "SHARE",
               "of the sessions, to measure the loss on (default 0.1)", .max = 0.5),
        OPTION("wording", OPTION_CHOICE, WORDING_NAMES, "of the actions (default short)"),
        &subgoals_option, &summaries_option, &candidates_option, &known_option, &context_option,
        SERVER_OPTIONS,
        OPTION("replace", OPTION_FLAG, NULL,
               "write over the folder's adapter, or another run's checkpoint", .mutates = true)),
    .needs = NEEDS_SESSIONS,
    .mutates = true,
    .has_live_view = true,
    .run = run_tune,
};

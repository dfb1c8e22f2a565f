/* tune: trains a LoRA adapter, for summaries or for forecasts. */
#include "commands/curriculum.h"

#include <errno.h>
#include <unistd.h>

#define CHECKPOINT "checkpoint.bin"
#define USUAL_RATE 2e-3
#define ALPHA 16.0

enum { USUAL_RANK = 4, USUAL_EPOCHS = 2, USUAL_BATCH = 8, CHECKPOINT_EVERY_S = 60 };

static void add_curve(Result *result, const Tuning *tuning)
{
    Table *table = result_add_table(
        result, "loss of an answer's token",
        COLUMNS(COLUMN("on"), COLUMN("epoch", FORMAT_RATE), COLUMN("loss", FORMAT_SCORE)));
    table->chart = (Chart){.kind = CHART_LINES, .group = "on", .label = "epoch", .value = "loss"};
    const GArray *curve = tuning_curve(tuning);
    for (size_t i = 0; i < curve->len; i++) {
        const TuningPoint *point = &g_array_index(curve, TuningPoint, i);
        table_add(table, VALUES(value_text("training"), value_real(point->epoch),
                                value_real(point->training)));
    }
    for (size_t i = 0; i < curve->len; i++) {
        const TuningPoint *point = &g_array_index(curve, TuningPoint, i);
        if (!isnan(point->validation))
            table_add(table, VALUES(value_text("held out"), value_real(point->epoch),
                                    value_real(point->validation)));
    }
}

static bool put_file(Call *call, const char *folder, const char *name, GBytes *bytes,
                     GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return fail(error, "%s: %s", folder, g_strerror(errno));
    return (!g_file_test(path, G_FILE_TEST_EXISTS) ||
            workspace_may_overwrite(call->study.workspace, path, error)) &&
           g_file_set_contents_full(
               path, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes),
               G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

static bool keep_checkpoint(Call *call, const char *folder, const Tuning *tuning, GError **error)
{
    g_autoptr(GBytes) checkpoint = tuning_checkpoint(tuning, error);
    return checkpoint && put_file(call, folder, CHECKPOINT, checkpoint, error);
}

static bool resume(Call *call, const char *folder, Tuning *tuning, GError **error)
{
    g_autofree char *path = g_build_filename(folder, CHECKPOINT, NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    g_autoptr(GBytes) checkpoint = file ? g_mapped_file_get_bytes(file) : NULL;
    if (!checkpoint)
        return true;
    bool replace = call_flag(call, "replace");
    if (tuning_resume(tuning, checkpoint, replace ? NULL : error)) {
        result_note(call->result, "went on from a checkpoint, with %s left",
                    text_quantity(tuning_steps_left(tuning), "step").text);
        return true;
    }
    if (replace)
        return true;
    g_prefix_error(error, "%s: ", folder);
    return error_hint(error, "--replace starts afresh");
}

/* The first checkpoint comes at once, so a folder that cannot be written is found out early. */
static bool train(Call *call, const char *folder, Tuning *tuning, GError **error)
{
    Job *job = call->study.job;
    job_stage(job, tuning_steps_left(tuning), "tuning");
    for (double due = 0; tuning_steps_left(tuning) > 0; job_advance(job, 1)) {
        if (!tuning_step(tuning, job, error)) {
            if (job_cancelled(job) && due > 0)
                keep_checkpoint(call, folder, tuning, NULL);
            return false;
        }
        if (clock_seconds() >= due) {
            if (!keep_checkpoint(call, folder, tuning, error))
                return false;
            due = clock_seconds() + CHECKPOINT_EVERY_S;
        }
        Result *interim = result_new();
        add_curve(interim, tuning);
        job_publish(job, interim);
    }
    return true;
}

/* A folder is named in full, so that the adapter works from anywhere. The caller frees it. */
static char *lasting_name(const char *name)
{
    return is_url(name)                            ? url_to_show(name)
           : g_file_test(name, G_FILE_TEST_IS_DIR) ? g_canonicalize_filename(name, NULL)
                                                   : g_strdup(name);
}

static bool save(Call *call, const char *folder, const Adapter *adapter, Syllabus syllabus,
                 const char *traces, GError **error)
{
    g_autofree char *base = lasting_name(syllabus.base);
    g_autofree char *summaries = syllabus.summaries ? lasting_name(syllabus.summaries) : NULL;
    Short candidates = text_short("%zu", syllabus.candidates);
    const char *const remarks[] = {"for",
                                   summaries ? "forecasts" : "summaries",
                                   "wording",
                                   syllabus.manner.wording == WORDING_SHORT ? "short" : "paper",
                                   "subgoals",
                                   syllabus.manner.has_subgoals ? "some" : "none",
                                   "traces",
                                   traces,
                                   summaries ? "summaries" : NULL,
                                   summaries,
                                   "candidates",
                                   candidates.text,
                                   NULL};
    g_autoptr(GBytes) weights = adapter_weights_file(adapter, remarks);
    char *text = adapter_config_text(adapter, base);
    g_autoptr(GBytes) config = g_bytes_new_take(text, strlen(text));
    if (!device_check(adapter->weights->tensors->device, error) ||
        !put_file(call, folder, ADAPTER_WEIGHTS, weights, error) ||
        !put_file(call, folder, ADAPTER_CONFIG, config, error))
        return false;
    g_autofree char *checkpoint = g_build_filename(folder, CHECKPOINT, NULL);
    unlink(checkpoint);
    return true;
}

static bool read_syllabus(const Call *call, Syllabus *syllabus, GError **error)
{
    bool forecasts = g_strcmp0(call_text(call, "for"), "forecasts") == 0;
    const char *subgoals = call_text(call, "subgoals");
    const char *summaries =
        call_flag(call, "summaries") ? call_text(call, "summaries") : BUILT_IN_ADAPTER;
    *syllabus = (Syllabus){
        call_flag(call, "base") ? call_text(call, "base") : DEFAULT_LANGUAGE_MODEL,
        {g_strcmp0(call_text(call, "wording"), "paper") == 0 ? WORDING_PAPER : WORDING_SHORT,
         subgoals && !g_str_equal(subgoals, "none")},
        call_real(call, "lambda", 2),
        call_real(call, "hold-out", 0.1),
        call_count(call, "context", USUAL_CONTEXT),
        forecasts ? summaries : NULL,
        call_count(call, "candidates", USUAL_CANDIDATES)};
    g_auto(GStrv) others =
        g_strsplit(forecasts ? "lambda subgoals" : "summaries candidates known", " ", -1);
    for (char **other = others; *other; other++)
        if (call_flag(call, *other))
            return fail_as(error, ERROR_USAGE, "--%s goes with --for %s", *other,
                           forecasts ? "summaries" : "forecasts");
    if (call_flag(call, "model") && !is_url(summaries) && !(subgoals && is_url(subgoals)))
        return fail_as(error, ERROR_USAGE,
                       "--model names one of a server's models; the one to tune goes after --base");
    return true;
}

static bool run_tune(Call *call, GError **error)
{
    double started = clock_seconds();
    Syllabus syllabus;
    if (!read_syllabus(call, &syllabus, error))
        return false;
    const char *folder = call_argument(call, 0) ? call_argument(call, 0)
                         : syllabus.summaries   ? "forecaster"
                                                : "summariser";
    if (g_str_equal(folder, BUILT_IN_ADAPTER))
        return fail_as(error, ERROR_USAGE,
                       "that is the name of actlex's own adapter; choose another folder");
    if (adapter_exists(folder) && !call_flag(call, "replace"))
        return fail(error, "%s has an adapter already\n  --replace writes over it", folder);
    g_auto(Curriculum) curriculum = {0};
    if (!(syllabus.summaries ? curriculum_of_forecasts
                             : curriculum_of_summaries)(call, syllabus, &curriculum, error))
        return false;
    Schedule schedule = {call_count(call, "epochs", syllabus.summaries ? 1 : USUAL_EPOCHS),
                         call_count(call, "batch", USUAL_BATCH),
                         call_real(call, "rate", USUAL_RATE), call_seed(call)};
    const LanguageNet *net = curriculum.model->net;
    g_autoptr(Adapter) adapter =
        adapter_new(net, call_count(call, "rank", USUAL_RANK), ALPHA, error);
    g_autoptr(Tuning) tuning = adapter ? tuning_new(net, adapter, curriculum.exercises,
                                                    curriculum.held_out, schedule, error)
                                       : NULL;
    if (!tuning || !resume(call, folder, tuning, error) || !train(call, folder, tuning, error) ||
        !save(call, folder, adapter, syllabus, curriculum.traces->str, error))
        return false;
    const TuningPoint *last =
        &g_array_index(tuning_curve(tuning), TuningPoint, tuning_curve(tuning)->len - 1);
    table_add(
        result_add_table(call->result, "tuned",
                         COLUMNS(COLUMN("adapter"), COLUMN("examples", FORMAT_COUNT),
                                 COLUMN("held_out", FORMAT_COUNT, .heading = "held out"),
                                 COLUMN("held_out_loss", FORMAT_SCORE, .heading = "their loss"),
                                 COLUMN("tokens_per_s", FORMAT_RATE, .heading = "tokens/s"),
                                 COLUMN("seconds", FORMAT_RATE))),
        VALUES(value_text(folder), value_count(curriculum.exercises->len),
               value_count(curriculum.held_out->len), value_real(last->validation),
               value_real(tuning_tokens_per_second(tuning)),
               value_real(clock_seconds() - started)));
    add_curve(call->result, tuning);
    return true;
}

const Command tune_command = {
    .name = "tune",
    .arguments = "[FOLDER]",
    .most = 1,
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
               "the weight of tokens from the elements; 1 is none (default 2)", .least = 0,
               .most = 100),
        OPTION("rank", OPTION_COUNT, "N", "of the adapter (default 4)", .least = 1, .most = 256),
        OPTION("rate", OPTION_REAL, "X", "the highest learning rate (default 0.002)", .least = 1e-9,
               .most = 1),
        OPTION("epochs", OPTION_COUNT, "N", "(default 2, or 1 for forecasts)", .least = 1,
               .most = 1e6),
        OPTION("batch", OPTION_COUNT, "N", "examples in a step (default 8)", .least = 1,
               .most = 1e6),
        OPTION("hold-out", OPTION_REAL, "SHARE",
               "of the sessions, to measure the loss on (default 0.1)", .most = 0.5),
        OPTION("wording", OPTION_CHOICE, WORDING_NAMES, "of the actions (default short)"),
        &subgoals_option, &summaries_option, &candidates_option, &known_option, &context_option,
        SERVER_OPTIONS,
        OPTION("replace", OPTION_FLAG, NULL,
               "write over the folder's adapter, or another run's checkpoint", .once = true)),
    .needs = NEEDS_SESSIONS,
    .acts = true,
    .watched = true,
    .run = run_tune,
};

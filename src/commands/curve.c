/* curve: the learning curve of task recognition. */
#include "commands/completed_runs.h"
#include "commands/recognition_options.h"
#include "commands/recognition_tables.h"

static const double percents[] = {1, 5, 15, 25, 50, 75, 100};

/* `configs` has one for each of the percents. */
static bool show_curve(CommandContext *context, const RecognitionConfig *configs, GError **error)
{
    SmallString title = small_printf("%s · %s · %s · window %zu", modality_name(configs->modality),
                                     recognition_config_model_name(configs),
                                     recognition_config_encoding(configs).text, configs->window);
    Table *table =
        result_add_table(context->result, title.text,
                         COLUMNS(COLUMN("share", FORMAT_PERCENT),
                                 COLUMN("training_windows", FORMAT_COUNT, .heading = "windows"),
                                 COLUMN("f1", FORMAT_SCORE, .heading = "macro F1"),
                                 COLUMN("f1_sd", FORMAT_SCORE, .heading = "sd"), OPEN_COLUMN));
    Table *line = result_add_table(
        context->result, "learning curve",
        COLUMNS(COLUMN("percent", FORMAT_NUMBER, .heading = "% of the training windows"),
                COLUMN("f1", FORMAT_SCORE, .heading = "macro F1"),
                COLUMN("f1_sd", FORMAT_SCORE, .heading = "sd")));
    line->chart = (Chart){.kind = CHART_LINES,
                          .label = "percent",
                          .value = "f1",
                          .error = "f1_sd",
                          .error_title = "SD over folds"};
    job_begin_stage(context->study.job, G_N_ELEMENTS(percents), "scoring");
    for (size_t i = 0; i < G_N_ELEMENTS(percents); i++, job_advance(context->study.job, 1)) {
        g_autoptr(RecognitionResult) recognition =
            recognition_result_read(&context->study, &configs[i], 0, error);
        if (!recognition)
            return false;
        if (i == 0)
            recognition_notes(context, &configs[i], recognition);
        MeanSd f1 = recognition_f1(recognition, false);
        table_add(table,
                  VALUES(value_real(configs[i].train_fraction),
                         value_real(round(recognition->training_windows)), value_real(f1.mean),
                         value_real(f1.sd), recognise_link(table, &configs[i])));
        table_add(line, VALUES(value_real(percents[i]), value_real(f1.mean), value_real(f1.sd)));
    }
    return true;
}

static bool run_curve(CommandContext *context, GError **error)
{
    RecognitionConfig config;
    if (!recognition_config_read(context, &config, error))
        return false;
    RecognitionConfig configs[G_N_ELEMENTS(percents)];
    for (size_t i = 0; i < G_N_ELEMENTS(percents); i++) {
        configs[i] = config;
        configs[i].train_fraction = percents[i] / 100;
    }
    RecognitionRequest request = {.configs = configs, .count = G_N_ELEMENTS(configs)};
    if (!run_recognitions(context, request, error))
        return false;
    if (!crossval_shows_scores(context))
        return true;
    return show_curve(context, configs, error) && completed_run_record(context, NULL, error);
}

const Command curve_command = {
    .name = "curve",
    .group = GROUP_RECOGNITION,
    .summary = "show the learning curve: recognition with 1% to 100% of the training windows",
    .details = "Each share is drawn at random from a fold's training windows, and includes the "
               "smaller shares. All the test windows are always used. A curve that still climbs at "
               "its end says that more data would help.",
    .example = "curve --modality keyboard --window 20",
    .compare = "Use it to judge whether to collect more data. `recognise` gives the score with all "
               "the data, and `sweep` compares encodings and window sizes.",
    .options = OPTIONS(RECOGNITION_OPTIONS, &estimate_option, SHARD_OPTIONS),
    .needs = NEEDS_SESSIONS,
    .run = run_curve,
};

/* curve: how recognition grows with its training data. */
#include "commands/recognition_options.h"

#include "commands/recognition_tables.h"

static bool run_curve(CommandContext *context, GError **error)
{
    static const double percents[] = {1, 5, 15, 25, 50, 75, 100};
    RecognitionConfig configs[G_N_ELEMENTS(percents)];
    if (!recognition_config_read(&context->study, context->invocation, configs, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(configs); i++) {
        configs[i] = configs[0];
        configs[i].train_fraction = percents[i] / 100;
    }
    bool ran = false;
    if (!run_recognitions(context, &context->study, configs, G_N_ELEMENTS(configs), false, &ran,
                          error))
        return false;
    if (!ran)
        return true;
    Table *table =
        result_add_table(context->result,
                         small_printf("%s · %s · %s · window %zu", modality_name(configs->modality),
                                      recognition_config_model_name(configs),
                                      recognition_config_encoding(configs).text, configs->window)
                             .text,
                         COLUMNS(COLUMN("share", FORMAT_PERCENT),
                                 COLUMN("training_windows", FORMAT_COUNT, .heading = "windows"),
                                 COLUMN("f1", FORMAT_SCORE, .heading = "macro F1"),
                                 COLUMN("f1_sd", FORMAT_SCORE, .heading = "sd"), OPEN_COLUMN));
    Table *line = result_add_table(
        context->result, "learning curve",
        COLUMNS(COLUMN("percent", FORMAT_NUMBER, .heading = "% of the training windows"),
                COLUMN("f1", FORMAT_SCORE, .heading = "macro F1"),
                COLUMN("f1_sd", FORMAT_SCORE, .heading = "sd")));
    line->chart = (Chart){.kind = CHART_LINES, .label = "percent", .value = "f1", .error = "f1_sd"};
    for (size_t i = 0; i < G_N_ELEMENTS(configs); i++) {
        g_autoptr(RecognitionResult) recognition =
            recognition_result_read(&context->study, &configs[i], 0, error);
        if (!recognition)
            return false;
        MeanSd f1 = recognition_f1(recognition, false);
        g_autofree char *options = recognition_config_options(&configs[i]);
        table_add(table,
                  VALUES(value_real(configs[i].train_fraction),
                         value_real(round(recognition->training_windows)), value_real(f1.mean),
                         value_real(f1.sd), table_printf(table, "recognise %s", options)));
        table_add(line, VALUES(value_real(percents[i]), value_real(f1.mean), value_real(f1.sd)));
    }
    return completed_run_record(context, NULL, error);
}

const Command curve_command = {
    .name = "curve",
    .summary = "show recognition with 1% to 100% of the training windows",
    .details = "Each share is drawn at random from a fold's training windows and holds the smaller "
               "ones; the test windows are always all. A curve that still climbs at its end says "
               "that more data would help.",
    .options = OPTIONS(&window_option, &encoding_option, RECOGNISER_OPTIONS, &estimate_option,
                       SHARD_OPTIONS),
    .needs = NEEDS_SESSIONS,
    .run = run_curve,
};

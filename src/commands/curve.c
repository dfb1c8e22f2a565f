/* curve: how recognition grows with its training data. */
#include "commands/plans.h"

#include "commands/task_tables.h"

static bool run_curve(Call *call, GError **error)
{
    static const double percents[] = {1, 5, 15, 25, 50, 75, 100};
    Plan plans[G_N_ELEMENTS(percents)];
    if (!plan_read(&call->study, call->invocation, plans, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(plans); i++) {
        plans[i] = plans[0];
        plans[i].share = percents[i] / 100;
    }
    bool ran = false;
    if (!plans_run(call, &call->study, plans, G_N_ELEMENTS(plans), false, &ran, error))
        return false;
    if (!ran)
        return true;
    Table *table = result_add_table(
        call->result,
        text_short("%s · %s · %s · window %zu", modality_name(plans->modality),
                   plan_model_name(plans), plan_encoding(plans).text, plans->window)
            .text,
        COLUMNS(COLUMN("share", FORMAT_PERCENT),
                COLUMN("training_windows", FORMAT_COUNT, .heading = "windows"),
                COLUMN("f1", FORMAT_SCORE, .heading = "macro F1"),
                COLUMN("f1_sd", FORMAT_SCORE, .heading = "sd"), OPEN_COLUMN));
    Table *line = result_add_table(
        call->result, "learning curve",
        COLUMNS(COLUMN("percent", FORMAT_NUMBER, .heading = "% of the training windows"),
                COLUMN("f1", FORMAT_SCORE, .heading = "macro F1"),
                COLUMN("f1_sd", FORMAT_SCORE, .heading = "sd")));
    line->chart = (Chart){.kind = CHART_LINES, .label = "percent", .value = "f1", .error = "f1_sd"};
    for (size_t i = 0; i < G_N_ELEMENTS(plans); i++) {
        g_autoptr(Recognition) recognition = recognition_read(&call->study, &plans[i], 0, error);
        if (!recognition)
            return false;
        Spread f1 = recognition_f1(recognition, false);
        g_autofree char *options = plan_options(&plans[i]);
        table_add(table,
                  VALUES(value_real(plans[i].share),
                         value_real(round(recognition->training_windows)), value_real(f1.mean),
                         value_real(f1.sd), table_printf(table, "recognise %s", options)));
        table_add(line, VALUES(value_real(percents[i]), value_real(f1.mean), value_real(f1.sd)));
    }
    return finding_remember(call, NULL, error);
}

const Command curve_command = {
    .name = "curve",
    .summary = "show recognition with 1% to 100% of the training windows",
    .details = "Each share is drawn at random from a fold's training windows and holds the smaller "
               "ones; the test windows are always all. A curve that still climbs at its end says "
               "that more data would help.",
    .options =
        OPTIONS(&window_option, &encoding_option, SETTING_OPTIONS, &estimate_option, SHARD_OPTIONS),
    .needs = NEEDS_SESSIONS,
    .run = run_curve,
};

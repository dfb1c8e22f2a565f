#include "commands/table.h"

#include "analysis/measures/measure_names.h"
#include "commands/sql.h"
#include "import/formats/log_formats.h"
#include "import/table/dialect.h"

static const Command *const commands[] = {
    /* Data */
    &demo_command,
    &import_command,
    &formats_command,
    &sessions_command,
    &segment_command,
    &show_command,
    &label_command,
    &split_command,
    &undo_command,
    &drop_command,
    /* Journeys */
    &match_command,
    &funnel_command,
    &paths_command,
    &flow_command,
    &drivers_command,
    /* Vocabulary */
    &learn_command,
    &vocab_command,
    &lengths_command,
    &frequent_command,
    &context_command,
    &compare_command,
    /* Recognition */
    &recognise_command,
    &windows_command,
    &sweep_command,
    &curve_command,
    &merge_command,
    /* Prediction */
    &predict_command,
    &guess_command,
    &forecast_command,
    /* Measures */
    &measures_command,
    &trajectories_command,
    &distances_command,
    &differ_command,
    &gaze_command,
    &areas_command,
    /* Summaries and search */
    &summarise_command,
    &find_command,
    &goals_command,
    &synonyms_command,
    &routes_command,
    &align_command,
    &tune_command,
    &score_command,
    &models_command,
    /* Output */
    &report_command,
    &export_command,
    &sql_command,
    &query_command,
    /* Shell */
    &repl_command,
    &run_command,
    &history_command,
    &help_command,
    &complete_command,
    &doctor_command,
    &version_command,
    NULL,
};

static GPtrArray *format_names(void)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const LogFormat *format = log_formats; format->name; format++)
        g_ptr_array_add(names, g_strdup(format->name));
    g_autoptr(GPtrArray) dialects = dialects_load(NULL, NULL);
    for (size_t i = 0; dialects && i < dialects->len; i++)
        g_ptr_array_add(names, g_strdup(((const Dialect *)dialects->pdata[i])->name));
    return names;
}

static GPtrArray *measure_keys(void)
{
    GPtrArray *keys = g_ptr_array_new();
    for (Measure measure = 0; measure < MEASURES; measure++)
        g_ptr_array_add(keys, (char *)measure_names[measure].column.key);
    return keys;
}

static GPtrArray *completion_words(CompletionKind kind)
{
    if (kind == COMPLETE_MEASURE)
        return measure_keys();
    return kind == COMPLETE_FORMAT ? format_names() : named_analysis_list();
}

const CommandTable command_table = {commands, &help_command, &version_command, &goals_command,
                                    completion_words};

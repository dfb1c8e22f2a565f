/* The table of all commands. To add one, declare it here and list it in table.c. */
#pragma once

#include "cli/parser.h"

extern const CommandTable command_table;

extern const Command demo_command, import_command, formats_command, sessions_command, show_command,
    label_command, split_command, undo_command, drop_command;
extern const Command segment_command;
extern const Command match_command, funnel_command, paths_command, flow_command, drivers_command;
extern const Command learn_command, vocab_command, lengths_command, frequent_command,
    context_command, compare_command;
extern const Command recognise_command, windows_command, sweep_command, curve_command,
    merge_command;
extern const Command predict_command, guess_command, forecast_command;
extern const Command measures_command, trajectories_command, distances_command, differ_command,
    gaze_command, areas_command;
extern const Command summarise_command, find_command, goals_command, synonyms_command,
    routes_command, align_command, tune_command, score_command, models_command;
extern const Command report_command, export_command, sql_command, query_command;
extern const Command repl_command, run_command, history_command, help_command, complete_command,
    doctor_command, version_command;

/* The functions of cli/parser.h, for this table. */

static inline Invocation *command_parse_words(char *const *words, GError **error)
{
    return invocation_parse(&command_table, words, error);
}

static inline Invocation *command_parse_line(const char *line, GError **error)
{
    return invocation_parse_line(&command_table, line, error);
}

static inline bool command_line_has_open_quote(const char *line)
{
    return line_has_open_quote(&command_table, line);
}

/* differ: tests whether two groups of participants differ, by Mann-Whitney U. */
#include "analysis/recognition/group_comparison.h"
#include "commands/completed_runs.h"
#include "commands/measures.h"
#include "commands/recognition_options.h"
#include "commands/recognition_tables.h"

/* A total grows with a participant's number of sessions, so its mean per session comes first. */
static const Measure tested_measures[] = {
    MEASURE_KEYS_PER_SESSION,
    MEASURE_KEYS,
    MEASURE_HOLD_MS,
    MEASURE_KEYS_PER_MINUTE,
    MEASURE_PAUSES_PER_MINUTE,
    MEASURE_PAUSED_SHARE,
    MEASURE_CLICKS_PER_SESSION,
    MEASURE_CLICKS,
    MEASURE_PATH_PX_PER_SESSION,
    MEASURE_PATH_PX,
    MEASURE_FITTS_A_MS,
    MEASURE_FITTS_B_MS,
    MEASURE_RAGE_CLICKS_PER_SESSION,
    MEASURE_DEAD_CLICKS_PER_SESSION,
    MEASURE_BACKS_PER_SESSION,
};

static bool read_groups(const CommandContext *context, ParticipantGroups *groups, GError **error)
{
    g_autofree bool *in_a = group_members(context, command_argument(context, 0), error);
    g_autofree bool *in_b =
        in_a ? group_members(context, command_argument(context, 1), error) : NULL;
    if (!in_b)
        return false;
    *groups = participant_groups_new(context->study.selection, in_a, in_b);
    for (size_t group = 0; group < 2; group++)
        if (groups->session_counts[group] == 0)
            return fail_as(
                error, ERROR_NO_DATA,
                "everyone in \"%s\" is in the other group too, and the test is for groups of "
                "different people\n  `measures --by KEY` and `compare` set tasks side by side",
                command_argument(context, group));
    if (groups->excluded > 0)
        result_note(context->result, "left out %s that both groups have",
                    text_quantity(groups->excluded, "participant").text);
    return true;
}

static void add_test(Table *table, const char *key, const char *name, ColumnFormat format,
                     GroupTest result)
{
    if (result.counts[0] == 0 || result.counts[1] == 0)
        return;
    Value median_a = value_real(result.medians[0]);
    Value median_b = value_real(result.medians[1]);
    table_add(table, VALUES(value_text(key), value_text(name), value_count(result.counts[0]),
                            value_count(result.counts[1]), median_a, median_b,
                            value_text(value_display(median_a, format, &(SmallString){""})),
                            value_text(value_display(median_b, format, &(SmallString){""})),
                            value_real(result.test.u), value_real(result.test.p)));
}

/* The measure of each participant who has it, as an array of double that the caller frees. */
static GArray *participant_values(const MeasureSums *sums, size_t count, Measure measure)
{
    GArray *values = g_array_new(false, false, sizeof(double));
    for (size_t i = 0; i < count; i++) {
        double value = measure_value(&sums[i], measure);
        if (!isnan(value))
            g_array_append_val(values, value);
    }
    return values;
}

static bool test_measures(const CommandContext *context, const ParticipantGroups *groups,
                          Table *table, GError **error)
{
    g_autoptr(StringTable) names_a = string_table_new();
    g_autoptr(StringTable) names_b = string_table_new();
    g_autofree MeasureSums *sums_a =
        measures_by_group(&context->study, groups->members[0], names_a, error);
    g_autofree MeasureSums *sums_b =
        sums_a ? measures_by_group(&context->study, groups->members[1], names_b, error) : NULL;
    if (!sums_b)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(tested_measures); i++) {
        Measure measure = tested_measures[i];
        g_autoptr(GArray) a = participant_values(sums_a, names_a->count, measure);
        g_autoptr(GArray) b = participant_values(sums_b, names_b->count, measure);
        const Column *column = &measure_columns[measure];
        add_test(table, column->key, column->heading, column->format, group_test(a, b));
    }
    return true;
}

static bool test_recognition(const CommandContext *context, const ParticipantGroups *groups,
                             Table *table, GError **error)
{
    RecognitionConfig config;
    if (!recognition_config_read(context, &config, error))
        return false;
    const Study *study = &context->study;
    size_t size_a = group_labelled_participants(study->selection, groups, 0, config.modality);
    size_t size_b = group_labelled_participants(study->selection, groups, 1, config.modality);
    if (MIN(size_a, size_b) < 2)
        return fail_as(
            error, ERROR_NO_DATA,
            "recognition within \"%s\" needs two of its participants to have labelled sessions",
            command_argument(context, size_a <= size_b ? 0 : 1));
    g_autoptr(GArray) draws = groups_test_recognition(study, groups, &config, show_losses, error);
    if (!draws)
        return false;
    for (size_t i = 0; i < draws->len; i++)
        add_test(table, "f1", draws->len > 1 ? small_printf("F1, draw %zu", i + 1).text : "F1",
                 FORMAT_SCORE, g_array_index(draws, GroupTest, i));
    result_note(context->result, "F1 is of each fold, among %s of each group",
                text_quantity(MIN(size_a, size_b), "participant").text);
    return true;
}

static bool run_differ(CommandContext *context, GError **error)
{
    g_auto(ParticipantGroups) groups = {0};
    if (!read_groups(context, &groups, error))
        return false;
    g_autofree char *title =
        g_strdup_printf("medians and Mann-Whitney U · a is %s, b is %s",
                        command_argument(context, 0), command_argument(context, 1));
    Table *table = result_add_table(
        context->result, title,
        COLUMNS(COLUMN("measure", .use = USE_DATA),
                COLUMN("name", .use = USE_DISPLAY, .heading = "measure"),
                COLUMN("n_a", FORMAT_COUNT, .heading = "n a"),
                COLUMN("n_b", FORMAT_COUNT, .heading = "n b"), COLUMN("median_a", .use = USE_DATA),
                COLUMN("median_b", .use = USE_DATA),
                COLUMN("shown_a", FORMAT_NUMBER, USE_DISPLAY,
                       .heading = text_excerpt(command_argument(context, 0)).text),
                COLUMN("shown_b", FORMAT_NUMBER, USE_DISPLAY,
                       .heading = text_excerpt(command_argument(context, 1)).text),
                COLUMN("u", FORMAT_NUMBER, .heading = "U"), COLUMN("p", FORMAT_P_VALUE)));
    bool recognising = false;
    for (const Option *const *option = differ_command.options; *option; option++)
        recognising |= option_given(context, (*option)->name);
    if (!test_measures(context, &groups, table, error) ||
        (recognising && !test_recognition(context, &groups, table, error)))
        return false;
    if (table->row_count == 0)
        return fail_as(error, ERROR_NO_DATA, "the two groups have no measure in common");
    return completed_run_record(context, NULL, error);
}

const Command differ_command = {
    .name = "differ",
    .arguments = "A B",
    .min_arguments = 2,
    .max_arguments = 2,
    .group = GROUP_MEASURES,
    .summary = "test whether two groups of participants differ, by Mann-Whitney U",
    .details = "A group is KEY=VALUE, such as device=touchpad. Each of the `measures` is tested, "
               "with one value for each participant: for keys, clicks and path, both the mean per "
               "session and the total. p is two-sided and not corrected for the "
               "number of tests. With --f1, or any option of `recognise`, tasks are also "
               "recognised within each group and the folds' scores tested, after the larger group "
               "is subsampled at random to the size of the smaller, five times over.",
    .example = "differ interface=coachline interface=railhop",
    .compare = "It tests groups of different people. `compare` sets the activities of two groups "
               "or tasks side by side, and `measures --by KEY` lists the measures without a test.",
    .options =
        OPTIONS(OPTION("f1", OPTION_FLAG, NULL, "also test the macro F1 of task recognition"),
                RECOGNITION_OPTIONS),
    .needs = NEEDS_SESSIONS,
    .run = run_differ,
};

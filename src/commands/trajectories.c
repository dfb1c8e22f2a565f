/* trajectories: the mean mouse trajectory of each condition. */
#include "analysis/measures/mean_trajectories.h"
#include "commands/arguments.h"
#include "commands/completed_runs.h"

static void add_points(Table *table, const char *group, const MeanTrajectory *mean)
{
    for (size_t point = 0; mean->sessions > 0 && point < TRAJECTORY_POINTS; point++)
        table_add(table,
                  VALUES(value_text(group), value_count(point + 1), value_real(mean->x[point]),
                         value_real(mean->y[point]), value_real(mean->x_margin[point]),
                         value_real(mean->y_margin[point]), value_count(mean->participants),
                         value_count(mean->sessions)));
}

/* The names of the groups, sorted. Without --by there is one group. The caller frees the array. */
static const char **read_groups(const CommandContext *context, StringTable *groups, GError **error)
{
    const char **values = group_by_values(context, option_text(context, "by"), error);
    for (size_t i = 0; values && i < context->study.selection->count; i++)
        if (values[i])
            string_table_add(groups, values[i]);
    g_free(string_table_sort(groups));
    return values;
}

static bool run_trajectories(CommandContext *context, GError **error)
{
    const char *key = option_text(context, "by");
    g_autoptr(StringTable) names = string_table_new();
    g_autofree const char **values = read_groups(context, names, error);
    if (!values)
        return false;
    g_auto(Partition) groups = partition_by_values(&context->study, values, names);
    g_autofree MeanTrajectory *means = mean_trajectories(&context->study, groups, error);
    if (!means)
        return false;
    g_autofree char *title = g_strconcat("mean trajectories", key ? ", by " : NULL, key, NULL);
    Table *table = result_add_table(
        context->result, title,
        COLUMNS(COLUMN("group", .heading = key), COLUMN("step", FORMAT_NUMBER),
                COLUMN("x", FORMAT_RATE), COLUMN("y", FORMAT_RATE),
                COLUMN("x_ci", FORMAT_RATE, .heading = "± x"),
                COLUMN("y_ci", FORMAT_RATE, .heading = "± y"), COLUMN("participants", FORMAT_COUNT),
                COLUMN("sessions", FORMAT_COUNT)));
    table->chart = (Chart){.kind = CHART_TRAJECTORIES,
                           .group = "group",
                           .label = "x",
                           .value = "y",
                           .error = "x_ci",
                           .label_title = "x (px)",
                           .value_title = "y (px)",
                           .error_title = "95% CI of x over participants"};
    for (size_t group = 0; group < groups.count; group++)
        add_points(table, names->items[group], &means[group]);
    result_add_cycle_option(context->result, "by", " task participant", key ? key : "");
    if (table->row_count == 0)
        return fail_as(error, ERROR_NO_DATA, "no session has mouse movements%s%s",
                       key ? " and a " : "", key ? key : "");
    return completed_run_record(context, NULL, error);
}

const Command trajectories_command = {
    .name = "trajectories",
    .group = GROUP_MEASURES,
    .summary = "draw the mean mouse trajectory of each condition",
    .details = "Each session is one trial. Its trajectory is resampled to 101 points at even steps "
               "of its time, moved to start at 0,0, and mirrored to end at the upper left. Each "
               "participant's trials are averaged first. The band is the 95% confidence interval "
               "of x over participants.",
    .example = "trajectories --by task",
    .compare = "`measures` gives each trajectory's MAD, AUC and x-flips, and `differ` tests them.",
    .options = OPTIONS(
        OPTION("by", OPTION_KEYS, "KEY", "a line for each value of this field or attribute")),
    .needs = NEEDS_SESSIONS,
    .run = run_trajectories,
};

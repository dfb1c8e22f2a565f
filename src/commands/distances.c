/* distances: how far apart the mouse trajectories of groups of sessions lie. */
#include "analysis/measures/distances.h"
#include "commands/arguments.h"

static bool run_distances(CommandContext *context, GError **error)
{
    const char *key = option_text(context, "by");
    g_autofree const char **values = group_by_values(context, key, error);
    if (!values)
        return false;
    g_autoptr(StringTable) groups = string_table_new();
    g_autoptr(GArray) distances = trajectory_distances(&context->study, values, groups, error);
    if (!distances)
        return false;
    if (distances->len == 0)
        return fail_as(error, ERROR_NO_DATA,
                       "distances need two sessions that have mouse movements and a %s", key);
    Table *table = result_add_table(
        context->result,
        small_printf("distance between mouse trajectories, in screens, by %s", key).text,
        COLUMNS(COLUMN("kind"), COLUMN("a", .use = USE_DATA), COLUMN("b", .use = USE_DATA),
                COLUMN("names", .use = USE_DISPLAY, .heading = key, .long_text = true),
                COLUMN("pairs", FORMAT_COUNT),
                COLUMN("distance", FORMAT_SCORE, .heading = "mean distance"),
                COLUMN("distance_sd", FORMAT_SCORE, .heading = "sd")));
    table->chart = (Chart){.kind = CHART_BARS,
                           .group = "kind",
                           .label = "names",
                           .value = "distance",
                           .error = "distance_sd",
                           .value_title = "mean distance (screens)",
                           .error_title = "SD over pairs"};
    for (size_t i = 0; i < distances->len; i++) {
        GroupDistance distance = g_array_index(distances, GroupDistance, i);
        const char *a = groups->items[distance.a];
        const char *b = groups->items[distance.b];
        bool within = distance.a == distance.b;
        table_add(table,
                  VALUES(value_text(within ? "within" : "between"), value_text(a), value_text(b),
                         within ? value_text(a) : table_printf(table, "%s, %s", a, b),
                         value_real(distance.pairs), value_real(distance.mean),
                         value_real(distance.sd)));
    }
    result_add_cycle_option(context->result, "by", "task participant", key);
    return true;
}

const Command distances_command = {
    .name = "distances",
    .group = GROUP_MEASURES,
    .summary = "show how far apart the tasks' mouse trajectories lie",
    .details =
        "A session's trajectory is resampled to 101 points at even steps of its time, with the "
        "screen as the unit square. The distance between two trajectories is the mean distance of "
        "their corresponding points, and that between two tasks is the mean over all pairs of "
        "their sessions. Tasks that are no further apart than their own sessions are hard to "
        "tell apart by the mouse.",
    .example = "distances --by participant",
    .compare = "This compares whole mouse paths. `compare` compares two groups' activities, and "
               "`differ` tests whether their measures differ.",
    .options =
        OPTIONS(OPTION("by", OPTION_KEYS, "KEY", "group the sessions by this field or attribute",
                       .default_value = "task")),
    .needs = NEEDS_SESSIONS,
    .run = run_distances,
};

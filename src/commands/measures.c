/* measures and distances: how people type and point. */
#include "commands/measures.h"

#include "signal/trajectory.h"

enum { OWN_MEASURES = MEASURE_KEYS_PER_SESSION }; /* those that are no mean over sessions */

const Column measure_columns[MEASURES] = {
    [MEASURE_KEYS] = COLUMN("keys", FORMAT_COUNT, .heading = "total keys", .optional = true),
    [MEASURE_HOLD_MS] = COLUMN("hold_ms", FORMAT_RATE, .heading = "hold ms"),
    [MEASURE_KEYS_PER_MINUTE] = COLUMN("keys_per_minute", FORMAT_RATE, .heading = "keys/min"),
    [MEASURE_PAUSES_PER_MINUTE] = COLUMN("pauses_per_minute", FORMAT_RATE, .heading = "pauses/min"),
    [MEASURE_PAUSED_SHARE] =
        COLUMN("paused_share", FORMAT_PERCENT, .heading = "paused", .optional = true),
    [MEASURE_CLICKS] = COLUMN("clicks", FORMAT_COUNT, .heading = "total clicks", .optional = true),
    [MEASURE_PATH_PX] =
        COLUMN("path_px", FORMAT_COUNT, .heading = "total path px", .optional = true),
    [MEASURE_FITTS_A_MS] = COLUMN("fitts_a_ms", FORMAT_RATE, .heading = "Fitts a"),
    [MEASURE_FITTS_B_MS] = COLUMN("fitts_b_ms", FORMAT_RATE, .heading = "Fitts b"),
    [MEASURE_FITTS_R2] = COLUMN("fitts_r2", FORMAT_SCORE, .heading = "R²", .optional = true),
    [MEASURE_KEYS_PER_SESSION] =
        COLUMN("keys_per_session", FORMAT_RATE, .heading = "mean keys", .optional = true),
    [MEASURE_CLICKS_PER_SESSION] =
        COLUMN("clicks_per_session", FORMAT_RATE, .heading = "mean clicks", .optional = true),
    [MEASURE_PATH_PX_PER_SESSION] =
        COLUMN("path_px_per_session", FORMAT_COUNT, .heading = "mean path px"),
};

MeasureSums *measures_by_group(const Study *study, const char *const *values, StringTable *groups,
                               GError **error)
{
    const Selection *selection = study->selection;
    for (size_t i = 0; i < selection->count; i++)
        if (values[i])
            string_table_add(groups, values[i]);
    g_autofree MeasureSums *sums = g_new0(MeasureSums, groups->count + 1);
    job_begin_stage(study->job, selection->count, "measuring");
    for (size_t i = 0; i < selection->count && !job_cancelled(study->job); i++) {
        g_autoptr(Timeline) timeline =
            values[i] ? session_timeline(study->workspace, &selection->sessions[i]) : NULL;
        if (timeline)
            measures_add(&sums[string_table_find(groups, values[i])], timeline);
        job_advance(study->job, 1);
    }
    return job_check(study->job, error) ? g_steal_pointer(&sums) : NULL;
}

/* One session's totals need no such heading, and it has no means. */
static Table *add_sessions(const CommandContext *context, const MeasureSums *sums, size_t count)
{
    enum { NAMES = 3 };
    Column columns[NAMES + OWN_MEASURES + 1] = {
        COLUMN("session"), COLUMN("participant", .use = USE_DATA), COLUMN("task", .optional = true),
        [NAMES + OWN_MEASURES] = OPEN_COLUMN};
    memcpy(columns + NAMES, measure_columns, OWN_MEASURES * sizeof(Column));
    columns[NAMES + MEASURE_KEYS].heading = columns[NAMES + MEASURE_CLICKS].heading = NULL;
    columns[NAMES + MEASURE_PATH_PX].heading = "path px";
    columns[NAMES + MEASURE_PATH_PX].optional = false;
    Table *table = result_add_table(context->result, "typing and pointing, by session",
                                    (Columns){columns, G_N_ELEMENTS(columns)});
    for (size_t i = 0; i < count; i++) {
        const Session *session = &context->study.selection->sessions[i];
        Value row[G_N_ELEMENTS(columns)] = {
            value_text(session->name), value_text(session->participant), value_text(session->task),
            [NAMES + OWN_MEASURES] = command_link(table, session->reference, "show")};
        for (size_t measure = 0; measure < OWN_MEASURES; measure++)
            row[NAMES + measure] = value_real(measure_value(&sums[i], (Measure)measure));
        table_add(table, (Values){row, G_N_ELEMENTS(row)});
    }
    return table;
}

/* People see the means first. CSV has them last, so that the totals keep their places in it. */
static Table *add_groups(const CommandContext *context, const char *key, const MeasureSums *sums,
                         const StringTable *groups)
{
    enum { MEANS = MEASURES - OWN_MEASURES, FIRST = 2 + MEANS };
    Column columns[FIRST + MEASURES + 1] = {
        COLUMN("group", .heading = key),
        COLUMN("sessions", FORMAT_COUNT, USE_DISPLAY, .optional = true),
        [FIRST + MEASURES] = COLUMN("sessions", .use = USE_DATA)};
    memcpy(columns + FIRST, measure_columns, sizeof measure_columns);
    for (size_t i = 0; i < MEANS; i++) {
        columns[2 + i] = measure_columns[OWN_MEASURES + i];
        columns[2 + i].use = USE_DISPLAY;
        columns[FIRST + OWN_MEASURES + i].use = USE_DATA;
    }
    Table *table = result_add_table(
        context->result,
        small_printf("typing and pointing, by %s · means are per session", key).text,
        (Columns){columns, G_N_ELEMENTS(columns)});
    for (size_t i = 0; i < groups->count; i++) {
        Value sessions = value_real(sums[i].sessions);
        Value row[G_N_ELEMENTS(columns)] = {value_text(groups->items[i]), sessions,
                                            [FIRST + MEASURES] = sessions};
        for (Measure measure = 0; measure < MEASURES; measure++)
            row[FIRST + measure] = value_real(measure_value(&sums[i], measure));
        memcpy(row + 2, row + FIRST + OWN_MEASURES, MEANS * sizeof(Value));
        table_add(table, (Values){row, G_N_ELEMENTS(row)});
    }
    return table;
}

static bool has_measure(const Table *table, Measure measure)
{
    return table->extents[table_column(table, measure_columns[measure].key)].has_values;
}

static bool run_measures(CommandContext *context, GError **error)
{
    const char *key = option_given(context, "by") ? option_text(context, "by") : "session";
    g_autofree const char **values = group_by_values(context, key, error);
    g_autoptr(StringTable) groups = string_table_new();
    g_autofree MeasureSums *sums =
        values ? measures_by_group(&context->study, values, groups, error) : NULL;
    if (!sums)
        return false;
    const Table *table = g_ascii_strcasecmp(key, "session") == 0
                             ? add_sessions(context, sums, groups->count)
                             : add_groups(context, key, sums, groups);
    bool any = false;
    for (Measure measure = 0; measure <= MEASURE_FITTS_R2; measure++)
        any |= has_measure(table, measure);
    if (has_measure(table, MEASURE_CLICKS) && !has_measure(table, MEASURE_FITTS_B_MS))
        result_note(
            context->result,
            "Fitts's a and b need a column target_size, and three clicks of unlike difficulty");
    result_add_cycle_option(context->result, "by", "session participant task", key);
    return any || fail_as(error, ERROR_NO_DATA,
                          "these sessions have no keys, mouse events or times to measure");
}

const Command measures_command = {
    .name = "measures",
    .summary = "list hold time, keys a minute, pauses, path length and Fitts's a and b",
    .details = "Auto-repeat is no key press. A pause is 2 s or more without an event. Fitts's law, "
               "time = a + b log2(2d/w) in milliseconds, is fitted to the movements from one click "
               "to the next where the log gives the target's size. With --by, keys, clicks and "
               "path are given as a group's total and as its mean per session.",
    .options = OPTIONS(OPTION("by", OPTION_TEXT, "KEY",
                              "a row for each value of this field or attribute (default session)")),
    .needs = NEEDS_SESSIONS,
    .run = run_measures,
};

/* For each group, an array of the Trajectory of each of its sessions that has one. */
static GPtrArray *read_trajectories(const Study *study, const char *const *values,
                                    StringTable *groups)
{
    const Selection *selection = study->selection;
    for (size_t i = 0; i < selection->count; i++)
        if (values[i] && selection->sessions[i].counts[CHANNEL_MOUSE] > 1)
            string_table_add(groups, values[i]);
    g_free(string_table_sort(groups));
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    while (all->len < groups->count)
        g_ptr_array_add(all, g_array_new(false, false, sizeof(Trajectory)));
    job_begin_stage(study->job, selection->count, "reading trajectories");
    for (size_t i = 0; i < selection->count && !job_cancelled(study->job); i++) {
        const Session *session = &selection->sessions[i];
        g_autoptr(Timeline) timeline = values[i] && session->counts[CHANNEL_MOUSE] > 1
                                           ? session_timeline(study->workspace, session)
                                           : NULL;
        Trajectory trajectory;
        if (timeline && trajectory_read(timeline, study_screen(study, session), &trajectory))
            g_array_append_val(all->pdata[string_table_find(groups, values[i])], trajectory);
        job_advance(study->job, 1);
    }
    return all;
}

static void add_distance(Table *table, const char *name_a, const char *name_b, const GArray *a,
                         const GArray *b, const Job *job)
{
    double pairs = 0;
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < a->len && !job_cancelled(job); i++) {
        for (size_t k = a == b ? i + 1 : 0; k < b->len; k++) {
            double distance = trajectory_distance(&g_array_index(a, Trajectory, i),
                                                  &g_array_index(b, Trajectory, k));
            pairs++;
            sum += distance;
            squares += distance * distance;
        }
    }
    if (pairs > 0)
        table_add(table, VALUES(value_text(a == b ? "within" : "between"), value_text(name_a),
                                value_text(name_b),
                                a == b ? value_text(name_a)
                                       : table_printf(table, "%s, %s", name_a, name_b),
                                value_real(pairs), value_real(sum / pairs),
                                value_real(sqrt(fmax(squares / pairs - pow(sum / pairs, 2), 0)))));
}

static bool run_distances(CommandContext *context, GError **error)
{
    const char *key = option_given(context, "by") ? option_text(context, "by") : "task";
    g_autofree const char **values = group_by_values(context, key, error);
    if (!values)
        return false;
    g_autoptr(StringTable) groups = string_table_new();
    g_autoptr(GPtrArray) all = read_trajectories(&context->study, values, groups);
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
                           .error = "distance_sd"};
    job_begin_stage(context->study.job, 0, "comparing trajectories");
    for (size_t a = 0; a < all->len; a++)
        for (size_t b = a + 1; b < all->len; b++)
            add_distance(table, groups->items[a], groups->items[b], all->pdata[a], all->pdata[b],
                         context->study.job);
    for (size_t a = 0; a < all->len; a++)
        add_distance(table, groups->items[a], groups->items[a], all->pdata[a], all->pdata[a],
                     context->study.job);
    result_add_cycle_option(context->result, "by", "task participant", key);
    return job_check(context->study.job, error) &&
           (table->row_count > 0 ||
            fail_as(error, ERROR_NO_DATA,
                    "distances need two sessions that have mouse movements and a %s", key));
}

const Command distances_command = {
    .name = "distances",
    .summary = "show how far apart the tasks' mouse trajectories lie",
    .details = "A session's trajectory is 101 points at even steps of its time, with the screen as "
               "the unit square. Two lie apart by the mean distance of their corresponding points, "
               "and two tasks by the mean over all pairs of their sessions. Tasks that are no "
               "further apart than their own sessions are hard to tell by the mouse.",
    .options = OPTIONS(
        OPTION("by", OPTION_TEXT, "KEY", "group by this field or attribute (default task)")),
    .needs = NEEDS_SESSIONS,
    .run = run_distances,
};

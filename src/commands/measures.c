/* measures: how people type and point, and the signs that they are stuck. */
#include "commands/measures.h"

/* The measures before this one apply to a single session; the rest are means over sessions. */
enum { SESSION_MEASURES = MEASURE_KEYS_PER_SESSION };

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
    [MEASURE_RAGE_CLICKS] =
        COLUMN("rage_clicks", FORMAT_COUNT, .heading = "total rage clicks", .optional = true),
    [MEASURE_DEAD_CLICKS] =
        COLUMN("dead_clicks", FORMAT_COUNT, .heading = "total dead clicks", .optional = true),
    [MEASURE_BACKS] = COLUMN("backs", FORMAT_COUNT, .heading = "total backs", .optional = true),
    [MEASURE_KEYS_PER_SESSION] =
        COLUMN("keys_per_session", FORMAT_RATE, .heading = "mean keys", .optional = true),
    [MEASURE_CLICKS_PER_SESSION] =
        COLUMN("clicks_per_session", FORMAT_RATE, .heading = "mean clicks", .optional = true),
    [MEASURE_PATH_PX_PER_SESSION] =
        COLUMN("path_px_per_session", FORMAT_COUNT, .heading = "mean path px"),
    [MEASURE_RAGE_CLICKS_PER_SESSION] = COLUMN("rage_clicks_per_session", FORMAT_SCORE,
                                               .heading = "mean rage clicks", .optional = true),
    [MEASURE_DEAD_CLICKS_PER_SESSION] = COLUMN("dead_clicks_per_session", FORMAT_SCORE,
                                               .heading = "mean dead clicks", .optional = true),
    [MEASURE_BACKS_PER_SESSION] =
        COLUMN("backs_per_session", FORMAT_SCORE, .heading = "mean backs", .optional = true),
};

/* A row for each session: three columns that name it, and then its measures. Their headings drop
 * the word "total". */
static Table *add_sessions(const CommandContext *context, const MeasureSums *sums, size_t count)
{
    enum { NAMES = 3 };
    Column columns[NAMES + SESSION_MEASURES + 1] = {
        COLUMN("session"), COLUMN("participant", .use = USE_DATA), COLUMN("task", .optional = true),
        [NAMES + SESSION_MEASURES] = OPEN_COLUMN};
    memcpy(columns + NAMES, measure_columns, SESSION_MEASURES * sizeof(Column));
    for (Column *column = columns + NAMES; column < columns + NAMES + SESSION_MEASURES; column++)
        column->heading += g_str_has_prefix(column->heading, "total ") ? strlen("total ") : 0;
    columns[NAMES + MEASURE_PATH_PX].optional = false;
    Table *table = result_add_table(context->result, "typing and pointing, by session",
                                    (Columns){columns, G_N_ELEMENTS(columns)});
    for (size_t i = 0; i < count; i++) {
        const Session *session = &context->study.selection->sessions[i];
        Value row[G_N_ELEMENTS(columns)] = {
            value_text(session->name), value_text(session->participant), value_text(session->task),
            [NAMES + SESSION_MEASURES] = command_link(table, session->reference, "show")};
        for (size_t measure = 0; measure < SESSION_MEASURES; measure++)
            row[NAMES + measure] = value_real(measure_value(&sums[i], (Measure)measure));
        table_add(table, (Values){row, G_N_ELEMENTS(row)});
    }
    return table;
}

/* A row for each group. Each mean per session has two columns: one before the totals, for
 * people, and one after them, in CSV and JSON. */
static Table *add_groups(const CommandContext *context, const char *key, const MeasureSums *sums,
                         const StringTable *groups)
{
    enum { MEANS = MEASURES - SESSION_MEASURES, FIRST = 2 + MEANS };
    Column columns[FIRST + MEASURES + 1] = {
        COLUMN("group", .heading = key),
        COLUMN("sessions", FORMAT_COUNT, USE_DISPLAY, .optional = true),
        [FIRST + MEASURES] = COLUMN("sessions", .use = USE_DATA)};
    memcpy(columns + FIRST, measure_columns, sizeof measure_columns);
    for (size_t i = 0; i < MEANS; i++) {
        columns[2 + i] = measure_columns[SESSION_MEASURES + i];
        columns[2 + i].use = USE_DISPLAY;
        columns[FIRST + SESSION_MEASURES + i].use = USE_DATA;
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
        memcpy(row + 2, row + FIRST + SESSION_MEASURES, MEANS * sizeof(Value));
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
    const char *key = option_text(context, "by");
    g_autofree const char **values = group_by_values(context, key, error);
    g_autoptr(StringTable) groups = string_table_new();
    /* Groups are listed as they first occur, but periods in order of time. */
    g_autofree char *keys = g_strdelimit(g_strdup(key), ",", ' ');
    if (values &&
        (word_in_list("day", keys) || word_in_list("week", keys) || word_in_list("month", keys))) {
        for (size_t i = 0; i < context->study.selection->count; i++)
            if (values[i])
                string_table_add(groups, values[i]);
        g_free(string_table_sort(groups));
    }
    g_autofree MeasureSums *sums =
        values ? measures_by_group(&context->study, values, groups, error) : NULL;
    if (!sums)
        return false;
    const Table *table = g_ascii_strcasecmp(key, "session") == 0
                             ? add_sessions(context, sums, groups->count)
                             : add_groups(context, key, sums, groups);
    bool any = false;
    for (Measure measure = 0; measure <= MEASURE_BACKS; measure++)
        any |= has_measure(table, measure);
    if (has_measure(table, MEASURE_CLICKS) && !has_measure(table, MEASURE_FITTS_B_MS))
        result_note(
            context->result,
            "Fitts's a and b need a column target_size, and three clicks of different difficulty");
    result_add_cycle_option(context->result, "by", "session participant task", key);
    return any || fail_as(error, ERROR_NO_DATA,
                          "these sessions have no keys, mouse events or times to measure");
}

const Command measures_command = {
    .name = "measures",
    .group = GROUP_MEASURES,
    .summary =
        "list hold time, keys a minute, pauses, path length, Fitts's a and b, and rage clicks",
    .details = "Auto-repeat does not count as key presses. A pause is 2 s or more without an "
               "event. Fitts's law, "
               "time = a + b log2(2d/w) in milliseconds, is fitted to the movements from one click "
               "to the next where the log gives the target's size. Rage clicks, dead clicks and "
               "backs are the steps @rage, @dead and @back of a pattern, and are empty where the "
               "log cannot tell. With --by, counts and "
               "path are given as a group's total and as its mean per session.",
    .example = "measures --by task",
    .compare = "This lists the measures; `differ` tests whether two groups of participants differ "
               "in them.",
    .options =
        OPTIONS(OPTION("by", OPTION_KEYS, "KEY", "a row for each value of this field or attribute",
                       .default_value = "session")),
    .needs = NEEDS_SESSIONS,
    .run = run_measures,
};

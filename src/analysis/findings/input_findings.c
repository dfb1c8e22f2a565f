#include "analysis/findings/input_findings.h"

#include "analysis/measures/measures.h"

/* The measures of each task, of the sessions that have keys or mouse events. */
typedef struct {
    const MeasureSums *sums;
    const StringTable *names;
} Tasks;

static SmallString whole(double number)
{
    return text_count(llround(number));
}

/* Names the tasks with the highest and the lowest figure. `unit` follows the first number. */
static void add_extremes(Findings *findings, Tasks tasks, Measure measure, const char *what,
                         const char *unit)
{
    size_t high = 0;
    size_t low = 0;
    double highest = -INFINITY;
    double lowest = INFINITY;
    for (size_t i = 0; i < tasks.names->count; i++) {
        double value = measure_value(&tasks.sums[i], measure);
        high = value > highest ? i : high;
        low = value < lowest ? i : low;
        highest = fmax(highest, value);
        lowest = fmin(lowest, value);
    }
    if (high == low || llround(highest) == llround(lowest))
        return;
    g_autofree char *high_name = mask_text(findings->masker, tasks.names->items[high]);
    g_autofree char *low_name = mask_text(findings->masker, tasks.names->items[low]);
    findings_add(findings, "%s ranges from %s %s in the task “%s” to %s in “%s”.", what,
                 whole(lowest).text, unit, low_name, whole(highest).text, high_name);
}

static void add_typing(Findings *findings, const MeasureSums *all, Tasks tasks)
{
    if (all->keys == 0)
        return;
    double rate = measure_value(all, MEASURE_KEYS_PER_MINUTE);
    double hold_ms = measure_value(all, MEASURE_HOLD_MS);
    findings_add(
        findings, "People press %s in %s%s%s.", text_quantity((uint64_t)all->keys, "key").text,
        text_quantity((uint64_t)all->key_sessions, "session").text,
        isnan(rate) ? "" : small_printf(", at %s a minute", whole(rate).text).text,
        isnan(hold_ms) ? "" : small_printf(", and hold each for a mean of %.0f ms", hold_ms).text);
    add_extremes(findings, tasks, MEASURE_KEYS_PER_MINUTE, "The rate of typing", "keys a minute");
}

static void add_pointing(Findings *findings, const MeasureSums *all, Tasks tasks)
{
    double path_px = measure_value(all, MEASURE_PATH_PX_PER_SESSION);
    if (isnan(path_px))
        return;
    findings_add(findings, "The mouse travels a mean of %s pixels a session, over %s%s.",
                 whole(path_px).text, text_quantity((uint64_t)all->path_sessions, "session").text,
                 all->clicks > 0
                     ? small_printf(", and there %s %s in all", all->clicks > 1 ? "are" : "is",
                                    text_quantity((uint64_t)all->clicks, "click").text)
                           .text
                     : "");
    add_extremes(findings, tasks, MEASURE_PATH_PX_PER_SESSION, "The mean path", "pixels");
    double slope = measure_value(all, MEASURE_FITTS_B_MS);
    if (slope > 0)
        findings_add(
            findings,
            "By Fitts's law, each bit of difficulty adds %.0f ms to a movement (R² = %.2f, "
            "over %s).",
            slope, measure_value(all, MEASURE_FITTS_R2),
            text_quantity((uint64_t)all->movements, "movement").text);
}

static void add_clicks(Findings *findings, SessionTotal clicks, const char *noun)
{
    if (clicks.total > 0)
        findings_add(findings, "There %s %s in the %s with mouse events that can show one.",
                     clicks.total > 1 ? "are" : "is",
                     text_quantity((uint64_t)clicks.total, noun).text,
                     text_quantity((uint64_t)clicks.sessions, "session").text);
}

bool findings_add_input(Findings *findings, const Study *study, bool with_marks, GError **error)
{
    const Selection *selection = study->selection;
    if (!study_first_with_channel(study, CHANNEL_KEYS) &&
        !study_first_with_channel(study, CHANNEL_MOUSE))
        return true;
    g_autofree const char **one_group = g_new0(const char *, selection->count);
    g_autofree const char **task_of = g_new0(const char *, selection->count);
    for (size_t i = 0; i < selection->count; i++) {
        const Session *session = &selection->sessions[i];
        if (session->counts[CHANNEL_KEYS] + session->counts[CHANNEL_MOUSE] > 0) {
            one_group[i] = "";
            task_of[i] = session->task;
        }
    }
    g_autoptr(StringTable) group = string_table_new();
    g_autoptr(StringTable) names = string_table_new();
    g_autofree MeasureSums *all = measures_by_group(study, one_group, group, error);
    g_autofree MeasureSums *sums = all ? measures_by_group(study, task_of, names, error) : NULL;
    if (!sums)
        return false;
    add_typing(findings, all, (Tasks){sums, names});
    add_pointing(findings, all, (Tasks){sums, names});
    if (with_marks) {
        add_clicks(findings, all->rage_clicks, "rage click");
        add_clicks(findings, all->dead_clicks, "dead click");
    }
    return true;
}

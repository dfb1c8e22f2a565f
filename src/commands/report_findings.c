#include "commands/report_findings.h"

enum { MAX_CHARTED_WEEKS = 16 };

/* A command's line for the scope's sessions, with some actions' titles (char *) as its arguments.
 */
static void add_journey_command(Report *report, const JourneyScope *scope, const char *command,
                                void *const *titles, size_t count)
{
    g_autoptr(GString) line = g_string_new(command);
    if (g_strcmp0(scope->condition, report->context->study.selection->condition) != 0) {
        g_autofree char *quoted = text_shell_word(scope->condition);
        g_string_append_printf(line, " --where %s", quoted);
    }
    g_string_append(line, count > 0 ? " --" : "");
    for (size_t i = 0; i < count; i++) {
        g_autofree char *quoted = text_shell_word(titles[i]);
        text_append_item(line, " ", quoted);
    }
    report_add_commandf(report, "%s", line->str);
}

static void add_funnels(Report *report, const JourneyScope *scope, const JourneyTopics *topics)
{
    const GPtrArray *steps = topics->funnel;
    if (steps->len < 2)
        return;
    report_add_section(report, "Funnel",
                       "The steps that nearly all the sessions with the goal take, in their order. "
                       "Other steps may lie between them. Each time is from the step before.");
    add_journey_command(report, scope, "funnel", steps->pdata, steps->len);
    if (!topics->funnel_key)
        return;
    g_autofree char *key = text_shell_word(topics->funnel_key);
    g_autofree char *command = g_strconcat("funnel --by ", key, NULL);
    add_journey_command(report, scope, command, steps->pdata, steps->len);
}

static void add_weeks(Report *report, const JourneyScope *scope, const JourneyTopics *topics)
{
    if (!topics->weekly_step || topics->weeks > MAX_CHARTED_WEEKS)
        return;
    bool has_entry =
        topics->funnel->len > 1 && !g_str_equal(topics->funnel->pdata[0], topics->weekly_step);
    void *steps[] = {has_entry ? topics->funnel->pdata[0] : "*", topics->weekly_step};
    report_add_section(report, "Week by week",
                       has_entry ? "Of the sessions that enter the funnel, the share that go on to "
                                   "the step that changed most."
                                 : "The share of sessions that go on from any step (*) to the one "
                                   "that changed most.");
    add_journey_command(report, scope, "funnel --by week", steps, G_N_ELEMENTS(steps));
}

void report_add_journeys(Report *report, Findings *findings, const JourneyScope *scope)
{
    const char *goal = option_text(report->context, "goal");
    g_auto(JourneyTopics) topics = {0};
    GError *error = NULL;
    if (scope->sessions == 0) {
        if (goal)
            fail_as(&report->error, ERROR_USAGE,
                    "--goal: these sessions have no journeys in common");
        return;
    }
    if (!findings_add_journeys(findings, &report->context->study, scope, goal, &topics, &error)) {
        if (goal && error_is(error, ERROR_USAGE))
            report->error = error;
        else
            report_add_failure(report, "paths", error);
        return;
    }
    add_funnels(report, scope, &topics);
    report_add_section(report, "Routes",
                       "A route is a session's whole list of actions. These are the commonest.");
    if (topics.shares_routes)
        add_journey_command(report, scope, "paths --top 10", NULL, 0);
    report_add_section(report, "Flow",
                       "What directly follows what, with how often and the median wait.");
    add_journey_command(report, scope, "flow --top 30", NULL, 0);
    report_add_section(report, "What goes with the goal",
                       "How often sessions reach the goal with and without each earlier action or "
                       "attribute. None of this shows a cause.");
    if (topics.has_drivers)
        add_journey_command(report, scope, "drivers --top 15",
                            &topics.funnel->pdata[topics.funnel->len - 1], 1);
    add_weeks(report, scope, &topics);
}

/* NaN if the table has no such column. */
static double number_at(const Table *table, size_t row, const char *key)
{
    size_t column = table_column(table, key);
    return column == NO_COLUMN ? NAN : value_number(table_cell(table, row, column));
}

void findings_add_recognition(Findings *findings, const Result *result)
{
    const Table *scores = result_table(result, 0);
    if (scores && scores->row_count == 1 && !isnan(number_at(scores, 0, "chance")))
        findings_add(findings,
                     "A model that never saw the participant tells the task from a window of %.0f "
                     "events with a macro F1 of %.3f, where chance is %.3f.",
                     number_at(scores, 0, "window"), number_at(scores, 0, "f1"),
                     number_at(scores, 0, "chance"));
}

void findings_add_gaze(Findings *findings, const Result *result)
{
    const Table *people = result_table(result, 0);
    double fixations = 0;
    double total_ms = 0;
    double saccades = 0;
    double pursuits = 0;
    for (size_t row = 0; people && row < people->row_count; row++) {
        double own = number_at(people, row, "fixations");
        fixations += own;
        total_ms += own > 0 ? own * number_at(people, row, "duration_ms") : 0;
        saccades += number_at(people, row, "saccades");
        pursuits += number_at(people, row, "pursuits");
    }
    SmallString pursuit = {""};
    if (pursuits > 0)
        pursuit = small_printf("%s, ", text_quantity((uint64_t)pursuits, "smooth pursuit").text);
    if (total_ms > 0 && saccades >= 0)
        findings_add(findings, "The gaze has %s, which last a mean of %.0f ms, %sand %s.",
                     text_quantity((uint64_t)fixations, "fixation").text, total_ms / fixations,
                     pursuit.text, text_quantity((uint64_t)saccades, "saccade").text);
}

void findings_add_goals(Findings *findings, const Result *result)
{
    enum { GOALS_NAMED = 3 };
    const Table *all = result_table(result, 0);
    g_autoptr(Table) goals =
        all && all->row_count > 1 ? mask_table(findings->masker, all, NULL) : NULL;
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
    for (size_t row = 0; goals && row < MIN(goals->row_count, GOALS_NAMED); row++) {
        double success = number_at(goals, row, "success");
        if (number_at(goals, row, "sessions") > 1)
            g_ptr_array_add(
                items,
                g_strdup_printf(
                    "“%s” (%s%s)", table_cell(goals, row, table_column(goals, "name")).text,
                    text_quantity((uint64_t)number_at(goals, row, "sessions"), "session").text,
                    isnan(success) ? ""
                                   : small_printf(", %.0f%% ending well", 100 * success).text));
    }
    g_autofree char *list = text_list(items, " and ");
    if (items->len > 0)
        findings_add(findings, "The commonest %s %s.",
                     items->len > 1 ? "goals seem to be" : "goal seems to be", list);
}

void report_insert_findings(Report *report, const Findings *findings, size_t block)
{
    size_t first = report->document->len;
    if (findings->sentences->len == 0)
        return;
    document_add(report->document, BLOCK_HEADING, "Findings");
    for (size_t i = 0; i < findings->sentences->len; i++)
        document_add(report->document, BLOCK_ITEM, "%s", (char *)findings->sentences->pdata[i]);
    if (findings->has_association)
        document_add(report->document, BLOCK_PARAGRAPH,
                     "What goes with the goal need not cause it.");
    document_move_tail(report->document, first, block);
}

#include "commands/report_comparisons.h"

#include "cli/condition.h"
#include "commands/completed_runs.h"

/* Whether the run's condition and the report's together choose the very sessions that it had. */
static bool lies_within_report(Report *report, const CompletedRun *run, const char *condition)
{
    const Selection *all = report->context->study.selection;
    if (!condition)
        return g_str_equal(run->selection, all->digest);
    if (!all->condition)
        return true;
    g_autoptr(GPtrArray) terms = condition_terms_new();
    condition_add(terms, all->condition);
    condition_add(terms, condition);
    g_autofree char *both = condition_text(terms);
    GError *error = NULL;
    g_autoptr(Selection) shared = command_prepare_condition(report->context, both, &error)
                                      ? study_select(&report->context->study, both, &error)
                                      : NULL;
    if (!shared)
        report_add_failure(report, condition, error);
    return shared && g_str_equal(run->selection, shared->digest);
}

/* "Tests of write and draw, where age > 30". The caller frees it. */
static char *subheading_of(const CompletedRun *run, const Invocation *invocation)
{
    static const char *const openings[RUN_KINDS] = {[RUN_GROUP_COMPARISON] = "Tests of ",
                                                    [RUN_ACTIVITY_COMPARISON] = "What separates ",
                                                    [RUN_TRAJECTORY_COMPARISON] =
                                                        "Mean trajectories"};
    g_autofree char *groups = text_list(invocation->arguments, " and ");
    const char *condition = invocation_value(invocation, "where");
    return g_strconcat(openings[run->kind], groups, condition ? ", where " : NULL, condition, NULL);
}

void report_add_comparisons(Report *report)
{
    report_add_section(report, "Comparisons",
                       "The comparisons that were run, in that order. Any correction of p covers "
                       "the tests of its own table, and not those of other tables.");
    g_autoptr(GPtrArray) runs = completed_comparisons_load(report->context->study.workspace);
    for (size_t i = 0; !report->error && i < runs->len; i++) {
        g_autoptr(Invocation) invocation = completed_run_invocation(runs->pdata[i]);
        if (!invocation ||
            !lies_within_report(report, runs->pdata[i], invocation_value(invocation, "where")))
            continue;
        g_autofree char *subheading = subheading_of(runs->pdata[i], invocation);
        report->subheading = subheading;
        Result *result = report_add_invocation(report, invocation);
        g_clear_pointer(&result, result_unref);
        report->subheading = NULL;
    }
}

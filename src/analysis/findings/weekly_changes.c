#include "analysis/findings/weekly_changes.h"

#include "analysis/findings/action_tallies.h"
#include "store/session_groups.h"

enum { MAX_CHANGES = 2, MAX_ACTIONS_BY_WEEKS = 10000000 };

/* The sessions with an action in one week, and in all the others. */
typedef struct {
    uint32_t action;
    size_t week;
    Proportion inside, outside;
    double p;
} WeekTest;

static bool is_rise(const WeekTest *test)
{
    return (double)test->inside.hits * (double)test->outside.total >
           (double)test->outside.hits * (double)test->inside.total;
}

/* With two weeks, a rise in one is as likely as the fall in the other, and is told first. */
static int compare_tests(const void *a, const void *b)
{
    const WeekTest *one = a;
    const WeekTest *other = b;
    if (is_rise(one) != is_rise(other))
        return ORDER(is_rise(other), is_rise(one));
    return ORDER(one->p, other->p);
}

/* An array of WeekTest, without their p, that the caller frees. */
static GArray *list_tests(const Journeys *weeks)
{
    const ActionLog *log = weeks->log;
    g_autoptr(GPtrArray) tallies = g_ptr_array_new_with_free_func(g_free);
    g_autofree size_t *totals = g_new0(size_t, log->action_count + 1);
    size_t sessions = 0;
    for (size_t week = 0; week < weeks->segments->count; week++) {
        bool is_dated = !g_str_equal(weeks->groups->items[week], NO_VALUE_NAME);
        ActionTally *own = is_dated ? action_tallies(&weeks->segments->items[week]) : NULL;
        g_ptr_array_add(tallies, own);
        sessions += own ? weeks->segments->items[week].sessions : 0;
        for (size_t i = 0; own && i < log->action_count; i++)
            totals[i] += own[i].with;
    }
    GArray *tests = g_array_new(false, false, sizeof(WeekTest));
    for (size_t week = 0; week < tallies->len; week++) {
        const ActionTally *own = tallies->pdata[week];
        size_t inside = weeks->segments->items[week].sessions;
        for (uint32_t i = 0; own && inside > 0 && inside < sessions && i < log->action_count; i++)
            if (totals[i] >= MIN_FINDING_SESSIONS && totals[i] < sessions)
                g_array_append_vals(
                    tests,
                    &(WeekTest){i, week, .inside = {own[i].with, inside},
                                .outside = {totals[i] - own[i].with, sessions - inside}},
                    1);
    }
    return tests;
}

static void run_tests(GArray *tests)
{
    g_autofree double *p = g_new(double, tests->len + 1);
    for (size_t i = 0; i < tests->len; i++)
        p[i] = fisher_exact_p(g_array_index(tests, WeekTest, i).inside,
                              g_array_index(tests, WeekTest, i).outside);
    holm_adjust(p, tests->len);
    for (size_t i = 0; i < tests->len; i++)
        g_array_index(tests, WeekTest, i).p = p[i];
    g_array_sort(tests, compare_tests);
}

static void add_change(Findings *findings, const Journeys *weeks, const WeekTest *test)
{
    const char *name = weeks->groups->items[test->week]; /* a date, or an attribute's value */
    g_autofree char *week = mask_attribute(findings->masker, name);
    g_autofree char *action = findings_action(findings, &weeks->log->actions[test->action]);
    findings_add(findings, "“%s” is unusually %s in %s %s: it is in %s, against %s at other times.",
                 action, is_rise(test) ? "common" : "rare",
                 strlen(name) == strlen("2024-03-25") && strchr(name, '-') ? "the week of" : "week",
                 week, prose_sessions(test->inside).text, prose_share(test->outside).text);
}

uint32_t findings_add_weekly_changes(Findings *findings, const Journeys *weeks, uint32_t goal)
{
    if (weeks->log->action_count * weeks->segments->count > MAX_ACTIONS_BY_WEEKS)
        return NO_ACTION;
    g_autoptr(GArray) tests = list_tests(weeks);
    run_tests(tests);
    g_autofree bool *told = g_new0(bool, weeks->log->action_count + 1);
    uint32_t first = NO_ACTION;
    for (size_t i = 0, added = 0; i < tests->len; i++) {
        const WeekTest *test = &g_array_index(tests, WeekTest, i);
        bool is_wanted = test->action == goal || (is_rise(test) && added < MAX_CHANGES);
        if (test->p >= FINDING_SIGNIFICANCE || told[test->action] || !is_wanted)
            continue;
        add_change(findings, weeks, test);
        told[test->action] = true;
        first = added++ == 0 ? test->action : first;
    }
    return first;
}

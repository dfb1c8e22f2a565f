#include "analysis/findings/goal_findings.h"

#include "analysis/journeys/attribute_drivers.h"
#include "store/session_groups.h"

enum { MAX_DRIVERS_OF_A_KIND = 2, MAX_FUNNEL_GROUPS = 4 };
#define MIN_DIFFERENCE 0.02 /* between two rates, which in a large log any can be significant */
#define MIN_GAIN 0.05       /* of an action, over the funnel's step that it follows */

static void add_largest_drop(Findings *findings, const ActionLog *log, const uint32_t *actions,
                             const FunnelStep *steps, size_t count)
{
    size_t worst = 1;
    for (size_t i = 2; i < count; i++)
        if (steps[i - 1].count - steps[i].count > steps[worst - 1].count - steps[worst].count)
            worst = i;
    Proportion lost = {steps[worst - 1].count - steps[worst].count, steps[worst - 1].count};
    if (lost.hits < MIN_FINDING_SESSIONS)
        return;
    g_autofree char *from = findings_action(findings, &log->actions[actions[worst - 1]]);
    g_autofree char *to = findings_action(findings, &log->actions[actions[worst]]);
    findings_add(
        findings,
        "That funnel loses most after “%s”: of the sessions that get there, %s do not go on "
        "to “%s”.",
        from, prose_share(lost).text, to);
}

static void add_funnel(Findings *findings, const Segment *segment, const GArray *actions, Job *job)
{
    g_autofree FunnelStep *steps = funnel_of_actions(segment, actions, job);
    if (!steps || actions->len < 2 || steps->count == 0)
        return;
    const uint32_t *first = &g_array_index(actions, uint32_t, 0);
    g_autofree char *route = findings_route(findings, segment->log, first, actions->len);
    findings_add(findings, "The main funnel is %s. Of the sessions that enter it, %s complete it.",
                 route,
                 prose_share((Proportion){steps[actions->len - 1].count, steps->count}).text);
    if (actions->len > 2)
        add_largest_drop(findings, segment->log, first, steps, actions->len);
}

static void add_driver(Findings *findings, const ActionLog *log, const Drivers *drivers,
                       const Driver *driver, const char *goal)
{
    g_autofree char *subject = NULL;
    if (driver->action != NO_ACTION) {
        g_autofree char *name = findings_action(findings, &log->actions[driver->action]);
        subject = g_strdup_printf("with “%s” on the way reach “%s”", name, goal);
    } else {
        g_autofree char *key = mask_text(findings->masker, driver->key);
        g_autofree char *value = mask_attribute(findings->masker, driver->value);
        subject = g_strdup_printf("with %s%s%s reach “%s”", key,
                                  strchr("<>", *driver->value) ? " " : " = ", value, goal);
    }
    findings->has_association = true;
    Proportion others = {drivers->reached - driver->reached, drivers->sessions - driver->sessions};
    findings_add(findings, "Sessions %s %s often: %s, against %s of the others.", subject,
                 driver->rate_with > driver->rate_without ? "more" : "less",
                 prose_share((Proportion){driver->reached, driver->sessions}).text,
                 prose_share(others).text);
}

/* Whether an action goes with the goal only because it lies far along the funnel: it is a step of
 * that, or follows one whose own rate of completion is much the same. */
static bool just_marks_progress(const Segment *segment, const GArray *funnel, const Driver *driver,
                                Job *job)
{
    const uint32_t *steps = &g_array_index(funnel, uint32_t, 0);
    for (size_t i = 0; i < funnel->len; i++)
        if (steps[i] == driver->action)
            return true;
    if (driver->rate_with < driver->rate_without)
        return false;
    g_autoptr(GArray) pair = g_array_new(false, false, sizeof(uint32_t));
    g_array_append_vals(pair, (uint32_t[]){0, driver->action}, 2);
    for (size_t i = funnel->len - 1; i-- > 0;) {
        g_array_index(pair, uint32_t, 0) = steps[i];
        g_autofree FunnelStep *followed = funnel_of_actions(segment, pair, job);
        if (!followed || (double)followed[1].count < (1 - MIN_GAIN) * (double)driver->sessions)
            continue;
        g_array_index(pair, uint32_t, 1) = steps[funnel->len - 1];
        g_autofree FunnelStep *completed = funnel_of_actions(segment, pair, job);
        return completed &&
               driver->rate_with < (double)completed[1].count / (double)completed->count + MIN_GAIN;
    }
    return false;
}

static void add_commonest_exit(Findings *findings, const ActionLog *log, const Drivers *drivers)
{
    g_autofree size_t *endings = g_new0(size_t, log->action_count + 1);
    uint32_t most = 0;
    for (size_t i = 0; i < drivers->runs->len; i++) {
        const MatchRun *run = &g_array_index(drivers->runs, MatchRun, i);
        if (run->match.found || run->sessions.variant->length == 0)
            continue;
        uint32_t ending = variant_ending(log, run->sessions.variant);
        endings[ending] += run->sessions.count;
        most = endings[ending] > endings[most] ? ending : most;
    }
    g_autofree char *name = findings_action(findings, &log->actions[most]);
    if (endings[most] >= MIN_FINDING_SESSIONS)
        findings_add(
            findings, "The sessions that miss the goal most often end at “%s”: %s.", name,
            prose_share((Proportion){endings[most], drivers->sessions - drivers->reached}).text);
}

/* A table shows its groups' names unmasked, so each value must be harmless. */
static bool suits_a_chart(const Findings *findings, const Study *study, const char *key)
{
    g_autoptr(SessionGroups) groups = session_groups_load(study->workspace, key);
    if (!groups || groups->names->count > MAX_FUNNEL_GROUPS)
        return false;
    for (size_t i = 0; i < groups->names->count; i++) {
        g_autofree char *shown = mask_attribute(findings->masker, groups->names->items[i]);
        if (!g_str_equal(shown, groups->names->items[i]))
            return false;
    }
    return true;
}

static void add_drivers(Findings *findings, const Study *study, const Segment *segment,
                        Drivers *drivers, const GArray *funnel, JourneyTopics *topics)
{
    const ActionLog *log = segment->log;
    g_ptr_array_unref(drivers_add_attributes(drivers, study));
    drivers_test(drivers);
    g_autofree char *goal =
        findings_action(findings, &log->actions[g_array_index(funnel, uint32_t, funnel->len - 1)]);
    g_autoptr(StringTable) keys = string_table_new();
    size_t actions = 0;
    for (size_t i = 0; i < drivers->items->len; i++) {
        const Driver *driver = &g_array_index(drivers->items, Driver, i);
        if (driver->p_holm >= FINDING_SIGNIFICANCE)
            break;
        topics->has_drivers = true;
        bool is_action = driver->action != NO_ACTION;
        if ((is_action ? actions : keys->count) == MAX_DRIVERS_OF_A_KIND ||
            fabs(driver->rate_with - driver->rate_without) < MIN_DIFFERENCE)
            continue;
        if (is_action ? just_marks_progress(segment, funnel, driver, study->job)
                      : string_table_find(keys, driver->key) != NO_STRING)
            continue;
        add_driver(findings, log, drivers, driver, goal);
        actions += is_action;
        if (!is_action)
            string_table_add(keys, driver->key);
    }
    for (size_t i = 0; i < keys->count && !topics->funnel_key; i++)
        if (suits_a_chart(findings, study, keys->items[i]))
            topics->funnel_key = g_strdup(keys->items[i]);
}

void findings_add_goal(Findings *findings, const Study *study, const Segment *segment, Goal goal,
                       JourneyTopics *topics)
{
    static const char *const reasons[] = {
        [GOAL_GIVEN] = "the goal",
        [GOAL_BY_NAME] = "whose name suggests that it is the goal",
        [GOAL_BY_ENDING] = "a common ending that is taken here as the goal"};
    const ActionLog *log = segment->log;
    g_auto(ActionChain) chain = action_chain_new(log, &goal.action, 1);
    if (!chain.matcher)
        return;
    g_autoptr(Drivers) drivers = drivers_new(chain.matcher, segment, study->job);
    g_autofree char *name = findings_action(findings, &log->actions[goal.action]);
    findings_add(findings, "%s %s “%s”, %s.",
                 prose_sessions((Proportion){drivers->reached, drivers->sessions}).text,
                 drivers->reached == 1 ? "reaches" : "reach", name, reasons[goal.reason]);
    g_autoptr(GArray) funnel = main_funnel(segment, goal.action, study->job);
    for (size_t i = 0; i < funnel->len; i++)
        g_ptr_array_add(topics->funnel,
                        g_strdup(log->actions[g_array_index(funnel, uint32_t, i)].title));
    add_funnel(findings, segment, funnel, study->job);
    add_commonest_exit(findings, log, drivers);
    if (drivers->reached < drivers->sessions && !job_cancelled(study->job))
        add_drivers(findings, study, segment, drivers, funnel, topics);
}

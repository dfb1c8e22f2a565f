#include "journeys/drivers.h"

#include "data/value.h"
#include "stats/contingency.h"

/* As in PostHog, a driver needs 25 sessions, or 2% of all if that is fewer. */
enum { ENOUGH_SESSIONS = 25, ENOUGH_PERCENT = 2 };
/* An attribute restates the goal if guessing by it leaves under this share of the mistakes. */
#define RESTATING_MISTAKES 0.02

typedef struct {
    size_t sessions, reached;
} Tally;

static bool is_testable(const Drivers *drivers, size_t sessions)
{
    size_t fewer = MIN(sessions, drivers->sessions - sessions);
    return fewer > 0 &&
           (fewer >= ENOUGH_SESSIONS || 100 * fewer >= ENOUGH_PERCENT * drivers->sessions);
}

static void add_driver(Drivers *drivers, Driver driver, Tally tally)
{
    driver.sessions = tally.sessions;
    driver.reached = tally.reached;
    if (is_testable(drivers, tally.sessions))
        g_array_append_val(drivers->items, driver);
}

/* The terms (int) that must be absent to the session's end, so that only its end settles the goal.
 */
static GArray *absent_terms(const SequencePattern *pattern)
{
    GArray *terms = g_array_new(false, false, sizeof(int));
    for (size_t i = 0; i < pattern->chains->len; i++) {
        const Chain *chain = &g_array_index(pattern->chains, Chain, i);
        int last = g_array_index(chain->steps, ChainStep, chain->steps->len - 1).term;
        if (chain->negated && last >= 0)
            g_array_append_val(terms, last);
        for (size_t k = 0; !chain->negated && k < chain->absences->len; k++)
            if (!g_array_index(chain->absences, Absence, k).before)
                g_array_append_val(terms, g_array_index(chain->absences, Absence, k).term);
    }
    return terms;
}

/* The first position that no longer counts as before the goal. `spans` is scratch space. */
static uint32_t horizon_of(const PatternMatcher *goal, const ActionLog *log, const MatchRun *run,
                           const GArray *absent, GArray *spans)
{
    uint32_t horizon = run->sessions.variant->length + 1;
    for (size_t i = 0; i < absent->len; i++) {
        term_find(pattern_matcher_term(goal, g_array_index(absent, int, i)), log,
                  run->sessions.variant, spans);
        horizon = spans->len > 0 ? MIN(horizon, g_array_index(spans, StepSpan, 0).first) : horizon;
    }
    return absent->len == 0 && run->match.found ? run->match.last : horizon;
}

/* A flag for each action that the goal names. The caller frees the array. */
static bool *goal_actions(const PatternMatcher *goal, const ActionLog *log)
{
    bool *named = g_new0(bool, log->action_count + 1);
    for (int i = 0; i < (int)pattern_matcher_pattern(goal)->terms->len; i++)
        for (size_t k = 0; k < log->action_count; k++)
            named[k] |= pattern_matcher_term(goal, i)->names[k];
    return named;
}

Drivers *drivers_new(PatternMatcher *goal, const Segment *segment, const Job *job)
{
    const ActionLog *log = segment->log;
    Drivers *drivers = g_new(Drivers, 1);
    *drivers = (Drivers){g_array_new(false, false, sizeof(Driver)), segment->sessions, 0,
                         pattern_matcher_run(goal, segment, job), g_string_chunk_new(256)};
    g_autoptr(GArray) absent = absent_terms(pattern_matcher_pattern(goal));
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(StepSpan));
    g_autofree Tally *tallies = g_new0(Tally, log->action_count + 1);
    g_autofree size_t *counted =
        g_new0(size_t, log->action_count + 1); /* in which run last, plus one */
    for (size_t i = 0; i < drivers->runs->len; i++) {
        const MatchRun *run = &g_array_index(drivers->runs, MatchRun, i);
        size_t reached = run->match.found ? run->sessions.count : 0;
        drivers->reached += reached;
        for (uint32_t position = 1, horizon = horizon_of(goal, log, run, absent, spans);
             position < horizon; position++) {
            uint32_t action = variant_step(log, run->sessions.variant, position)->action;
            if (action == NO_ACTION || counted[action] == i + 1)
                continue;
            counted[action] = i + 1;
            tallies[action].sessions += run->sessions.count;
            tallies[action].reached += reached;
        }
    }
    g_autofree bool *named = goal_actions(goal, log);
    for (uint32_t action = 0; action < log->action_count; action++)
        if (!named[action])
            add_driver(drivers, (Driver){.action = action}, tallies[action]);
    return drivers;
}

void drivers_free(Drivers *drivers)
{
    g_array_unref(drivers->items);
    g_array_unref(drivers->runs);
    g_string_chunk_free(drivers->strings);
    g_free(drivers);
}

/* Values that too few sessions have are pooled, or a session's own id would explain everything. */
static bool restates_goal(const Drivers *drivers, const Tally *tallies, size_t count)
{
    Tally rare = {0};
    size_t mistakes = 0;
    for (const Tally *tally = tallies; tally < tallies + count; tally++) {
        if (is_testable(drivers, tally->sessions))
            mistakes += MIN(tally->reached, tally->sessions - tally->reached);
        else
            rare = (Tally){rare.sessions + tally->sessions, rare.reached + tally->reached};
    }
    mistakes += MIN(rare.reached, rare.sessions - rare.reached);
    return (double)mistakes <
           RESTATING_MISTAKES * (double)MIN(drivers->reached, drivers->sessions - drivers->reached);
}

bool drivers_add_attribute(Drivers *drivers, const char *key, const uint32_t *value_of,
                           const StringTable *values)
{
    g_autofree Tally *tallies = g_new0(Tally, values->count + 1); /* the last is for no value */
    for (size_t i = 0; i < drivers->runs->len; i++) {
        const MatchRun *run = &g_array_index(drivers->runs, MatchRun, i);
        for (uint32_t k = 0; k < run->sessions.count; k++) {
            uint32_t value = value_of[run->sessions.variant->session_ids[run->sessions.members[k]]];
            Tally *tally = &tallies[MIN(value, values->count)];
            tally->sessions++;
            tally->reached += run->match.found;
        }
    }
    if (restates_goal(drivers, tallies, values->count + 1))
        return false;
    for (uint32_t value = 0; value < values->count; value++)
        if (is_testable(drivers, tallies[value].sessions))
            add_driver(
                drivers,
                (Driver){NO_ACTION, g_string_chunk_insert_const(drivers->strings, key),
                         .value = g_string_chunk_insert(drivers->strings, values->items[value])},
                tallies[value]);
    return true;
}

/* Many p-values are too small for a double, so the strength of the association breaks ties. */
static int compare_drivers(const void *a, const void *b)
{
    const Driver *one = a;
    const Driver *other = b;
    return one->p != other->p ? ORDER(one->p, other->p)
                              : ORDER(fabs(log(other->odds_ratio)), fabs(log(one->odds_ratio)));
}

void drivers_test(Drivers *drivers)
{
    GArray *items = drivers->items;
    g_autofree double *p = g_new(double, items->len + 1);
    for (size_t i = 0; i < items->len; i++) {
        Driver *driver = &g_array_index(items, Driver, i);
        Proportion with = {driver->reached, driver->sessions};
        Proportion without = {drivers->reached - driver->reached,
                              drivers->sessions - driver->sessions};
        driver->rate_with = (double)with.hits / (double)with.total;
        driver->rate_without = (double)without.hits / (double)without.total;
        driver->odds_ratio = smoothed_odds_ratio(with, without);
        p[i] = driver->p = fisher_exact_p(with, without);
    }
    holm_adjust(p, items->len);
    for (size_t i = 0; i < items->len; i++)
        g_array_index(items, Driver, i).p_holm = p[i];
    g_array_sort(items, compare_drivers);
}

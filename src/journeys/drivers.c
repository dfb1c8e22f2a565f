#include "journeys/drivers.h"

#include "data/value.h"
#include "stats/contingency.h"

/* As in PostHog, a driver needs 25 sessions, or 2% of all if that is fewer. */
enum { ENOUGH_SESSIONS = 25, ENOUGH_PERCENT = 2 };
/* An attribute restates an outcome if guessing by it leaves under this share of the mistakes. */
#define RESTATING_MISTAKES 0.02
#define CHANCE 0.05
enum { MAX_OUTCOMES = 8 };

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

typedef struct {
    Tally before;   /* the sessions that have the action before their horizon */
    Tally later;    /* those that have it only from there on */
    size_t counted; /* in which run last, plus one */
    uint32_t bit;   /* in the Drivers' `outcomes`, or 0 */
} ActionTally;

static void tally_actions(Drivers *drivers, const PatternMatcher *goal, const ActionLog *log,
                          ActionTally *tallies)
{
    g_autoptr(GArray) absent = absent_terms(pattern_matcher_pattern(goal));
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(StepSpan));
    for (size_t i = 0; i < drivers->runs->len; i++) {
        const MatchRun *run = &g_array_index(drivers->runs, MatchRun, i);
        size_t reached = run->match.found ? run->sessions.count : 0;
        drivers->reached += reached;
        uint32_t horizon = horizon_of(goal, log, run, absent, spans);
        for (uint32_t position = 1; position <= run->sessions.variant->length; position++) {
            uint32_t action = variant_step(log, run->sessions.variant, position)->action;
            if (action == NO_ACTION || tallies[action].counted == i + 1)
                continue;
            ActionTally *tally = &tallies[action];
            tally->counted = i + 1;
            Tally *side = position < horizon ? &tally->before : &tally->later;
            *side = (Tally){side->sessions + run->sessions.count, side->reached + reached};
        }
    }
}

static void list_outcomes(Drivers *drivers, const ActionLog *log, ActionTally *tallies)
{
    for (drivers->outcome_count = 1; drivers->outcome_count < MAX_OUTCOMES;
         drivers->outcome_count++) {
        ActionTally *commonest = NULL;
        for (ActionTally *tally = tallies; tally < tallies + log->action_count; tally++)
            if (!tally->bit && tally->later.sessions > tally->before.reached &&
                (!commonest || tally->later.sessions > commonest->later.sessions))
                commonest = tally;
        if (!commonest)
            break;
        commonest->bit = 1U << drivers->outcome_count;
    }
    drivers->outcomes = g_new(uint32_t, drivers->runs->len + 1);
    for (size_t i = 0; i < drivers->runs->len; i++) {
        const MatchRun *run = &g_array_index(drivers->runs, MatchRun, i);
        drivers->outcomes[i] = run->match.found;
        for (uint32_t position = 1; position <= run->sessions.variant->length; position++) {
            uint32_t action = variant_step(log, run->sessions.variant, position)->action;
            drivers->outcomes[i] |= action == NO_ACTION ? 0 : tallies[action].bit;
        }
    }
}

/* 1 or -1 if the sessions reach the goal more or less often than the others, beyond chance; else 0.
 */
static int direction_of(const Drivers *drivers, Tally tally)
{
    Proportion with = {tally.reached, tally.sessions};
    Proportion without = {drivers->reached - tally.reached, drivers->sessions - tally.sessions};
    return fisher_exact_p(with, without) < CHANCE
               ? ORDER(with.hits * without.total, without.hits * with.total)
               : 0;
}

/* Sessions that miss the goal are not cut short, so whatever comes late in all sessions, such as a
 * logout, would seem to go with missing it. */
static bool is_due_to_cutting(const Drivers *drivers, const ActionTally *tally)
{
    int direction = tally->later.sessions > 0 ? direction_of(drivers, tally->before) : 0;
    Tally whole = {tally->before.sessions + tally->later.sessions,
                   tally->before.reached + tally->later.reached};
    bool is_cut_from_reached = tally->later.reached > 0;
    return direction == (is_cut_from_reached ? -1 : 1) && direction_of(drivers, whole) != direction;
}

Drivers *drivers_new(PatternMatcher *goal, const Segment *segment, const Job *job)
{
    const ActionLog *log = segment->log;
    Drivers *drivers = g_new(Drivers, 1);
    *drivers = (Drivers){.items = g_array_new(false, false, sizeof(Driver)),
                         .sessions = segment->sessions,
                         .runs = pattern_matcher_run(goal, segment, job),
                         .strings = g_string_chunk_new(256)};
    g_autofree ActionTally *tallies = g_new0(ActionTally, log->action_count + 1);
    tally_actions(drivers, goal, log, tallies);
    list_outcomes(drivers, log, tallies);
    g_autofree bool *named = goal_actions(goal, log);
    for (uint32_t action = 0; action < log->action_count; action++)
        if (!named[action] && !is_due_to_cutting(drivers, &tallies[action]))
            add_driver(drivers, (Driver){.action = action}, tallies[action].before);
    return drivers;
}

void drivers_free(Drivers *drivers)
{
    g_array_unref(drivers->items);
    g_array_unref(drivers->runs);
    g_free(drivers->outcomes);
    g_string_chunk_free(drivers->strings);
    g_free(drivers);
}

/* Values that too few sessions have are pooled, or a session's own id would explain everything. */
static bool restates_outcome(const Drivers *drivers, const Tally *tallies, size_t count)
{
    Tally rare = {0};
    size_t mistakes = 0;
    size_t reached = 0;
    for (const Tally *tally = tallies; tally < tallies + count; tally++) {
        reached += tally->reached;
        if (is_testable(drivers, tally->sessions))
            mistakes += MIN(tally->reached, tally->sessions - tally->reached);
        else
            rare = (Tally){rare.sessions + tally->sessions, rare.reached + tally->reached};
    }
    mistakes += MIN(rare.reached, rare.sessions - rare.reached);
    return (double)mistakes <
           RESTATING_MISTAKES * (double)MIN(reached, drivers->sessions - reached);
}

/* How often the sessions of each value have this outcome. The last of the `count` is for no value.
 * The caller frees the array. */
static Tally *tally_values(const Drivers *drivers, const uint32_t *value_of, size_t count,
                           size_t outcome)
{
    Tally *tallies = g_new0(Tally, count);
    for (size_t i = 0; i < drivers->runs->len; i++) {
        VariantSessions sessions = g_array_index(drivers->runs, MatchRun, i).sessions;
        for (uint32_t k = 0; k < sessions.count; k++) {
            Tally *tally = &tallies[MIN(
                value_of[sessions.variant->session_ids[sessions.members[k]]], count - 1)];
            tally->sessions++;
            tally->reached += drivers->outcomes[i] >> outcome & 1;
        }
    }
    return tallies;
}

bool drivers_add_attribute(Drivers *drivers, const char *key, const uint32_t *value_of,
                           const StringTable *values)
{
    g_autofree Tally *tallies = tally_values(drivers, value_of, values->count + 1, 0);
    for (size_t outcome = 0; outcome < drivers->outcome_count; outcome++) {
        g_autofree Tally *later =
            outcome ? tally_values(drivers, value_of, values->count + 1, outcome) : NULL;
        if (restates_outcome(drivers, later ? later : tallies, values->count + 1))
            return false;
    }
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

#include "analysis/findings/journey_findings.h"

#include "analysis/findings/goal_findings.h"
#include "analysis/findings/weekly_changes.h"
#include "journeys/flow.h"
#include "journeys/frustration.h"
#include "journeys/paths.h"

enum { MAX_ROUTE_STEPS = 12, COMMON_PERCENT = 5 };

void journey_topics_clear(JourneyTopics *topics)
{
    g_clear_pointer(&topics->funnel, g_ptr_array_unref);
    g_free(topics->funnel_key);
    g_free(topics->weekly_step);
}

/* Returns whether any route is shared. */
static bool add_commonest_route(Findings *findings, const Segment *segment,
                                const JourneyScope *scope, Job *job)
{
    g_auto(Paths) paths = paths_count(segment, NULL, NULL, job);
    if (job_cancelled(job))
        return false;
    g_autofree char *site = scope->interface ? mask_text(findings->masker, scope->interface) : NULL;
    g_autofree char *sessions =
        g_strconcat(text_quantity(paths.sessions, "session").text, site ? " on " : "", site, NULL);
    if (paths.paths->len == paths.sessions) {
        findings_add(findings, "No two of the %s take the same route.", sessions);
        return false;
    }
    const Path *first = &g_array_index(paths.paths, Path, 0);
    size_t length = sequence_length(paths.actions, first->number);
    g_autofree char *route =
        findings_route(findings, segment->log, sequence_at(paths.actions, first->number),
                       MIN(length, MAX_ROUTE_STEPS));
    bool is_tie = paths.paths->len > 1 && first[1].sessions == first->sessions;
    findings_add(findings, "The %s take %s. %s commonest, in %s (%s), is %s%s%s.", sessions,
                 text_quantity(paths.paths->len, "route").text, is_tie ? "One of the" : "The",
                 prose_count(first->sessions).text,
                 prose_percent((Proportion){first->sessions, paths.sessions}).text,
                 length == 1 ? "just " : "", route,
                 length > MAX_ROUTE_STEPS ? small_printf(" → … (%zu steps)", length).text : "");
    return true;
}

static size_t common_sessions(const Segment *segment)
{
    return MAX(segment->sessions * COMMON_PERCENT / 100, MIN_FINDING_SESSIONS);
}

static void add_loop(Findings *findings, const Segment *segment, const ActionTally *tallies)
{
    uint32_t most = 0;
    for (uint32_t i = 1; i < segment->log->action_count; i++)
        most = tallies[i].repeating > tallies[most].repeating ? i : most;
    if (tallies[most].repeating < common_sessions(segment))
        return;
    g_autofree char *name = findings_action(findings, &segment->log->actions[most]);
    g_autofree char *returns =
        g_strdup_printf(", and %s of those come back to it after another step",
                        tallies[most].returning == tallies[most].repeating
                            ? "all"
                            : prose_count(tallies[most].returning).text);
    findings_add(findings, "The step most widely repeated is “%s”: %s have it more than once%s.",
                 name,
                 prose_sessions((Proportion){tallies[most].repeating, segment->sessions}).text,
                 tallies[most].returning > 1 ? returns : "");
}

static void add_longest_wait(Findings *findings, const Segment *segment, const GArray *edges)
{
    const FlowEdge *longest = NULL;
    double shortest_ms = INFINITY;
    for (size_t i = 0; i < edges->len; i++) {
        const FlowEdge *edge = &g_array_index(edges, FlowEdge, i);
        if (edge->sessions < common_sessions(segment) || isnan(edge->median_ms))
            continue;
        longest = !longest || edge->median_ms > longest->median_ms ? edge : longest;
        shortest_ms = fmin(shortest_ms, edge->median_ms);
    }
    if (!longest || longest->median_ms == shortest_ms)
        return;
    g_autofree char *from = findings_action(findings, &segment->log->actions[longest->from]);
    g_autofree char *to = findings_action(findings, &segment->log->actions[longest->to]);
    findings_add(
        findings,
        "The longest common wait is from “%s” to %s“%s”: a median of %s, in the %s that go "
        "straight from one to the other.",
        from, longest->from == longest->to ? "another " : "", to,
        prose_duration(longest->median_ms).text, text_quantity(longest->sessions, "session").text);
}

/* For commands, which have no goal or route to speak of. The edges are the commonest first. */
static void add_commonest_pair(Findings *findings, const Segment *segment, const GArray *edges)
{
    for (size_t i = 0; i < edges->len; i++) {
        const FlowEdge *edge = &g_array_index(edges, FlowEdge, i);
        if (edge->from == NO_ACTION || edge->to == NO_ACTION || edge->from == edge->to)
            continue;
        g_autofree char *from = findings_action(findings, &segment->log->actions[edge->from]);
        g_autofree char *to = findings_action(findings, &segment->log->actions[edge->to]);
        if (edge->sessions >= MIN_FINDING_SESSIONS)
            findings_add(
                findings,
                "The commonest pair of different actions is “%s” and then “%s”: %s, in %s.", from,
                to, text_quantity(edge->count, "time").text,
                prose_sessions((Proportion){edge->sessions, segment->sessions}).text);
        return;
    }
}

/* `noun` names the mark. */
static void add_mark(Findings *findings, const Segment *segment, Mark mark, const char *noun)
{
    const ActionLog *log = segment->log;
    g_autofree size_t *by_action = g_new0(size_t, log->action_count + 1);
    size_t sessions = 0;
    size_t total = 0;
    uint32_t most = 0;
    for (size_t i = 0; i < segment->variant_count; i++) {
        VariantSessions some = segment->variants[i];
        size_t before = total;
        for (size_t position = 1; position <= some.variant->length; position++) {
            const StepType *step = variant_step(log, some.variant, position);
            total += step->marks & mark ? some.count : 0;
            by_action[step->action] += step->marks & mark ? some.count : 0;
            most = by_action[step->action] > by_action[most] ? step->action : most;
        }
        sessions += total > before ? some.count : 0;
    }
    if (total == 0)
        return;
    const char *label = log->actions[most].label;
    g_autofree char *element = label ? mask_text(findings->masker, label) : NULL;
    g_autofree char *place = g_strdup_printf(
        ", %s on “%s”", by_action[most] == total ? "all" : prose_count(by_action[most]).text,
        element ? element : "");
    findings_add(findings, "%s %s a %s: %s in all%s.",
                 prose_sessions((Proportion){sessions, segment->sessions}).text,
                 sessions == 1 ? "has" : "have", noun, prose_count(total).text,
                 element && total > 1 ? place : "");
}

static bool find_goal(const Journeys *journeys, const ActionTally *tallies, const char *name,
                      uint32_t *goal, GError **error)
{
    g_autoptr(BoundTerm) term = journeys_step(journeys, 0);
    size_t found = 0;
    for (uint32_t i = 0; i < journeys->log->action_count; i++) {
        if (term->names[i] && tallies[i].with > 0) {
            *goal = i;
            found++;
        }
    }
    return found == 1 ||
           fail_as(error, ERROR_USAGE,
                   "--goal takes one action, and \"%s\" is %zu of these sessions'", name, found);
}

static void add_weeks(Findings *findings, const Study *study, const JourneyScope *scope,
                      uint32_t goal, JourneyTopics *topics)
{
    /* It fails where the sessions have no dates. */
    g_autoptr(Journeys) weeks =
        journeys_open(study, (JourneyRequest){.condition = scope->condition, .by = "week"}, NULL);
    uint32_t action = weeks ? findings_add_weekly_changes(findings, weeks, goal) : NO_ACTION;
    if (action == NO_ACTION)
        return;
    topics->weekly_step = g_strdup(weeks->log->actions[action].title);
    for (size_t i = 0; i < weeks->segments->count; i++)
        topics->weeks += weeks->segments->items[i].sessions > 0;
}

bool findings_add_journeys(Findings *findings, const Study *study, const JourneyScope *scope,
                           const char *goal_name, JourneyTopics *topics, GError **error)
{
    topics->funnel = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *quoted = goal_name ? pattern_quote(goal_name) : NULL;
    JourneyRequest request = {.condition = scope->condition,
                              .patterns = (const char *[]){quoted},
                              .pattern_count = goal_name != NULL,
                              .are_steps = true};
    g_autoptr(Journeys) journeys = journeys_open(study, request, error);
    if (!journeys)
        return false;
    const Segment *segment = journeys->segments->items;
    g_autofree ActionTally *tallies = action_tallies(segment);
    Goal goal = {NO_ACTION, GOAL_GIVEN};
    if (goal_name && !find_goal(journeys, tallies, goal_name, &goal.action, error))
        return false;
    if (!goal_name && scope->has_goals)
        goal = likely_goal(segment, tallies);
    g_autoptr(GArray) edges = flow_count(segment, NULL, study->job);
    if (scope->has_goals)
        topics->shares_routes = add_commonest_route(findings, segment, scope, study->job);
    else
        add_commonest_pair(findings, segment, edges);
    if (goal.action != NO_ACTION)
        findings_add_goal(findings, study, segment, goal, topics);
    add_loop(findings, segment, tallies);
    if (scope->has_goals)
        add_longest_wait(findings, segment, edges);
    add_mark(findings, segment, MARK_RAGE, "rage click");
    add_mark(findings, segment, MARK_DEAD, "dead click");
    g_clear_pointer(&journeys, journeys_free); /* its log goes back into the cache */
    add_weeks(findings, study, scope, goal.action, topics);
    return job_check(study->job, error) && workspace_check(study->workspace, error);
}

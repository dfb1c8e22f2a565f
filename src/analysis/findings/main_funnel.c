#include "analysis/findings/main_funnel.h"

#include "analysis/findings/findings.h"
#include "text/event_phrases.h"

enum { MAX_STEPS = 8, MAX_CANDIDATES = 20, MIN_GOAL_SESSIONS = 2 };
#define MIN_COVERAGE 0.85 /* of the sessions that reach the goal */

Goal likely_goal(const Segment *segment, const ActionTally *tallies)
{
    const ActionLog *log = segment->log;
    uint32_t named = NO_ACTION;
    uint32_t ending = NO_ACTION;
    EventSense best = SENSE_COMPLETION;
    for (uint32_t i = 0; i < log->action_count; i++) {
        const Action *action = &log->actions[i];
        if (tallies[i].with < MIN_GOAL_SESSIONS || 2 * tallies[i].starting > tallies[i].with)
            continue;
        EventSense sense = MAX(event_name_sense(action->name),
                               action->label ? event_name_sense(action->label) : SENSE_BOOKKEEPING);
        if (sense > best ||
            (sense == best && (named == NO_ACTION || tallies[i].with > tallies[named].with))) {
            named = i;
            best = sense;
        }
        if (sense == SENSE_PLAIN && 5 * tallies[i].ending >= segment->sessions &&
            tallies[i].ending >= MIN_FINDING_SESSIONS &&
            (ending == NO_ACTION || tallies[i].ending > tallies[ending].ending))
            ending = i;
    }
    return named != NO_ACTION ? (Goal){named, GOAL_BY_NAME} : (Goal){ending, GOAL_BY_ENDING};
}

ActionChain action_chain_new(const ActionLog *log, const uint32_t *actions, size_t count)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *step = pattern_quote(log->actions[actions[i]].title);
        text_append_item(text, " .. ", step);
    }
    SequencePattern *pattern = sequence_pattern_parse(text->str, NULL);
    return (ActionChain){pattern,
                         pattern ? pattern_matcher_new(pattern, log, NO_LIMIT, NULL) : NULL};
}

void action_chain_clear(ActionChain *chain)
{
    g_clear_pointer(&chain->matcher, pattern_matcher_free);
    g_clear_pointer(&chain->pattern, sequence_pattern_free);
}

FunnelStep *funnel_of_actions(const Segment *segment, const GArray *actions, Job *job)
{
    g_auto(ActionChain) chain =
        action_chain_new(segment->log, &g_array_index(actions, uint32_t, 0), actions->len);
    return chain.matcher ? funnel_count(&(Funnel){chain.matcher, NO_LIMIT, NULL}, segment, job)
                         : NULL;
}

/* An action that comes before the goal. */
typedef struct {
    uint32_t action;
    size_t sessions;        /* in which it does */
    double positions;       /* the sum over those of its first position */
    const Variant *counted; /* the last that had it */
} Candidate;

static int compare_support(const void *a, const void *b)
{
    const Candidate *one = a;
    const Candidate *other = b;
    return one->sessions != other->sessions ? ORDER(other->sessions, one->sessions)
                                            : ORDER(one->action, other->action);
}

static double mean_position(const Candidate *candidate)
{
    return candidate->positions / (double)candidate->sessions;
}

/* One for each action, the commonest first, in an array that the caller frees. Sets `reached` to
 * the sessions that have the goal. */
static Candidate *find_candidates(const Segment *segment, uint32_t goal, size_t *reached)
{
    const ActionLog *log = segment->log;
    Candidate *candidates = g_new0(Candidate, log->action_count);
    for (size_t i = 0; i < segment->variant_count; i++) {
        VariantSessions sessions = segment->variants[i];
        size_t end = 1;
        while (end <= sessions.variant->length &&
               variant_action(log, sessions.variant, end) != goal)
            end++;
        if (end > sessions.variant->length)
            continue;
        *reached += sessions.count;
        for (size_t position = 1; position < end; position++) {
            uint32_t action = variant_action(log, sessions.variant, position);
            Candidate *own = &candidates[action];
            if (own->counted != sessions.variant)
                *own = (Candidate){action, own->sessions + sessions.count,
                                   own->positions + (double)position * sessions.count,
                                   sessions.variant};
        }
    }
    qsort(candidates, log->action_count, sizeof(Candidate), compare_support);
    return candidates;
}

GArray *main_funnel(const Segment *segment, uint32_t goal, Job *job)
{
    size_t reached = 0;
    g_autofree Candidate *candidates = find_candidates(segment, goal, &reached);
    double needed = MAX(MIN_COVERAGE * (double)reached, 1);
    GArray *steps = g_array_new(false, false, sizeof(uint32_t));
    g_array_append_val(steps, goal);
    g_autoptr(GArray) positions = g_array_new(false, false, sizeof(double)); /* of the others */
    for (size_t i = 0; i < MIN(segment->log->action_count, MAX_CANDIDATES) &&
                       (double)candidates[i].sessions >= needed && steps->len < MAX_STEPS;
         i++) {
        double position = mean_position(&candidates[i]);
        unsigned at = 0;
        while (at < positions->len && g_array_index(positions, double, at) <= position)
            at++;
        g_array_insert_val(steps, at, candidates[i].action);
        g_autofree FunnelStep *counts = funnel_of_actions(segment, steps, job);
        if (counts && (double)counts[steps->len - 1].count >= needed)
            g_array_insert_val(positions, at, position);
        else
            g_array_remove_index(steps, at);
    }
    return steps;
}

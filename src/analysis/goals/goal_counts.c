#include "analysis/goals/goal_counts.h"

#include "store/session_groups.h"

#define GOOD_VALUES                                                                                \
    "success successful succeeded ok pass passed yes true correct complete completed done "        \
    "confirmed converted paid billed purchased resolved"

void outcomes_clear(Outcomes *outcomes)
{
    g_free(outcomes->of);
    g_free(outcomes->rule);
}

bool outcomes_by_condition(const Study *study, const char *condition, Outcomes *outcomes,
                           GError **error)
{
    g_autoptr(Selection) good = study_select(study, condition, error);
    if (!good)
        return false;
    const Selection *selection = study->selection;
    *outcomes = (Outcomes){g_new0(Ending, selection->count + 1), g_strdup(condition)};
    for (size_t i = 0; i < selection->count; i++)
        outcomes->of[i] =
            selection_find(good, selection->sessions[i].id) ? ENDING_GOOD : ENDING_BAD;
    return true;
}

/* A flag for each value of an attribute, which the caller frees. Lists the good ones in `good`. */
static bool *good_values(const StringTable *values, GString *good)
{
    bool *flags = g_new0(bool, values->count + 1);
    bool is_binary = values->count == 1 + (string_table_find(values, "0") != NO_STRING);
    for (size_t i = 0; i < values->count; i++) {
        g_autofree char *lower = g_ascii_strdown(values->items[i], -1);
        flags[i] = word_in_list(lower, GOOD_VALUES) || (is_binary && g_str_equal(lower, "1"));
        if (flags[i])
            g_string_append_printf(good, "%s'%s'", good->len > 0 ? " or " : "", values->items[i]);
    }
    return flags;
}

Outcomes outcomes_by_attribute(const Study *study)
{
    static const char *const keys[] = {"outcome",   "success", "successful", "succeeded",
                                       "completed", "correct", "converted",  "result"};
    const Selection *selection = study->selection;
    for (size_t k = 0; k < G_N_ELEMENTS(keys); k++) {
        g_autoptr(SessionGroups) groups = session_groups_of_attribute(study->workspace, keys[k]);
        g_autoptr(GString) good = g_string_new(NULL);
        g_autofree bool *is_good = good_values(groups->names, good);
        if (good->len == 0)
            continue;
        Outcomes outcomes = {g_new0(Ending, selection->count + 1),
                             g_strdup_printf("%s = %s", keys[k], good->str)};
        for (size_t i = 0; i < selection->count; i++) {
            uint32_t value = groups->of[selection->sessions[i].id];
            if (value != NO_STRING)
                outcomes.of[i] = is_good[value] ? ENDING_GOOD : ENDING_BAD;
        }
        return outcomes;
    }
    return (Outcomes){0};
}

static void count_ending(EndingCounts *counts, Ending ending)
{
    counts->sessions++;
    counts->judged += ending != ENDING_UNKNOWN;
    counts->good += ending == ENDING_GOOD;
}

/* One of the study's sessions. */
typedef struct {
    const Session *session;
    SessionGoal own; /* its `reached` is the ending that counts */
} Member;

static int compare_members(const void *first, const void *second)
{
    const SessionGoal *a = &((const Member *)first)->own;
    const SessionGoal *b = &((const Member *)second)->own;
    return a->goal != b->goal ? ORDER(a->goal, b->goal) : ORDER(a->route, b->route);
}

static int compare_routes(const void *first, const void *second)
{
    const RouteCount *a = first;
    const RouteCount *b = second;
    int by_length = ORDER(session_steps(a->example), session_steps(b->example));
    return by_length ? by_length : ORDER(b->counts.sessions, a->counts.sessions);
}

static void count_route(GArray *routes, const Member *member)
{
    if (routes->len == 0 ||
        g_array_index(routes, RouteCount, routes->len - 1).route != member->own.route)
        g_array_append_vals(routes, &(RouteCount){member->own.route, member->session, {0}}, 1);
    RouteCount *route = &g_array_index(routes, RouteCount, routes->len - 1);
    if (route->counts.good == 0 && member->own.reached == ENDING_GOOD)
        route->example = member->session;
    count_ending(&route->counts, member->own.reached);
}

/* `members` are those of one goal, sorted by route. */
static GoalCount count_goal(const Member *members, size_t count)
{
    GoalCount goal = {members->own.goal, .routes = g_array_new(false, false, sizeof(RouteCount))};
    g_autoptr(GHashTable) participants = g_hash_table_new(g_str_hash, g_str_equal);
    for (const Member *member = members; member < members + count; member++) {
        count_ending(&goal.counts, member->own.reached);
        if (!g_str_equal(member->session->participant, UNKNOWN_PARTICIPANT))
            g_hash_table_add(participants, (void *)member->session->participant);
        if (member->own.route != NO_ROUTE)
            count_route(goal.routes, member);
    }
    goal.participants = g_hash_table_size(participants);
    g_array_sort(goal.routes, compare_routes);
    for (size_t i = 0; i < goal.routes->len; i++) {
        const RouteCount *route = &g_array_index(goal.routes, RouteCount, i);
        if (goal.counts.good == 0 || route->counts.good > 0) {
            goal.shortest = goal.shortest ? goal.shortest : route->example;
            goal.longest = route->example;
        }
    }
    return goal;
}

static void goal_count_clear(void *goal)
{
    g_array_unref(((GoalCount *)goal)->routes);
}

static int compare_goals(const void *a, const void *b)
{
    return ORDER(((const GoalCount *)b)->counts.sessions, ((const GoalCount *)a)->counts.sessions);
}

GArray *goal_counts(const Study *study, const GoalTable *table, const Outcomes *outcomes)
{
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(Member));
    for (size_t i = 0; i < study->selection->count; i++) {
        const Session *session = &study->selection->sessions[i];
        const SessionGoal *own = goal_table_find(table, session->id);
        if (!own)
            continue;
        Member member = {session, *own};
        if (outcomes->of && outcomes->of[i] != ENDING_UNKNOWN)
            member.own.reached = outcomes->of[i];
        g_array_append_val(members, member);
    }
    g_array_sort(members, compare_members);
    GArray *goals = g_array_new(false, false, sizeof(GoalCount));
    g_array_set_clear_func(goals, goal_count_clear);
    const Member *all = (const Member *)(void *)members->data;
    for (size_t first = 0, end = 0; first < members->len; first = end) {
        while (end < members->len && all[end].own.goal == all[first].own.goal)
            end++;
        GoalCount goal = count_goal(all + first, end - first);
        g_array_append_val(goals, goal);
    }
    g_array_sort(goals, compare_goals);
    return goals;
}

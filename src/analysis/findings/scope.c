#include "analysis/findings/scope.h"

#include "analysis/findings/findings.h"
#include "text/summary.h"

/* Some sessions that have actions. */
typedef struct {
    const char *interface;
    size_t sessions, stories, traces, typing;
} Kinds;

static void add_kinds(Kinds *sum, Kinds one)
{
    *sum = (Kinds){one.interface, sum->sessions + 1, sum->stories + one.stories,
                   sum->traces + one.traces, sum->typing + one.typing};
}

/* Returns the kinds of all the sessions, and sets `largest` to those of the commonest interface. */
static Kinds count_kinds(const Study *study, Kinds *largest)
{
    Kinds all = {0};
    g_autoptr(StringTable) interfaces = string_table_new();
    g_autoptr(GArray) by_interface = g_array_new(false, true, sizeof(Kinds));
    job_begin_stage(study->job, study->selection->count, "looking for journeys");
    for (size_t i = 0; i < study->selection->count && !job_cancelled(study->job); i++) {
        const Session *session = &study->selection->sessions[i];
        job_advance(study->job, 1);
        if (session->counts[CHANNEL_ACTIONS] == 0)
            continue;
        g_autoptr(Timeline) timeline = session_timeline(study->workspace, session);
        bool is_story = timeline_is_story(timeline);
        Kinds one = {session->interface, 1, is_story, !is_story && timeline_is_trace(timeline),
                     timeline_is_typing(timeline)};
        uint32_t number =
            string_table_add(interfaces, session->interface ? session->interface : "");
        Kinds *own =
            &g_array_index(g_array_set_size(by_interface, interfaces->count), Kinds, number);
        add_kinds(own, one);
        add_kinds(&all, one);
        *largest = own->sessions > largest->sessions ? *own : *largest;
    }
    return all;
}

static void narrow(JourneyScope *scope, const char *condition)
{
    g_autofree char *wider = scope->condition;
    scope->condition =
        wider ? g_strdup_printf("(%s) AND %s", wider, condition) : g_strdup(condition);
}

static void narrow_to_interface(JourneyScope *scope, const char *interface)
{
    g_autoptr(GString) name = g_string_new(interface);
    g_string_replace(name, "'", "''", 0);
    g_autofree char *condition =
        interface ? g_strdup_printf("interface = '%s'", name->str) : g_strdup("interface IS NULL");
    narrow(scope, condition);
    scope->interface = interface;
}

JourneyScope journey_scope(const Study *study)
{
    const Selection *selection = study->selection;
    Kinds largest = {0};
    Kinds all = count_kinds(study, &largest);
    bool takes_all = all.sessions == largest.sessions || 20 * all.stories >= 19 * all.sessions;
    Kinds chosen = takes_all ? all : largest;
    JourneyScope scope = {.has_traces = all.traces > 0};
    if (chosen.sessions < MIN_FINDING_SESSIONS || 2 * chosen.sessions < all.sessions ||
        2 * chosen.typing > chosen.sessions)
        return scope;
    scope.sessions = chosen.sessions;
    scope.has_goals = 2 * (chosen.stories + chosen.traces) > chosen.sessions;
    scope.condition = g_strdup(selection->condition);
    if (!takes_all)
        narrow_to_interface(&scope, chosen.interface);
    size_t candidates = 0;
    for (size_t i = 0; i < selection->count; i++)
        candidates +=
            takes_all || g_strcmp0(selection->sessions[i].interface, chosen.interface) == 0;
    if (candidates > chosen.sessions)
        narrow(&scope, "actions > 0");
    return scope;
}

void journey_scope_clear(JourneyScope *scope)
{
    g_free(scope->condition);
}

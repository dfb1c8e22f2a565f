#include "analysis/goals/goals.h"

#include "analysis/goals/event_goals.h"
#include "analysis/goals/goal_names.h"
#include "store/session_groups.h"

void found_goals_free(FoundGoals *found)
{
    g_clear_pointer(&found->groups, span_groups_free);
    g_clear_pointer(&found->sessions, selection_free);
    string_table_free(found->event_names);
    g_free(found->reached);
    g_free(found);
}

bool goals_need_encoder(const Study *study)
{
    if (!study->selection->condition)
        return study_has_ui_routes(study);
    g_autoptr(Selection) all = selection_load_all(study->workspace, NULL);
    Study whole = study_with_selection(study, all);
    return all && study_has_ui_routes(&whole);
}

FoundGoals *goals_find(const Study *study, GroupingConfig config, GError **error)
{
    g_autoptr(FoundGoals) found = g_new0(FoundGoals, 1);
    found->event_names = string_table_new();
    found->sessions = selection_load_all(study->workspace, error);
    Study whole = study_with_selection(study, found->sessions);
    SpanGroups *groups = found->groups =
        found->sessions ? span_groups_new(&whole, SPANS_SESSIONS, 0, config, error) : NULL;
    if (!groups)
        return NULL;
    g_autofree EventGoal *of_events = event_goals(groups->spans, found->event_names, study->job);
    found->reached = g_new0(Ending, groups->spans->all->len + 1);
    for (size_t i = 0; i < groups->spans->all->len; i++) {
        if (of_events[i].goal != NO_GOAL)
            groups->group_of[i] = (uint32_t)groups->count + of_events[i].goal;
        found->reached[i] = of_events[i].reached;
    }
    groups->count += found->event_names->count;
    return job_check(study->job, error) && workspace_check(study->workspace, error)
               ? g_steal_pointer(&found)
               : NULL;
}

/* A name (char *) for each of the groups in `members`. The caller frees the array. */
static GPtrArray *name_groups(const Study *study, const FoundGoals *found, const GPtrArray *members,
                              SentenceEncoder *encoder, GError **error)
{
    const StringTable *event_names = found->event_names;
    g_autoptr(StringTable) taken = string_table_new();
    for (size_t i = 0; i < event_names->count; i++)
        string_table_add(taken, event_names->items[i]);
    g_autoptr(GPtrArray) of_ui = g_ptr_array_new();
    for (size_t i = 0; i < members->len - event_names->count; i++)
        g_ptr_array_add(of_ui, members->pdata[i]);
    GPtrArray *names = goal_names(study, encoder, found->groups->spans, of_ui, taken, error);
    for (size_t i = 0; names && i < event_names->count; i++)
        g_ptr_array_add(names, g_strdup(event_names->items[i]));
    return names;
}

/* The sessions of one group that have one label. */
typedef struct {
    uint32_t label;
    float *sum; /* of their vectors */
    size_t count;
} LabelledPart;

static void labelled_part_clear(void *part)
{
    g_free(((LabelledPart *)part)->sum);
}

typedef struct {
    const SpanGroups *groups;
    SessionGroups *labels;
    int64_t *last_sessions; /* by label: goal_edit_last_session() */
} Labels;

static uint32_t *label_of(Labels labels, const Span *span)
{
    return &labels.labels->of[span->session->id];
}

/* The parts of a group that edits have named, as an array of LabelledPart that the caller frees. */
static GArray *named_parts(Labels labels, const GPtrArray *members)
{
    size_t width = labels.groups->vectors.columns;
    GArray *parts = g_array_new(false, false, sizeof(LabelledPart));
    g_array_set_clear_func(parts, labelled_part_clear);
    for (size_t i = 0; i < members->len; i++) {
        uint32_t label = *label_of(labels, members->pdata[i]);
        if (label == NO_STRING || labels.last_sessions[label] == 0)
            continue;
        size_t at = 0;
        while (at < parts->len && g_array_index(parts, LabelledPart, at).label != label)
            at++;
        if (at == parts->len)
            g_array_append_vals(parts, &(LabelledPart){label, g_new0(float, width), 0}, 1);
        LabelledPart *part = &g_array_index(parts, LabelledPart, at);
        dense_add_scaled(part->sum, span_groups_vector(labels.groups, members->pdata[i]), 1, width);
        part->count++;
    }
    return parts;
}

static uint32_t nearest_label(Labels labels, const GArray *parts, const Span *span)
{
    uint32_t label = NO_STRING;
    double best = -INFINITY;
    for (size_t i = 0; i < parts->len; i++) {
        const LabelledPart *part = &g_array_index(parts, LabelledPart, i);
        double similarity = dense_dot(part->sum, span_groups_vector(labels.groups, span),
                                      labels.groups->vectors.columns) /
                            (double)part->count;
        if (similarity > best) {
            best = similarity;
            label = part->label;
        }
    }
    return label;
}

/* Labels the group's sessions that came after its edits, if those named most of the earlier ones.
 */
static void label_newcomers(Labels labels, const GPtrArray *members)
{
    g_autoptr(GArray) parts = named_parts(labels, members);
    int64_t last_session = INT64_MAX;
    size_t named = 0;
    for (size_t i = 0; i < parts->len; i++) {
        const LabelledPart *part = &g_array_index(parts, LabelledPart, i);
        last_session = MIN(last_session, labels.last_sessions[part->label]);
        named += part->count;
    }
    size_t passed_over = 0;
    for (size_t i = 0; i < members->len; i++) {
        const Span *span = members->pdata[i];
        passed_over += span->session->id <= last_session && *label_of(labels, span) == NO_STRING;
    }
    for (size_t i = 0; named > passed_over && i < members->len; i++) {
        const Span *span = members->pdata[i];
        if (span->session->id > last_session && *label_of(labels, span) == NO_STRING)
            *label_of(labels, span) = nearest_label(labels, parts, span);
    }
}

/* Adds to the user's labels those that newer sessions take from them. */
static void extend_labels(const Study *study, const SpanGroups *groups, const GPtrArray *members,
                          SessionGroups *labels)
{
    g_autofree int64_t *last_sessions = g_new0(int64_t, labels->names->count + 1);
    for (size_t i = 0; i < labels->names->count; i++)
        last_sessions[i] = goal_edit_last_session(study->workspace, labels->names->items[i]);
    for (size_t i = 0; i < members->len; i++)
        label_newcomers((Labels){groups, labels, last_sessions}, members->pdata[i]);
}

GoalTable *goals_tabulate(const Study *study, const FoundGoals *found, SentenceEncoder *encoder,
                          GError **error)
{
    const SpanGroups *groups = found->groups;
    g_autoptr(GPtrArray) members = spans_by_group(groups->spans, groups->group_of, groups->count);
    g_autoptr(GPtrArray) names = name_groups(study, found, members, encoder, error);
    g_autoptr(SessionGroups) labels =
        names ? session_groups_of_attribute(study->workspace, GOAL_KEY) : NULL;
    if (!names || !workspace_check(study->workspace, error))
        return NULL;
    extend_labels(study, groups, members, labels);
    GoalTable *table = goal_table_new();
    for (size_t i = 0, next = 0; i < found->sessions->count; i++) {
        const Session *session = &found->sessions->sessions[i];
        SessionGoal own = {session->id, NO_GOAL, NO_ROUTE, ENDING_UNKNOWN};
        const char *name = NULL;
        if (next < groups->spans->all->len && span_at(groups->spans, next)->session == session) {
            own.route = span_at(groups->spans, next)->route_id;
            own.reached = found->reached[next];
            name = names->pdata[groups->group_of[next++]];
        }
        if (labels->of[session->id] != NO_STRING)
            name = labels->names->items[labels->of[session->id]];
        if (name) {
            own.goal = string_table_add(table->names, name);
            g_array_append_val(table->sessions, own);
        }
    }
    goal_table_sort(table);
    return table;
}

uint32_t *goal_of_spans(const GoalTable *table, const Spans *spans)
{
    uint32_t *goals = g_new0(uint32_t, spans->all->len + 1);
    for (size_t i = 0; i < spans->all->len; i++) {
        const SessionGoal *own = goal_table_find(table, span_at(spans, i)->session->id);
        goals[i] = own ? own->goal : NO_GROUP;
    }
    return goals;
}

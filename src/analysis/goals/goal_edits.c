#include "analysis/goals/goal_edits.h"

#include "analysis/goals/goal_names.h"

static void edit_clear(void *data)
{
    g_free(((GoalEdit *)data)->name);
    g_array_unref(((GoalEdit *)data)->sessions);
}

static GArray *edits_new(void)
{
    GArray *edits = g_array_new(false, false, sizeof(GoalEdit));
    g_array_set_clear_func(edits, edit_clear);
    return edits;
}

/* Returns the new edit's sessions, for the caller to add to. */
static GArray *add_edit(GArray *edits, const char *name)
{
    GoalEdit edit = {g_strdup(name), g_array_new(false, false, sizeof(int64_t))};
    g_array_append_val(edits, edit);
    return edit.sessions;
}

static bool check_name(const GoalTable *table, const bool *chosen, const char *name, GError **error)
{
    if (!*name || !g_utf8_validate(name, -1, NULL))
        return fail_as(error, ERROR_USAGE, "a goal's name must be some UTF-8 text");
    if (goal_id_parse(name) > 0)
        return fail_as(error, ERROR_USAGE, "\"%s\" would be taken for a goal's id", name);
    uint32_t owner = string_table_find(table->names, name);
    return owner == NO_STRING || chosen[owner] ||
           fail(error, "%s has that name already\n  --merge makes two goals one",
                goal_id(owner).text);
}

GArray *goal_edits_of_naming(const GoalTable *table, const bool *chosen, const char *name,
                             GError **error)
{
    if (!check_name(table, chosen, name, error))
        return NULL;
    GArray *edits = edits_new();
    GArray *sessions = add_edit(edits, name);
    for (size_t i = 0; i < table->sessions->len; i++) {
        const SessionGoal *own = &g_array_index(table->sessions, SessionGoal, i);
        if (chosen[own->goal])
            g_array_append_val(sessions, own->session);
    }
    return edits;
}

GArray *goal_edits_of_split(const Study *study, const GoalTable *table, uint32_t goal,
                            SearchMode mode, GError **error)
{
    g_autoptr(FoundGoals) found = goals_find(study, (GroupingConfig){mode, NAN}, error);
    if (!found)
        return NULL;
    const Spans *spans = found->groups->spans;
    g_autofree uint32_t *goal_of = goal_of_spans(table, spans);
    g_autoptr(GPtrArray) members = spans_by_group(spans, goal_of, table->names->count);
    g_autoptr(GPtrArray) halves =
        span_groups_bisect(found->groups, members->pdata[goal], study->job, error);
    g_autoptr(StringTable) taken = string_table_new();
    for (uint32_t other = 0; other < table->names->count; other++)
        if (other != goal)
            string_table_add(taken, table->names->items[other]);
    g_autoptr(GPtrArray) names =
        halves ? goal_names(study, mode.encoder, spans, halves, taken, error) : NULL;
    if (!names)
        return NULL;
    GArray *edits = edits_new();
    for (size_t half = 0; half < halves->len; half++) {
        const GPtrArray *own = halves->pdata[half];
        GArray *sessions = add_edit(edits, names->pdata[half]);
        for (size_t i = 0; i < own->len; i++)
            g_array_append_val(sessions, ((const Span *)own->pdata[i])->session->id);
    }
    return edits;
}

bool goal_edits_apply(const Study *study, const GArray *edits, const char *command, GError **error)
{
    if (!workspace_begin(study->workspace, WRITE_SEEN_SESSIONS, error))
        return false;
    Change change = change_begin(study->workspace, command);
    for (size_t i = 0; i < edits->len; i++) {
        const GoalEdit *edit = &g_array_index(edits, GoalEdit, i);
        goal_edit_add(change, edit->name);
        job_begin_stage(study->job, edit->sessions->len, "labelling");
        for (size_t k = 0; k < edit->sessions->len; k++, job_advance(study->job, 1))
            if (!job_check(study->job, error) ||
                !change_label(change, g_array_index(edit->sessions, int64_t, k), GOAL_KEY,
                              edit->name, error))
                return false;
    }
    return workspace_commit(study->workspace, error);
}

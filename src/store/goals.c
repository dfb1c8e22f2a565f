#include "store/goals.h"

#include "store/query.h"

GoalTable *goal_table_new(void)
{
    GoalTable *table = g_new(GoalTable, 1);
    *table = (GoalTable){g_array_new(false, false, sizeof(SessionGoal)), string_table_new()};
    return table;
}

void goal_table_free(GoalTable *table)
{
    g_array_unref(table->sessions);
    string_table_free(table->names);
    g_free(table);
}

SmallString goal_id(uint32_t goal)
{
    return small_printf("g%u", goal + 1);
}

uint32_t goal_id_parse(const char *text)
{
    guint64 number = 0;
    if (*text == 'g')
        g_ascii_string_to_unsigned(text + 1, 10, 1, UINT32_MAX, &number, NULL);
    return (uint32_t)number;
}

GoalRun goal_run_load(Workspace *workspace)
{
    enum { COMMAND, ENCODER, BY, THRESHOLD, IS_CURRENT };
    g_auto(Query) row = query_start(workspace, "goals.last_run", NO_VALUES);
    if (!query_next(&row))
        return (GoalRun){0};
    return (GoalRun){g_strdup(query_text(&row, COMMAND)), g_strdup(query_text(&row, ENCODER)),
                     g_strdup(query_text(&row, BY)), query_real(&row, THRESHOLD),
                     query_int(&row, IS_CURRENT) != 0};
}

void goal_run_clear(GoalRun *run)
{
    g_free(run->command);
    g_free(run->fingerprint);
    g_free(run->by);
}

static int compare_sessions(const void *id, const void *own)
{
    return ORDER(*(const int64_t *)id, ((const SessionGoal *)own)->session);
}

const SessionGoal *goal_table_find(const GoalTable *table, int64_t session)
{
    const GArray *all = table->sessions;
    return all->len > 0
               ? bsearch(&session, all->data, all->len, sizeof(SessionGoal), compare_sessions)
               : NULL;
}

static int compare_sizes(const void *a, const void *b, void *data)
{
    const size_t *sizes = data;
    return ORDER(sizes[*(const uint32_t *)b], sizes[*(const uint32_t *)a]);
}

void goal_table_sort(GoalTable *table)
{
    g_autoptr(StringTable) unsorted = table->names;
    g_autofree size_t *sizes = g_new0(size_t, unsorted->count + 1);
    for (size_t i = 0; i < table->sessions->len; i++)
        sizes[g_array_index(table->sessions, SessionGoal, i).goal]++;
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t goal = 0; goal < unsorted->count; goal++)
        g_array_append_val(order, goal);
    g_array_sort_with_data(order, compare_sizes, sizes);
    table->names = string_table_new();
    for (size_t i = 0; i < order->len; i++)
        string_table_add(table->names, unsorted->items[g_array_index(order, uint32_t, i)]);
    for (size_t i = 0; i < table->sessions->len; i++) {
        SessionGoal *own = &g_array_index(table->sessions, SessionGoal, i);
        own->goal = string_table_find(table->names, unsorted->items[own->goal]);
    }
}

GoalTable *goal_table_load(Workspace *workspace)
{
    enum { SESSION, NAME, ROUTE, REACHED };
    GoalTable *table = goal_table_new();
    g_auto(Query) row = query_start(workspace, "goals.all", NO_VALUES);
    while (query_next(&row)) {
        SessionGoal own = {query_int(&row, SESSION),
                           string_table_add(table->names, query_text(&row, NAME)),
                           (uint32_t)query_int_or(&row, ROUTE, NO_ROUTE), ENDING_UNKNOWN};
        if (query_value(&row, REACHED).type != VALUE_NULL)
            own.reached = query_int(&row, REACHED) ? ENDING_GOOD : ENDING_BAD;
        g_array_append_val(table->sessions, own);
    }
    goal_table_sort(table);
    return table;
}

bool goal_table_store(Workspace *workspace, const GoalTable *table, const GoalRun *run,
                      GError **error)
{
    if (!workspace_begin(workspace, WRITE_DERIVED, error))
        return false;
    query_run(workspace, "goals.clear",
              VALUES(value_text(run->command), value_text(run->fingerprint), value_text(run->by),
                     value_real(run->threshold)));
    for (size_t i = 0; i < table->sessions->len; i++) {
        const SessionGoal *own = &g_array_index(table->sessions, SessionGoal, i);
        query_run(workspace, "goal.add",
                  VALUES(value_int(own->session), value_text(goal_id(own->goal).text),
                         value_text(table->names->items[own->goal]),
                         own->route == NO_ROUTE ? value_null() : value_int(own->route),
                         own->reached == ENDING_UNKNOWN ? value_null()
                                                        : value_int(own->reached == ENDING_GOOD)));
    }
    return workspace_commit(workspace, error);
}

void goal_edit_add(Change change, const char *name)
{
    query_run(change.workspace, "goal_edit.add", VALUES(value_int(change.id), value_text(name)));
}

int64_t goal_edit_last_session(Workspace *workspace, const char *name)
{
    return query_number(workspace, "goal_edit.last_session", VALUES(value_text(name)));
}

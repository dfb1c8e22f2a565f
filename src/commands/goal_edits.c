#include "commands/goal_edits.h"

#include "analysis/goals/goal_edits.h"
#include "cli/condition.h"
#include "commands/grouping_options.h"
#include "commands/journey_options.h"

const Option rename_goal_option = {
    .name = "rename", OPTION_TEXT, "NAME", "give the goal this name", .mutates = true};
const Option merge_goals_option = {.name = "merge",
                                   OPTION_FLAG,
                                   NULL,
                                   "make the goals one, with the name of the first or of --rename",
                                   .mutates = true};
const Option split_goal_option = {.name = "split",
                                  OPTION_FLAG,
                                  NULL,
                                  "cut the goal in two, by what tells its routes apart",
                                  .mutates = true};

Value sessions_link(const CommandContext *context, Table *table, const char *term)
{
    if (!wants_links(context))
        return value_null();
    g_autoptr(GPtrArray) terms = condition_terms_new();
    condition_add(terms, term);
    g_autofree char *where = where_option(context, terms);
    return table_printf(table, "sessions%s", where);
}

Value goal_sessions_link(const CommandContext *context, Table *table, const char *name)
{
    g_autofree char *literal = sql_string(name);
    g_autofree char *term = g_strconcat(GOAL_KEY " = ", literal, NULL);
    return sessions_link(context, table, term);
}

bool wants_goal_edit(const CommandContext *context)
{
    return option_given(context, "rename") || option_given(context, "merge") ||
           option_given(context, "split");
}

static bool check_edit(const CommandContext *context, size_t goals, GError **error)
{
    bool merges = option_given(context, "merge");
    if (invocation_has_own_condition(context->given))
        return fail_as(error, ERROR_USAGE,
                       "an edit changes whole goals, so it takes no --where\n  `label --where "
                       "CONDITION --set goal=NAME` moves some sessions");
    if (option_given(context, "split") && (merges || option_given(context, "rename")))
        return fail_as(error, ERROR_USAGE, "--split goes with neither --merge nor --rename");
    if (merges && goals < 2)
        return fail_as(error, ERROR_USAGE, "name two or more goals, as in `goals g1 g4 --merge`");
    if (!merges && goals != 1)
        return fail_as(error, ERROR_USAGE, "name one goal, as in `goals g1 %s`",
                       option_given(context, "split") ? "--split" : "--rename NAME");
    return true;
}

static GArray *plan_split(CommandContext *context, const GoalTable *table, uint32_t goal,
                          GError **error)
{
    g_auto(CacheLease) encoder = {0};
    GroupingConfig config;
    if (!grouping_from_options(context, &config, &encoder, error))
        return NULL;
    GArray *edits = goal_edits_of_split(&context->study, table, goal, config.mode, error);
    if (!edits)
        g_prefix_error(error, "%s was not split: ", goal_id(goal).text);
    return edits;
}

static GArray *plan_naming(const CommandContext *context, const GoalTable *table,
                           const GArray *goals, GError **error)
{
    g_autofree bool *chosen = g_new0(bool, table->names->count);
    for (size_t i = 0; i < goals->len; i++)
        chosen[g_array_index(goals, uint32_t, i)] = true;
    const char *given = option_text(context, "rename");
    g_autofree char *name = g_strstrip(
        g_strdup(given ? given : table->names->items[g_array_index(goals, uint32_t, 0)]));
    return goal_edits_of_naming(table, chosen, name, error);
}

bool edit_goals(CommandContext *context, const GoalTable *table, const GArray *goals,
                GError **error)
{
    if (!check_edit(context, goals->len, error))
        return false;
    bool splits = option_given(context, "split");
    g_autoptr(GArray) edits =
        splits ? plan_split(context, table, g_array_index(goals, uint32_t, 0), error)
               : plan_naming(context, table, goals, error);
    const char *option = option_given(context, "merge") ? "merge" : "rename";
    SmallString command = small_printf("goals --%s", splits ? "split" : option);
    if (!edits || !goal_edits_apply(&context->study, edits, command.text, error))
        return false;
    Table *edited =
        result_add_table(context->result, "edited",
                         COLUMNS(COLUMN("name"), COLUMN("sessions", FORMAT_COUNT), OPEN_COLUMN));
    for (size_t i = 0; i < edits->len; i++) {
        const GoalEdit *edit = &g_array_index(edits, GoalEdit, i);
        table_add(edited, VALUES(value_text(edit->name), value_count(edit->sessions->len),
                                 goal_sessions_link(context, edited, edit->name)));
    }
    g_autoptr(GPtrArray) old_names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < goals->len; i++)
        g_ptr_array_add(
            old_names,
            g_strdup_printf("\"%s\"", table->names->items[g_array_index(goals, uint32_t, i)]));
    g_autofree char *listed = text_list(old_names, " and ");
    result_note(context->result, "that was %s; `undo` takes this back", listed);
    result_note(context->result, "the goals' ids may have changed, and `goals` lists them");
    return true;
}

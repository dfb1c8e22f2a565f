/* goals: what people try to do, how many do each, and by which routes. */
#include "commands/goal_edits.h"

#include "analysis/goals/goal_counts.h"
#include "analysis/goals/goals.h"
#include "analysis/summaries/summaries.h"
#include "commands/grouping_options.h"
#include "commands/journey_options.h"
#include "commands/routes.h"

enum { PRINTED = 20, ON_SCREEN = 1000 };

/* The command with just those of its options that decide the goals. The caller frees the line. */
static char *grouping_line(const CommandContext *context)
{
    static const char *const names[] = {"by", "model", "threshold"};
    g_autoptr(Invocation) own = invocation_new(&goals_command);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        invocation_set(own, names[i], invocation_value(context->invocation, names[i]));
    return invocation_to_line(own);
}

/* Finds and stores the goals, unless the stored ones were found in the same way. */
static bool update_goals(CommandContext *context, GError **error)
{
    const Study *study = &context->study;
    g_auto(CacheLease) encoder = {0};
    GroupingConfig config;
    if (!grouping_from_options(context, &config, &encoder, error))
        return false;
    g_auto(GoalRun) run = {grouping_line(context),
                           g_strdup_printf("%d %s", GOALS_METHOD_VERSION,
                                           encoder.value ? encoder_fingerprint(encoder.value) : ""),
                           .by = g_strdup(search_mode_name(config.mode))};
    g_auto(GoalRun) last = goal_run_load(study->workspace);
    if (last.is_current && g_str_equal(last.command, run.command) &&
        g_str_equal(last.fingerprint, run.fingerprint))
        return true;
    g_autoptr(FoundGoals) found = goals_find(study, config, error);
    g_autoptr(GoalTable) table = found ? goals_tabulate(study, found, encoder.value, error) : NULL;
    if (!table)
        return false;
    run.threshold = found->groups->grouped > 0 ? found->groups->threshold : NAN;
    return goal_table_store(study->workspace, table, &run, error);
}

/* An edit is of the goals that the user last saw. So is a list of routes, unless an option asks for
 * others. */
static bool ensure_goals(CommandContext *context, GError **error)
{
    g_autofree char *line = grouping_line(context);
    if (wants_goal_edit(context) ||
        (command_argument(context, 0) && g_str_equal(line, goals_command.name)))
        return command_ensure_goals(context, error);
    return update_goals(context, error);
}

/* The goals (uint32_t) that the arguments name, without repeats. The caller frees the array. */
static GArray *named_goals(const CommandContext *context, const GoalTable *table, GError **error)
{
    g_autoptr(GArray) goals = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(StringTable) seen = string_table_new();
    for (size_t i = 0; command_argument(context, i); i++) {
        const char *text = command_argument(context, i);
        uint32_t number = goal_id_parse(text);
        uint32_t goal = number > 0 ? number - 1 : string_table_find(table->names, text);
        if (goal >= table->names->count) {
            fail(error, "there is no goal \"%s\"\n  `goals` lists them", text_excerpt(text).text);
            if (i > 0)
                error_hint(error, "a name of several words needs quotes");
            return NULL;
        }
        if (string_table_add(seen, table->names->items[goal]) == goals->len)
            g_array_append_val(goals, goal);
    }
    return g_steal_pointer(&goals);
}

static bool is_among(const GArray *goals, uint32_t goal)
{
    for (size_t i = 0; i < goals->len; i++)
        if (g_array_index(goals, uint32_t, i) == goal)
            return true;
    return false;
}

static void list_sessions(const CommandContext *context, const GoalTable *goals,
                          const GArray *named)
{
    Table *table =
        result_add_table(context->result, "each session's goal",
                         COLUMNS(COLUMN("session"), COLUMN("participant"), COLUMN("goal"),
                                 COLUMN("name", .long_text = true), OPEN_COLUMN));
    const Selection *selection = context->study.selection;
    size_t limit = option_count_or(context, "top", SIZE_MAX);
    for (size_t i = 0; i < selection->count && table->row_count < limit; i++) {
        const Session *session = &selection->sessions[i];
        const SessionGoal *own = goal_table_find(goals, session->id);
        if (named->len > 0 && !(own && is_among(named, own->goal)))
            continue;
        table_add(table,
                  VALUES(value_text(session->name), value_text(session->participant),
                         own ? table_printf(table, "%s", goal_id(own->goal).text) : value_null(),
                         value_text(own ? goals->names->items[own->goal] : NULL),
                         command_link(table, session->reference, "show")));
    }
}

/* A cell that runs `goals` on one goal, with this command's --success. */
static Value routes_of_goal_link(const CommandContext *context, Table *table, const char *name)
{
    if (!wants_links(context))
        return value_null();
    const char *success = option_text(context, "success");
    g_autofree char *quoted = success ? text_shell_word(success) : NULL;
    return command_link(table, name, "goals%s%s", success ? " --success " : "",
                        success ? quoted : "");
}

static Value steps_of(const Session *session)
{
    return session ? value_count(session_steps(session)) : value_null();
}

static Value step_range(Table *table, const GoalCount *goal)
{
    if (!goal->shortest || session_steps(goal->shortest) == session_steps(goal->longest))
        return steps_of(goal->shortest);
    return table_printf(table, "%" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT,
                        session_steps(goal->shortest), session_steps(goal->longest));
}

static void add_goal(const CommandContext *context, Table *table, const GoalCount *goal,
                     const char *name, size_t total)
{
    SmallString id = goal_id(goal->goal);
    Value routes = routes_of_goal_link(context, table, name);
    table_add(table,
              VALUES(value_text(id.text), value_text(name), value_count(goal->counts.sessions),
                     value_real((double)goal->counts.sessions / (double)total),
                     value_count_or_null(goal->participants), value_count(goal->routes->len),
                     step_range(table, goal),
                     value_text(goal->shortest ? goal->shortest->reference : NULL),
                     steps_of(goal->shortest), steps_of(goal->longest),
                     value_real(success_rate(goal->counts)), value_count(goal->counts.judged),
                     goal_sessions_link(context, table, name), routes, routes,
                     table_printf(table, "goals %s --rename ", id.text),
                     table_printf(table, "goals --merge %s ", id.text),
                     table_printf(table, "goals %s --split", id.text)));
}

static void add_goals(const CommandContext *context, const GoalTable *goals, const GArray *counts)
{
    size_t total = 0;
    for (size_t i = 0; i < counts->len; i++)
        total += g_array_index(counts, GoalCount, i).counts.sessions;
    g_auto(GoalRun) run = goal_run_load(context->study.workspace);
    g_autoptr(GString) title = g_string_new(NULL);
    g_string_printf(title, "%s · %s", text_quantity(counts->len, "goal").text,
                    text_quantity(total, "session").text);
    if (!isnan(run.threshold)) {
        text_append_item(title, " · ", grouping_title(run.by, run.threshold).text);
        add_threshold_cycle(context->result, run.threshold);
    }
    Table *table = result_add_table(
        context->result, title->str,
        COLUMNS(COLUMN("goal", .dim = true), COLUMN("name", .long_text = true),
                COLUMN("sessions", FORMAT_COUNT), COLUMN("share", FORMAT_PERCENT),
                COLUMN("participants", FORMAT_COUNT, .heading = "people", .optional = true),
                COLUMN("routes", FORMAT_COUNT), COLUMN("steps", FORMAT_NUMBER, USE_DISPLAY),
                COLUMN("shortest", .use = USE_DATA), COLUMN("fewest_steps", .use = USE_DATA),
                COLUMN("most_steps", .use = USE_DATA),
                COLUMN("success", FORMAT_PERCENT, .heading = "ends well"),
                COLUMN("outcomes", .use = USE_DATA), OPEN_COLUMN, PREVIEW_COLUMN,
                LINK_COLUMN("list_routes"), LINK_COLUMN("rename"), LINK_COLUMN("merge"),
                LINK_COLUMN("split")));
    table->prints_title = true;
    size_t shown = MIN(counts->len, rows_wanted(context, PRINTED, ON_SCREEN));
    for (size_t i = 0; i < shown; i++) {
        const GoalCount *goal = &g_array_index(counts, GoalCount, i);
        add_goal(context, table, goal, goals->names->items[goal->goal], total);
    }
    note_more_rows(context, shown, counts->len, "goal");
    size_t without = context->study.selection->count - total;
    if (without > 0)
        result_note(context->result,
                    "left out %s with neither named events nor actions on labelled UI elements",
                    text_quantity(without, "session").text);
}

static void add_route(const CommandContext *context, Table *table, const GoalCount *goal,
                      const RouteCount *route)
{
    const Session *example = route->example;
    g_autofree char *summary = session_sentence(&context->study, example);
    g_autofree char *term =
        g_strdup_printf("id IN (SELECT session_id FROM goals WHERE goal = '%s' AND route = %u)",
                        goal_id(goal->goal).text, route->route);
    /* A route is set beside the shortest, and the shortest beside the longest. */
    const Session *other = example == goal->shortest ? goal->longest : goal->shortest;
    Value preview = other == example ? command_link(table, example->reference, "show --brief")
                                     : align_link(table, example->reference, other->reference);
    table_add(table, VALUES(table_printf(table, "%s", goal_id(goal->goal).text),
                            value_text(example->reference), value_text(example->interface),
                            steps_of(example), value_count(route->counts.sessions),
                            value_real(success_rate(route->counts)),
                            value_text(summary_without_site(summary, example)),
                            sessions_link(context, table, term), preview, preview));
}

static void add_routes(const CommandContext *context, const GoalTable *goals, const GArray *counts,
                       const GArray *named)
{
    g_autofree char *title =
        g_strconcat(named->len == 1 ? goals->names->items[g_array_index(named, uint32_t, 0)] : "",
                    named->len == 1 ? " · " : "", "routes, the shortest first", NULL);
    Table *table =
        result_add_table(context->result, title,
                         COLUMNS(COLUMN("goal", .use = named->len == 1 ? USE_DATA : USE_EVERYWHERE),
                                 COLUMN("route"), COLUMN("interface", .optional = true),
                                 COLUMN("steps", FORMAT_COUNT), COLUMN("sessions", FORMAT_COUNT),
                                 COLUMN("success", FORMAT_PERCENT, .heading = "ends well"),
                                 COLUMN("summary", .long_text = true), OPEN_COLUMN, PREVIEW_COLUMN,
                                 LINK_COLUMN("align")));
    table->prints_title = true;
    size_t limit = rows_wanted(context, PRINTED, ON_SCREEN);
    size_t total = 0;
    for (size_t i = 0; i < counts->len; i++) {
        const GoalCount *goal = &g_array_index(counts, GoalCount, i);
        size_t routes = is_among(named, goal->goal) ? goal->routes->len : 0;
        for (size_t k = 0; k < MIN(routes, limit) && !job_cancelled(context->study.job); k++)
            add_route(context, table, goal, &g_array_index(goal->routes, RouteCount, k));
        total += routes;
    }
    note_more_rows(context, table->row_count, total, "route");
}

static bool read_outcomes(const CommandContext *context, Outcomes *outcomes, GError **error)
{
    const char *condition = option_text(context, "success");
    if (!condition) {
        *outcomes = outcomes_by_attribute(&context->study);
        if (outcomes->rule)
            result_note(context->result, "a session ends well if its %s (--success)",
                        outcomes->rule);
        return true;
    }
    if (outcomes_by_condition(&context->study, condition, outcomes, error))
        return true;
    g_prefix_error(error, "--success, which is read as ");
    return false;
}

static bool run_goals(CommandContext *context, GError **error)
{
    if (!ensure_goals(context, error))
        return false;
    g_autoptr(GoalTable) goals = goal_table_load(context->study.workspace);
    g_autoptr(GArray) named = workspace_check(context->study.workspace, error)
                                  ? named_goals(context, goals, error)
                                  : NULL;
    if (!named)
        return false;
    if (wants_goal_edit(context))
        return edit_goals(context, goals, named, error);
    if (option_given(context, "list")) {
        list_sessions(context, goals, named);
        return true;
    }
    g_auto(Outcomes) outcomes = {0};
    if (!read_outcomes(context, &outcomes, error))
        return false;
    g_autoptr(GArray) counts = goal_counts(&context->study, goals, &outcomes);
    if (named->len > 0)
        add_routes(context, goals, counts, named);
    else
        add_goals(context, goals, counts);
    return job_check(context->study.job, error);
}

const Command goals_command = {
    .name = "goals",
    .arguments = "[GOAL...]",
    .max_arguments = UNLIMITED_ARGUMENTS,
    .group = GROUP_SEARCH,
    .summary = "group the sessions by what people try to do, and name each goal",
    .details =
        "It needs no number of goals, and reads no task or stated intention. Goals are found among "
        "all the sessions, and --where chooses those that are counted. With a GOAL, which is an id "
        "such as g2 or a name, it lists that goal's routes from the shortest to the longest. Edits "
        "become labels, which imports keep and `undo` takes back. Any command can then use "
        "--where \"goal = 'g2'\" or --by goal, and `recognise` --label goal; they mean the goals "
        "as "
        "this command last found them.",
    .example = "goals --by words --top 5",
    .compare = "`goals` says what people try to do, and how many do each. `synonyms` pairs the "
               "routes to one goal, and `paths` counts routes whatever their goal.",
    .options = OPTIONS(
        OPTION("list", OPTION_FLAG, NULL, "list each session's goal", .plain_view = true),
        OPTION("success", OPTION_TEXT, "CONDITION",
               "which sessions end well, written as for --where (default: by an attribute such as "
               "outcome, or by whether named events reach their goal)"),
        OPTION(
            "threshold", OPTION_REAL, "T",
            "the least mean similarity at which two groups are one goal; a higher one gives more "
            "goals (default: taken from the log)",
            .max = 1),
        &by_option, &encoder_option, &top_option, &rename_goal_option, &merge_goals_option,
        &split_goal_option),
    .needs = NEEDS_SESSIONS,
    .run = run_goals,
};

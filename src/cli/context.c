#include "cli/context.h"

#include "cli/parser.h"
#include "store/goals.h"

/* Fails if the invocation chooses sessions by dates that they lack. */
static bool check_dates(Workspace *workspace, const Invocation *invocation, GError **error)
{
    const char *option = invocation_value(invocation, "since") ? "since" : "until";
    if (!invocation_value(invocation, option) || workspace_has_dates(workspace) ||
        !(workspace_contents(workspace) & CONTENT_SESSIONS))
        return true;
    fail_as(error, ERROR_USAGE, "--%s: the sessions have no dates", option);
    return error_hint(error, "their logs have no times, or only times from a start of their own");
}

bool command_open_workspace(CommandContext *context, WorkspaceAccess access, GError **error)
{
    if (context->study.workspace)
        return true;
    context->study.workspace = interpreter_open_workspace(
        context->interpreter, interpreter_workspace_path(context->interpreter, context->invocation),
        access, context->study.job, error);
    if (!context->study.workspace)
        return false;
    workspace_enter(context->study.workspace, context->study.job);
    return access != WORKSPACE_EXISTING ||
           check_dates(context->study.workspace, context->given, error);
}

bool command_require_sessions(const CommandContext *context, GError **error)
{
    const Selection *selection = context->study.selection;
    return selection->count > 0 || fail_no_sessions(selection->condition, selection->notes, error);
}

static void note_selection(const CommandContext *context, const Selection *selection)
{
    for (size_t i = 0; i < selection->notes->len; i++)
        result_note(context->result, "%s", (const char *)selection->notes->pdata[i]);
    if (selection->condition && selection->count == 0)
        result_note(context->result, "no session meets --where %s", selection->condition);
}

bool command_ensure_goals(CommandContext *context, GError **error)
{
    g_auto(GoalRun) last = goal_run_load(context->study.workspace);
    if (last.is_current)
        return true;
    const CommandTable *commands = context->interpreter->commands;
    g_autoptr(Invocation) invocation = last.command
                                           ? invocation_parse_line(commands, last.command, NULL)
                                           : invocation_new(commands->goals);
    if (!invocation || invocation->command != commands->goals || invocation->arguments->len > 0 ||
        invocation_value(invocation, "where"))
        return study_fail_corrupt(&context->study, "the record of `goals`", error);
    CommandContext own = {.interpreter = context->interpreter,
                          .invocation = invocation,
                          .given = invocation,
                          .study = study_with_selection(&context->study, NULL),
                          .nested = true};
    g_autoptr(Result) result = command_execute(&own, error);
    if (!result)
        g_prefix_error(error, "`%s`: ", last.command ? last.command : commands->goals->name);
    return result != NULL;
}

bool command_prepare_condition(CommandContext *context, const char *condition, GError **error)
{
    return !condition || !where_uses_goals(condition) || command_ensure_goals(context, error);
}

static bool keys_include_goal(const char *keys)
{
    g_auto(GStrv) each = g_strsplit(keys, ",", -1);
    for (char **key = each; *key; key++)
        if (g_ascii_strcasecmp(g_strstrip(*key), GOAL_KEY) == 0)
            return true;
    return false;
}

bool command_prepare_keys(CommandContext *context, const char *keys, GError **error)
{
    return !keys_include_goal(keys) || command_ensure_goals(context, error);
}

/* Whether the goal is among the invocation's keys, or in a group KEY=VALUE. */
static bool refers_to_goals(const Invocation *invocation)
{
    bool refers = false;
    for (size_t i = 0; i < invocation->arguments->len; i++)
        refers |= g_str_has_prefix(invocation->arguments->pdata[i], GOAL_KEY "=");
    for (size_t i = 0; i < invocation->options->len; i++) {
        const OptionValue *given = &g_array_index(invocation->options, OptionValue, i);
        refers |= given->option->type == OPTION_KEYS && keys_include_goal(given->value);
        refers |=
            given->option->type != OPTION_LIST && g_str_has_prefix(given->value, GOAL_KEY "=");
    }
    return refers;
}

/* Opens the workspace, with all that the invocation refers to. */
static bool prepare_workspace(CommandContext *context, GError **error)
{
    return command_open_workspace(context, WORKSPACE_EXISTING, error) &&
           study_update_visits(&context->study, error) &&
           command_prepare_condition(context, option_text(context, "where"), error) &&
           (!refers_to_goals(context->invocation) || command_ensure_goals(context, error));
}

Selection *command_select_sessions(CommandContext *context, GError **error)
{
    if (!prepare_workspace(context, error))
        return NULL;
    Selection *selection = study_select(&context->study, option_text(context, "where"), error);
    context->study.selection = selection;
    if (selection)
        note_selection(context, selection);
    return selection;
}

/* The selection of all sessions, which stays in the cache for the next command. */
static CacheLease lease_all_sessions(const Study *study, GError **error)
{
    CacheLease lease = object_cache_acquire(
        study->cache, CACHE_SESSIONS,
        g_strdup_printf("%" G_GINT64_FORMAT, workspace_cache_token(study->workspace)),
        (GDestroyNotify)selection_free);
    if (lease.value)
        return lease;
    g_autoptr(Selection) all = selection_load_all(study->workspace, error);
    if (all && workspace_check(study->workspace, error))
        lease.value = g_steal_pointer(&all);
    return lease;
}

static void show_first_page(const CommandContext *context)
{
    g_autoptr(Selection) first = selection_load_first_page(context->study.workspace);
    if (!first)
        return;
    g_autoptr(Result) partial = result_new();
    CommandContext narrowed = *context;
    narrowed.result = partial;
    narrowed.study.selection = first;
    g_autoptr(GError) problem = NULL;
    if (context->invocation->command->run(&narrowed, &problem))
        job_set_partial_result(context->study.job, g_steal_pointer(&partial));
}

static bool select_for_command(CommandContext *context, GError **error)
{
    const char *condition = option_text(context, "where");
    if (condition)
        context->subset = study_select(&context->study, condition, error);
    else
        context->all_sessions = lease_all_sessions(&context->study, error);
    context->study.selection = condition ? context->subset : context->all_sessions.value;
    if (!context->study.selection || !workspace_check(context->study.workspace, error))
        return false;
    note_selection(context, context->study.selection);
    return true;
}

bool command_load_sessions(CommandContext *context, GError **error)
{
    return select_for_command(context, error) && command_require_sessions(context, error);
}

Result *command_execute(CommandContext *context, GError **error)
{
    const Command *command = context->invocation->command;
    if (command->needs >= NEEDS_WORKSPACE && !prepare_workspace(context, error))
        return NULL;
    if (command->shows_first_page && !option_text(context, "where") &&
        context->interpreter->frontend.has_screens && !context->nested)
        show_first_page(context);
    g_autoptr(Result) result = result_new();
    context->result = result;
    bool done = (command->needs != NEEDS_SELECTION || select_for_command(context, error)) &&
                (command->needs != NEEDS_SESSIONS || command_load_sessions(context, error)) &&
                command->run(context, error);
    if (done && command->mutates && context->study.workspace)
        done = study_update_visits(&context->study, error);
    context->study.selection = NULL;
    cache_lease_release(&context->all_sessions);
    g_clear_pointer(&context->subset, selection_free);
    return done ? g_steal_pointer(&result) : NULL;
}

Result *command_run_nested(CommandContext *context, Invocation *invocation, GError **error)
{
    const char *whole = invocation_value(context->invocation, "where");
    bool is_joined = whole && g_strcmp0(invocation_value(invocation, "where"), whole) == 0;
    invocation_inherit(invocation, is_joined ? context->invocation : context->given);
    if (!is_joined)
        invocation_join_condition(invocation,
                                  interpreter_segment(context->interpreter, invocation));
    CommandContext inner = {.interpreter = context->interpreter,
                            .invocation = invocation,
                            .given = context->given,
                            .study = study_with_selection(&context->study, NULL),
                            .nested = true};
    Result *result = command_execute(&inner, error);
    context->study.workspace = inner.study.workspace;
    return result;
}

const char *option_text(const CommandContext *context, const char *option)
{
    const Option *declared = command_find_option(context->invocation->command, option);
    g_assert(declared);
    const char *given = invocation_value(context->invocation, option);
    return given ? given : declared->default_value;
}

bool option_given(const CommandContext *context, const char *option)
{
    g_assert(command_find_option(context->invocation->command, option));
    return invocation_value(context->invocation, option) != NULL;
}

size_t option_count(const CommandContext *context, const char *option)
{
    return option_count_or(context, option, 0);
}

double option_real(const CommandContext *context, const char *option)
{
    return option_real_or(context, option, NAN);
}

size_t option_count_or(const CommandContext *context, const char *option, size_t fallback)
{
    const char *text = option_text(context, option);
    return text ? g_ascii_strtoull(text, NULL, 10) : fallback;
}

double option_real_or(const CommandContext *context, const char *option, double fallback)
{
    const char *text = option_text(context, option);
    return text ? g_ascii_strtod(text, NULL) : fallback;
}

uint64_t option_seed(const CommandContext *context)
{
    return option_count(context, "seed");
}

GPtrArray *option_list(const CommandContext *context, const char *option)
{
    GPtrArray *values = g_ptr_array_new();
    for (size_t i = 0; i < context->invocation->options->len; i++) {
        const OptionValue *setting = &g_array_index(context->invocation->options, OptionValue, i);
        if (g_str_equal(setting->option->name, option))
            g_ptr_array_add(values, setting->value);
    }
    return values;
}

const char *command_argument(const CommandContext *context, size_t index)
{
    return index < context->invocation->arguments->len
               ? context->invocation->arguments->pdata[index]
               : NULL;
}

char *command_free_text(const CommandContext *context)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; command_argument(context, i); i++)
        text_append_item(text, " ", command_argument(context, i));
    return g_string_free(text, false);
}

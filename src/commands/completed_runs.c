#include "commands/completed_runs.h"

#define ARGUMENT "argument" /* the name of a positional setting; any other is an option's */

static const Command *const command_of_kind[RUN_KINDS] = {
    [RUN_RECOGNITION] = &recognise_command,
    [RUN_ENCODING_COMPARISON] = &sweep_command,
    [RUN_LEARNING_CURVE] = &curve_command,
    [RUN_GROUP_COMPARISON] = &differ_command,
    [RUN_PREDICTION] = &predict_command,
    [RUN_SYNONYMS] = &synonyms_command,
    [RUN_ACTIVITY_COMPARISON] = &compare_command,
    [RUN_TRAJECTORY_COMPARISON] = &trajectories_command,
};

Invocation *repeatable_invocation(const CommandContext *context)
{
    Invocation *copy = invocation_copy(context->invocation);
    for (const Option *const *option = global_options; *option; option++)
        invocation_set(copy, (*option)->name, NULL);
    invocation_drop_mutating_options(copy);
    return copy;
}

static RunKind kind_of(const Command *command)
{
    RunKind kind = 0;
    while (kind < RUN_KINDS && command_of_kind[kind] != command)
        kind++;
    g_assert(kind < RUN_KINDS);
    return kind;
}

static CompletedRun *run_of_invocation(const Invocation *invocation)
{
    CompletedRun *run = completed_run_new(kind_of(invocation->command));
    for (size_t i = 0; i < invocation->arguments->len; i++)
        completed_run_add_setting(run, ARGUMENT, invocation->arguments->pdata[i]);
    for (size_t i = 0; i < invocation->options->len; i++) {
        const OptionValue *given = &g_array_index(invocation->options, OptionValue, i);
        completed_run_add_setting(run, given->option->name, given->value);
    }
    return run;
}

bool completed_run_record(CommandContext *context, const Invocation *canonical, GError **error)
{
    bool compares =
        run_kind_is_comparison(kind_of((canonical ? canonical : context->invocation)->command));
    if (context->nested && !(compares && context->given->command == &export_command))
        return true;
    g_autoptr(Invocation) own = repeatable_invocation(context);
    invocation_set(own, "seed", small_printf("%" G_GUINT64_FORMAT, option_seed(context)).text);
    if (compares)
        invocation_set(own, "where", option_text(context, "where"));
    g_autoptr(CompletedRun) run = run_of_invocation(canonical ? canonical : own);
    return completed_run_store(context->study.workspace, context->study.selection, run, error);
}

Invocation *completed_run_invocation(const CompletedRun *run)
{
    const Command *command = command_of_kind[run->kind];
    g_autoptr(Invocation) invocation = invocation_new(command);
    for (size_t i = 0; i < run->settings->len; i++) {
        const RunSetting *setting = &g_array_index(run->settings, RunSetting, i);
        if (g_str_equal(setting->name, ARGUMENT)) {
            g_ptr_array_add(invocation->arguments, g_strdup(setting->value));
            continue;
        }
        const Option *option = command_find_option(command, setting->name);
        if (!option || option->mutates || !option_check(option, setting->value, NULL))
            return NULL;
        OptionValue value = {.option = option, .value = g_strdup(setting->value)};
        g_array_append_val(invocation->options, value);
    }
    size_t count = invocation->arguments->len;
    if (count < command->min_arguments || count > command->max_arguments)
        return NULL;
    return g_steal_pointer(&invocation);
}

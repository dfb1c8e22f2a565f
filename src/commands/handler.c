#include "commands/handler.h"

const Option modality_option = {.name = "modality",
                                OPTION_CHOICE,
                                MODALITY_NAMES,
                                "which events to read (default: the first that there is)"};
const Option top_option = {
    .name = "top", OPTION_COUNT, "N", "list only the first N", .min = 1, .max = 1e9};
const Option reveal_option = {.name = "reveal",
                              OPTION_FLAG,
                              NULL,
                              "do not mask what people typed, e-mail addresses or long numbers"};

const Option replace_option = {
    .name = "replace",
    OPTION_FLAG,
    NULL,
    "write over a file that this workspace did not write, or that was edited"};

bool command_open_workspace(CommandContext *context, WorkspaceAccess access, GError **error)
{
    if (context->study.workspace)
        return true;
    context->study.workspace = interpreter_open_workspace(
        context->interpreter, interpreter_workspace_path(context->interpreter, context->invocation),
        access, context->study.job, error);
    if (context->study.workspace)
        workspace_enter(context->study.workspace, context->study.job);
    return context->study.workspace != NULL;
}

bool command_require_sessions(const CommandContext *context, GError **error)
{
    const Selection *selection = context->study.selection;
    if (selection->count > 0)
        return true;
    if (!selection->condition)
        return fail_as(error, ERROR_NO_DATA,
                       "the workspace has no sessions\n  `import PATH` adds some");
    fail_as(error, ERROR_NO_DATA, "no session meets --where %s", selection->condition);
    for (size_t i = 0; i < selection->notes->len; i++)
        error_hint(error, "%s", (const char *)selection->notes->pdata[i]);
    return false;
}

static void note_selection(const CommandContext *context, const Selection *selection)
{
    for (size_t i = 0; i < selection->notes->len; i++)
        result_note(context->result, "%s", (const char *)selection->notes->pdata[i]);
    if (selection->condition && selection->count == 0)
        result_note(context->result, "no session meets --where %s", selection->condition);
}

Selection *command_select_sessions(CommandContext *context, GError **error)
{
    Selection *selection = context->study.selection =
        command_open_workspace(context, WORKSPACE_EXISTING, error)
            ? selection_load(context->study.workspace, option_text(context, "where"), error)
            : NULL;
    if (selection)
        note_selection(context, selection);
    return selection;
}

Result *command_execute(CommandContext *context, GError **error)
{
    const Command *command = context->invocation->command;
    if (command->needs >= NEEDS_WORKSPACE &&
        !command_open_workspace(context, WORKSPACE_EXISTING, error))
        return NULL;
    g_auto(CacheLease) loan = {0};
    g_autoptr(Selection) chosen = NULL;
    Selection *selection = NULL;
    if (command->needs >= NEEDS_SELECTION) {
        Workspace *workspace = context->study.workspace;
        const char *condition = option_text(context, "where");
        /* All the sessions stay on the shelf for the next command. */
        if (!condition)
            loan = object_cache_acquire(
                context->study.cache, CACHE_SESSIONS,
                g_strdup_printf("%" G_GINT64_FORMAT, workspace_cache_token(workspace)),
                (GDestroyNotify)selection_free);
        selection =
            loan.value ? loan.value : (chosen = selection_load(workspace, condition, error));
        if (!selection || !workspace_check(workspace, error))
            return NULL;
        if (!condition && chosen)
            loan.value = g_steal_pointer(&chosen);
    }
    g_autoptr(Result) result = result_new();
    context->result = result;
    context->study.selection = selection;
    if (selection)
        note_selection(context, selection);
    bool done = (command->needs != NEEDS_SESSIONS || command_require_sessions(context, error)) &&
                command->run(context, error);
    context->study.selection = NULL;
    return done ? g_steal_pointer(&result) : NULL;
}

Result *command_run_nested(CommandContext *context, Invocation *invocation, GError **error)
{
    invocation_inherit(invocation, context->invocation);
    CommandContext inner = {context->interpreter, invocation,
                            study_with_selection(&context->study, NULL), NULL, true};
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
    return option_count_or(context, "seed", 1);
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
    GString *prose = g_string_new(NULL);
    for (size_t i = 0; command_argument(context, i); i++)
        text_append_item(prose, " ", command_argument(context, i));
    return g_string_free(prose, false);
}

Value command_link(Table *table, const char *word, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *start = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *quoted = text_shell_word(word);
    return table_printf(table, "%s %s%s", start, *word == '-' ? "-- " : "", quoted);
}

Table *fact_table_new(Result *result, const char *title)
{
    Table *facts = result_add_table(
        result, title, COLUMNS(COLUMN("item", .dim = true), COLUMN("value", .long_text = true)));
    facts->no_headings = true;
    return facts;
}

void fact_table_add(Table *facts, const char *name, const char *value)
{
    if (value)
        table_add(facts, VALUES(value_text(name), value_text(value)));
}

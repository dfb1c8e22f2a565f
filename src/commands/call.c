#include "commands/call.h"

const Option modality_option = {.name = "modality",
                                OPTION_CHOICE,
                                MODALITY_NAMES,
                                "which events to read (default: the first that there is)"};
const Option top_option = {
    .name = "top", OPTION_COUNT, "N", "list only the first N", .least = 1, .most = 1e9};
const Option reveal_option = {.name = "reveal",
                              OPTION_FLAG,
                              NULL,
                              "do not mask what people typed, e-mail addresses or long numbers"};

const Option replace_option = {
    .name = "replace",
    OPTION_FLAG,
    NULL,
    "write over a file that this workspace did not write, or that was edited"};

bool call_open(Call *call, WorkspaceAccess access, GError **error)
{
    if (call->study.workspace)
        return true;
    call->study.workspace =
        sitting_open(call->sitting, sitting_path(call->sitting, call->invocation), access,
                     call->study.job, error);
    if (call->study.workspace)
        workspace_enter(call->study.workspace, call->study.job);
    return call->study.workspace != NULL;
}

bool call_has_sessions(const Call *call, GError **error)
{
    const Selection *selection = call->study.selection;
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

static void note_selection(const Call *call, const Selection *selection)
{
    for (size_t i = 0; i < selection->notes->len; i++)
        result_note(call->result, "%s", (const char *)selection->notes->pdata[i]);
    if (selection->condition && selection->count == 0)
        result_note(call->result, "no session meets --where %s", selection->condition);
}

Selection *call_select(Call *call, GError **error)
{
    Selection *selection = call->study.selection =
        call_open(call, WORKSPACE_EXISTING, error)
            ? selection_load(call->study.workspace, call_text(call, "where"), error)
            : NULL;
    if (selection)
        note_selection(call, selection);
    return selection;
}

Result *call_perform(Call *call, GError **error)
{
    const Command *command = call->invocation->command;
    if (command->needs >= NEEDS_WORKSPACE && !call_open(call, WORKSPACE_EXISTING, error))
        return NULL;
    g_auto(Loan) loan = {0};
    g_autoptr(Selection) chosen = NULL;
    Selection *selection = NULL;
    if (command->needs >= NEEDS_SELECTION) {
        Workspace *workspace = call->study.workspace;
        const char *condition = call_text(call, "where");
        /* All the sessions stay on the shelf for the next command. */
        if (!condition)
            loan = shelf_lend(call->study.shelf, SLOT_SESSIONS,
                              g_strdup_printf("%" G_GINT64_FORMAT, workspace_stamp(workspace)),
                              (GDestroyNotify)selection_free);
        selection =
            loan.thing ? loan.thing : (chosen = selection_load(workspace, condition, error));
        if (!selection || !workspace_check(workspace, error))
            return NULL;
        if (!condition && chosen)
            loan.thing = g_steal_pointer(&chosen);
    }
    g_autoptr(Result) result = result_new();
    call->result = result;
    call->study.selection = selection;
    if (selection)
        note_selection(call, selection);
    bool done = (command->needs != NEEDS_SESSIONS || call_has_sessions(call, error)) &&
                command->run(call, error);
    call->study.selection = NULL;
    return done ? g_steal_pointer(&result) : NULL;
}

Result *call_within(Call *call, Invocation *invocation, GError **error)
{
    invocation_inherit(invocation, call->invocation);
    Call inner = {call->sitting, invocation, study_narrowed(&call->study, NULL), NULL, true};
    Result *result = call_perform(&inner, error);
    call->study.workspace = inner.study.workspace;
    return result;
}

const char *call_text(const Call *call, const char *option)
{
    g_assert(command_option(call->invocation->command, option));
    return invocation_value(call->invocation, option);
}

bool call_flag(const Call *call, const char *option)
{
    return call_text(call, option) != NULL;
}

size_t call_count(const Call *call, const char *option, size_t otherwise)
{
    const char *text = call_text(call, option);
    return text ? g_ascii_strtoull(text, NULL, 10) : otherwise;
}

double call_real(const Call *call, const char *option, double otherwise)
{
    const char *text = call_text(call, option);
    return text ? g_ascii_strtod(text, NULL) : otherwise;
}

uint64_t call_seed(const Call *call)
{
    return call_count(call, "seed", 1);
}

GPtrArray *call_list(const Call *call, const char *option)
{
    GPtrArray *values = g_ptr_array_new();
    for (size_t i = 0; i < call->invocation->settings->len; i++) {
        const Setting *setting = &g_array_index(call->invocation->settings, Setting, i);
        if (g_str_equal(setting->option->name, option))
            g_ptr_array_add(values, setting->value);
    }
    return values;
}

const char *call_argument(const Call *call, size_t index)
{
    return index < call->invocation->arguments->len ? call->invocation->arguments->pdata[index]
                                                    : NULL;
}

char *call_prose(const Call *call)
{
    GString *prose = g_string_new(NULL);
    for (size_t i = 0; call_argument(call, i); i++)
        text_append_item(prose, " ", call_argument(call, i));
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

Table *facts_new(Result *result, const char *title)
{
    Table *facts = result_add_table(
        result, title, COLUMNS(COLUMN("item", .quiet = true), COLUMN("value", .prose = true)));
    facts->bare = true;
    return facts;
}

void facts_add(Table *facts, const char *name, const char *value)
{
    if (value)
        table_add(facts, VALUES(value_text(name), value_text(value)));
}

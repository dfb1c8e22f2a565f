#include "commands/saved_models.h"

#include "store/saved_models.h"
#include "util/serialize.h"

const Option from_option = {.name = "from",
                            OPTION_TEXT,
                            "WORKSPACE",
                            "the workspace that has the model of --apply, if not this one",
                            .completion = COMPLETE_PATH};
const Option forget_option = {.name = "forget",
                              OPTION_TEXT,
                              "NAME",
                              "delete a saved model",
                              .completion = COMPLETE_MODEL,
                              .mutates = true,
                              .plain_view = true};

bool saved_model_check(const CommandContext *context, GError **error)
{
    const char *name = option_text(context, "save");
    g_autofree char *maker = name ? stored_model_maker(context->study.workspace, name) : NULL;
    if (name && !*name)
        return fail_as(error, ERROR_USAGE, "--save needs a name");
    if (name && !workspace_check_writable(context->study.workspace, error))
        return false;
    return !maker || g_str_equal(maker, context->invocation->command->name) ||
           fail(error,
                "\"%s\" is the name of a model of `%s`\n  choose another, or --forget that first",
                name, maker);
}

bool saved_model_put(CommandContext *context, const char *line, GBytes *model, GError **error)
{
    Workspace *workspace = context->study.workspace;
    const char *name = option_text(context, "save");
    if (!workspace_begin(workspace, WRITE_DERIVED, error))
        return false;
    g_autofree char *earlier = stored_model_maker(workspace, name);
    stored_model_put(workspace, name, context->invocation->command->name, line, model);
    result_note(context->result, "saved the model of all these sessions as \"%s\"%s", name,
                earlier ? ", in place of the one that had that name" : "");
    return workspace_commit(workspace, error);
}

static GBytes *read_model(Workspace *workspace, const char *name, const Command *command,
                          GError **error)
{
    g_autofree char *maker = stored_model_maker(workspace, name);
    if (!maker) {
        g_autoptr(GPtrArray) names = saved_model_names(workspace, "");
        g_autofree char *list = text_list(names, ", ");
        fail(error, "no model is saved as \"%s\"", name);
        if (*list)
            error_hint(error, "there are: %s", list);
        else
            error_hint(error, "`%s --save NAME` saves one", command->name);
        return NULL;
    }
    if (!g_str_equal(maker, command->name)) {
        fail(error, "\"%s\" was saved by `%s`, and this needs a model of `%s`", name, maker,
             command->name);
        return NULL;
    }
    g_autoptr(GBytes) model = stored_model_get(workspace, name);
    g_autofree char *subject = g_strdup_printf("the saved model \"%s\"", name);
    if (!serialized_check_version(value_bytes(model), subject, error))
        return NULL;
    return g_steal_pointer(&model);
}

GBytes *saved_model_get(CommandContext *context, const Command *command, GError **error)
{
    const char *name = option_text(context, "apply");
    if (!option_given(context, "from"))
        return command_open_workspace(context, WORKSPACE_EXISTING, error)
                   ? read_model(context->study.workspace, name, command, error)
                   : NULL;
    g_autoptr(Workspace) other =
        workspace_open(option_text(context, "from"), WORKSPACE_EXISTING, context->study.job, error);
    return other ? read_model(other, name, command, error) : NULL;
}

bool saved_model_damaged(const CommandContext *context, GError **error)
{
    return fail(error, "the saved model \"%s\" is damaged", option_text(context, "apply"));
}

bool saved_model_forget(CommandContext *context, GError **error)
{
    Workspace *workspace = context->study.workspace;
    const char *name = option_text(context, "forget");
    if (!workspace_check_writable(workspace, error) ||
        !workspace_begin(workspace, WRITE_DERIVED, error))
        return false;
    if (!stored_model_delete(workspace, name))
        return fail(error, "no model is saved as \"%s\"", name);
    table_add(result_add_table(context->result, "removed", COLUMNS(COLUMN("model"))),
              VALUES(value_text(name)));
    return workspace_commit(workspace, error);
}

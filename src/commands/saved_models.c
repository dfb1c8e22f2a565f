#include "commands/saved_models.h"

#include "base/packing.h"

const Option from_option = {.name = "from",
                            OPTION_TEXT,
                            "WORKSPACE",
                            "where that model is saved, if not here",
                            .completion = COMPLETE_PATH};
const Option forget_option = {.name = "forget",
                              OPTION_TEXT,
                              "NAME",
                              "remove a saved model",
                              .completion = COMPLETE_MODEL,
                              .once = true};

static char *maker_of(Workspace *workspace, const char *name)
{
    return query_string(workspace, "model.maker", VALUES(value_text(name)));
}

bool saved_model_check(const Call *call, GError **error)
{
    const char *name = call_text(call, "save");
    g_autofree char *maker = name ? maker_of(call->study.workspace, name) : NULL;
    if (name && !*name)
        return fail_as(error, ERROR_USAGE, "--save needs a name");
    if (name && !workspace_can_be_written(call->study.workspace, error))
        return false;
    return !maker || g_str_equal(maker, call->invocation->command->name) ||
           fail(error,
                "\"%s\" is the name of a model of `%s`\n  choose another, or --forget that first",
                name, maker);
}

bool saved_model_put(Call *call, const char *line, GBytes *model, GError **error)
{
    Workspace *workspace = call->study.workspace;
    const char *name = call_text(call, "save");
    if (!workspace_begin(workspace, WRITE_DERIVED, error))
        return false;
    g_autofree char *earlier = maker_of(workspace, name);
    query_run(workspace, "model.save",
              VALUES(value_text(name), value_text(call->invocation->command->name),
                     value_text(line), value_bytes(model)));
    result_note(call->result, "saved the model of all these sessions as \"%s\"%s", name,
                earlier ? ", in place of the one that had that name" : "");
    return workspace_commit(workspace, error);
}

static GBytes *read_model(Workspace *workspace, const char *name, const Command *command,
                          GError **error)
{
    g_autofree char *maker = maker_of(workspace, name);
    if (!maker) {
        g_autoptr(GPtrArray) names =
            query_strings(workspace, "models.names", VALUES(value_text("")));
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
    g_auto(Query) query = query_start(workspace, "model.get", VALUES(value_text(name)));
    Value blob = query_next(&query) ? query_value(&query, 0) : value_null();
    g_autofree char *subject = g_strdup_printf("the saved model \"%s\"", name);
    if (!packing_check_version(blob, subject, error))
        return NULL;
    return g_bytes_new(blob.blob, blob.type == VALUE_BLOB ? blob.size : 0);
}

GBytes *saved_model_get(Call *call, const Command *command, GError **error)
{
    const char *name = call_text(call, "apply");
    if (!call_flag(call, "from"))
        return call_open(call, WORKSPACE_EXISTING, error)
                   ? read_model(call->study.workspace, name, command, error)
                   : NULL;
    g_autoptr(Workspace) other =
        workspace_open(call_text(call, "from"), WORKSPACE_EXISTING, call->study.job, error);
    return other ? read_model(other, name, command, error) : NULL;
}

bool saved_model_damaged(const Call *call, GError **error)
{
    return fail(error, "the saved model \"%s\" is damaged", call_text(call, "apply"));
}

bool saved_model_forget(Call *call, GError **error)
{
    Workspace *workspace = call->study.workspace;
    const char *name = call_text(call, "forget");
    if (!workspace_can_be_written(workspace, error) ||
        !workspace_begin(workspace, WRITE_DERIVED, error))
        return false;
    if (query_number(workspace, "model.forget", VALUES(value_text(name))) == 0)
        return fail(error, "no model is saved as \"%s\"", name);
    table_add(result_add_table(call->result, "removed", COLUMNS(COLUMN("model"))),
              VALUES(value_text(name)));
    return workspace_commit(workspace, error);
}

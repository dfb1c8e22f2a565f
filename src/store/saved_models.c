#include "store/saved_models.h"

#include "store/query.h"

char *stored_model_maker(Workspace *workspace, const char *name)
{
    return query_string(workspace, "saved_model.maker", VALUES(value_text(name)));
}

GBytes *stored_model_get(Workspace *workspace, const char *name)
{
    g_auto(Query) query = query_start(workspace, "saved_model.get", VALUES(value_text(name)));
    Value blob = query_next(&query) ? query_value(&query, 0) : value_null();
    return g_bytes_new(blob.blob, blob.type == VALUE_BLOB ? blob.size : 0);
}

void stored_model_put(Workspace *workspace, const char *name, const char *maker,
                      const char *command_line, GBytes *model)
{
    query_run(
        workspace, "saved_model.put",
        VALUES(value_text(name), value_text(maker), value_text(command_line), value_bytes(model)));
}

bool stored_model_delete(Workspace *workspace, const char *name)
{
    return query_number(workspace, "saved_model.delete", VALUES(value_text(name))) > 0;
}

#include "hub/weight_files.h"

#include "hub/cache.h"
#include "hub/model_json.h"
#include "util/string_table.h"

char **weight_file_names(const char *folder, GError **error)
{
    g_autoptr(Json) index = model_json_read_optional(folder, WEIGHT_INDEX_FILE, error);
    if (!index)
        return NULL;
    Json *files = json_at(index, "weight_map");
    g_autoptr(StringTable) names = string_table_new();
    for (size_t i = 0; json_child(files, i); i++) {
        const char *file = json_string_at(json_child(files, i), "", "");
        if (!hub_is_plain_name(file)) {
            model_file_damaged(folder, error,
                               "its index names something that is no file of its own");
            return NULL;
        }
        string_table_add(names, file);
    }
    if (names->count == 0)
        string_table_add(names, SINGLE_WEIGHT_FILE);
    char **copies = g_new0(char *, names->count + 1);
    for (size_t i = 0; i < names->count; i++)
        copies[i] = g_strdup(names->items[i]);
    return copies;
}

WeightFiles *weight_files_open(const char *folder, GError **error)
{
    g_auto(GStrv) names = weight_file_names(folder, error);
    g_autoptr(WeightFiles) weight_files =
        g_ptr_array_new_with_free_func((GDestroyNotify)safetensors_close);
    for (char **name = names; name && *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        Safetensors *file = safetensors_open(path, error);
        if (!file)
            return NULL;
        g_ptr_array_add(weight_files, file);
    }
    return names ? g_steal_pointer(&weight_files) : NULL;
}

/* The file that has the named tensor, or else the last file. */
static const Safetensors *file_with(const WeightFiles *weight_files, const char *name)
{
    size_t at = 0;
    while (at + 1 < weight_files->len && !safetensors_has(weight_files->pdata[at], name))
        at++;
    return weight_files->pdata[at];
}

bool weight_files_have(const WeightFiles *weight_files, const char *name)
{
    return safetensors_has(file_with(weight_files, name), name);
}

bool weight_files_find(const WeightFiles *weight_files, const char *name, size_t rows,
                       size_t columns, TensorView *view, GError **error)
{
    return safetensors_find(file_with(weight_files, name), name, rows, columns, view, error);
}

#include "models/shards.h"

#include "base/names.h"
#include "models/json_file.h"

char **shard_names(const char *folder, GError **error)
{
    g_autoptr(Config) index = config_read_optional(folder, SHARD_INDEX, error);
    if (!index)
        return NULL;
    Config *files = config_at(index, "weight_map");
    g_autoptr(Names) names = names_new();
    for (size_t i = 0; config_item(files, i); i++) {
        Config *file = config_item(files, i);
        if (!YAJL_IS_STRING(file) ||
            !g_regex_match_simple("^\\w[\\w.-]*\\z", file->u.string, G_REGEX_RAW, 0)) {
            model_file_damaged(folder, error,
                               "its index names something that is no file of its own");
            return NULL;
        }
        names_add(names, file->u.string);
    }
    if (names->count == 0)
        names_add(names, SINGLE_SHARD);
    char **copies = g_new0(char *, names->count + 1);
    for (size_t i = 0; i < names->count; i++)
        copies[i] = g_strdup(names->items[i]);
    return copies;
}

Shards *shards_open(const char *folder, GError **error)
{
    g_auto(GStrv) names = shard_names(folder, error);
    g_autoptr(Shards) shards = g_ptr_array_new_with_free_func((GDestroyNotify)safetensors_close);
    for (char **name = names; name && *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        Safetensors *file = safetensors_open(path, error);
        if (!file)
            return NULL;
        g_ptr_array_add(shards, file);
    }
    return names ? g_steal_pointer(&shards) : NULL;
}

/* The last, if none has it. */
static const Safetensors *shard_with(const Shards *shards, const char *name)
{
    size_t at = 0;
    while (at + 1 < shards->len && !safetensors_has(shards->pdata[at], name))
        at++;
    return shards->pdata[at];
}

bool shards_have(const Shards *shards, const char *name)
{
    return safetensors_has(shard_with(shards, name), name);
}

bool shards_find(const Shards *shards, const char *name, size_t rows, size_t columns,
                 Stored *stored, GError **error)
{
    return safetensors_find(shard_with(shards, name), name, rows, columns, stored, error);
}

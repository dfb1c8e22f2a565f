/* Finds the dialects: the user's files, and those that are built in. */
#include "import/table/dialect.h"

#include "util/embedded.h"
#include "util/text.h"

#define BUILT_IN "dialects/"

char *dialects_folder(void)
{
    return g_build_filename(g_get_user_config_dir(), "actlex", "dialects", NULL);
}

const Dialect *dialect_find(const GPtrArray *dialects, const char *name)
{
    for (size_t i = 0; i < dialects->len; i++)
        if (g_ascii_strcasecmp(((const Dialect *)dialects->pdata[i])->name, name) == 0)
            return dialects->pdata[i];
    return NULL;
}

/* Takes the dialect, which is NULL after a failure. */
static bool add_unless_known(GPtrArray *dialects, Dialect *dialect)
{
    if (dialect && dialect_find(dialects, dialect->name))
        dialect_free(dialect);
    else if (dialect)
        g_ptr_array_add(dialects, dialect);
    return dialect != NULL;
}

GPtrArray *dialects_load(const char *first, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *own = dialects_folder();
    g_autoptr(GDir) folder = g_dir_open(own, 0, NULL);
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));)
        if (has_extension(name, DIALECT_EXTENSION) && *name != '.')
            g_ptr_array_add(paths, g_build_filename(own, name, NULL));
    g_ptr_array_sort(paths, text_compare);
    if (first)
        g_ptr_array_insert(paths, 0, g_strdup(first));
    g_autoptr(GPtrArray) dialects = g_ptr_array_new_with_free_func((GDestroyNotify)dialect_free);
    for (size_t i = 0; i < paths->len; i++) {
        g_autofree char *text = NULL;
        size_t size = 0;
        if (!g_file_get_contents(paths->pdata[i], &text, &size, error) ||
            !add_unless_known(dialects, dialect_parse(paths->pdata[i], false, text, size, error)))
            return NULL;
    }
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (g_str_has_prefix(file->path, BUILT_IN) &&
            !add_unless_known(dialects,
                              dialect_parse(file->path, true, file->data, file->size, error)))
            return NULL;
    return g_steal_pointer(&dialects);
}

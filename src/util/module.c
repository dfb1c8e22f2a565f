#include "util/module.h"

#include <dlfcn.h>

char *module_find(const char *file)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : MODULE_FOLDER "/");
    const char *const folders[] = {folder, MODULE_FOLDER};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(folders[i], file, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return NULL;
}

const void *module_load(const char *path, const char *symbol, GError **error)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const char *const *version = library ? dlsym(library, symbol) : NULL;
    if (!version)
        fail(error, "%s", dlerror());
    else if (!g_str_equal(*version, PACKAGE_VERSION))
        fail(error, "%s belongs to actlex %s", path, *version);
    else
        return version;
    return NULL;
}

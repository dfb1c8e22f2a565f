#include "hub/model_json.h"

bool model_file_damaged(const char *path, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail(error, "%s: %s\n  `models fetch` checks a downloaded model and repairs it", path,
                cause);
}

Json *model_json_parse(const char *text, const char *path, GError **error)
{
    Json *config = json_parse(text);
    if (!config)
        model_file_damaged(path, error, "its JSON is malformed or cut short");
    return config;
}

Json *model_json_read(const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, error) ? model_json_parse(text, path, error)
                                                         : NULL;
}

Json *model_json_read_optional(const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? model_json_read(folder, name, error)
                                                 : model_json_parse("{}", path, error);
}

const char *model_architecture(const Json *config)
{
    return json_string_at(json_child(json_at(config, "architectures"), 0), "", "");
}

#include "models/json_file.h"

#include <yajl/yajl_gen.h>

bool model_file_damaged(const char *path, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail(error, "%s: %s\n  `models fetch` checks a downloaded model and mends it", path,
                cause);
}

Config *config_parse(const char *text, const char *path, GError **error)
{
    Config *config = yajl_tree_parse(text, NULL, 0);
    if (!config)
        model_file_damaged(path, error, "its JSON is malformed or cut short");
    return config;
}

Config *config_read(const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, error) ? config_parse(text, path, error) : NULL;
}

Config *config_read_optional(const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? config_read(folder, name, error)
                                                 : config_parse("{}", path, error);
}

Config *config_at(Config *node, const char *path)
{
    g_auto(GStrv) keys = g_strsplit(path, "/", -1);
    return node ? yajl_tree_get(node, (const char **)keys, yajl_t_any) : NULL;
}

const char *config_text(Config *node, const char *path, const char *otherwise)
{
    Config *value = config_at(node, path);
    return YAJL_IS_STRING(value) ? value->u.string : otherwise;
}

double config_number(Config *node, const char *path, double otherwise)
{
    Config *value = config_at(node, path);
    return YAJL_IS_NUMBER(value) ? g_ascii_strtod(value->u.number.r, NULL) : otherwise;
}

size_t config_count(Config *node, const char *path, size_t otherwise)
{
    Config *value = *path ? config_at(node, path) : node;
    return YAJL_IS_INTEGER(value) && value->u.number.i >= 0 && value->u.number.i <= INT32_MAX
               ? (size_t)value->u.number.i
               : otherwise;
}

bool config_flag(Config *node, const char *path, bool otherwise)
{
    Config *value = config_at(node, path);
    return YAJL_IS_TRUE(value) || (!YAJL_IS_FALSE(value) && otherwise);
}

bool config_says(Config *node, const char *path, const char *text)
{
    return g_str_equal(config_text(node, path, ""), text);
}

Config *config_item(Config *node, size_t index)
{
    if (YAJL_IS_OBJECT(node))
        return index < node->u.object.len ? node->u.object.values[index] : NULL;
    return YAJL_IS_ARRAY(node) && index < node->u.array.len ? node->u.array.values[index] : NULL;
}

const char *config_architecture(Config *config)
{
    Config *first = config_item(config_at(config, "architectures"), 0);
    return YAJL_IS_STRING(first) ? first->u.string : "";
}

void json_append_text(GString *json, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    yajl_gen writer = yajl_gen_alloc(NULL);
    const unsigned char *quoted = NULL;
    size_t length = 0;
    yajl_gen_string(writer, (const unsigned char *)valid, strlen(valid));
    yajl_gen_get_buf(writer, &quoted, &length);
    g_string_append_len(json, (const char *)quoted, (gssize)length);
    yajl_gen_free(writer);
}

#include "hub/model_json.h"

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

Json *model_json_parse(const char *text, const char *path, GError **error)
{
    Json *config = yajl_tree_parse(text, NULL, 0);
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

Json *json_at(Json *node, const char *path)
{
    g_auto(GStrv) keys = g_strsplit(path, "/", -1);
    return node ? yajl_tree_get(node, (const char **)keys, yajl_t_any) : NULL;
}

const char *json_string_at(Json *node, const char *path, const char *fallback)
{
    Json *value = json_at(node, path);
    return YAJL_IS_STRING(value) ? value->u.string : fallback;
}

double json_number_at(Json *node, const char *path, double fallback)
{
    Json *value = json_at(node, path);
    return YAJL_IS_NUMBER(value) ? g_ascii_strtod(value->u.number.r, NULL) : fallback;
}

size_t json_count_at(Json *node, const char *path, size_t fallback)
{
    Json *value = *path ? json_at(node, path) : node;
    return YAJL_IS_INTEGER(value) && value->u.number.i >= 0 && value->u.number.i <= INT32_MAX
               ? (size_t)value->u.number.i
               : fallback;
}

bool json_bool_at(Json *node, const char *path, bool fallback)
{
    Json *value = json_at(node, path);
    return YAJL_IS_TRUE(value) || (!YAJL_IS_FALSE(value) && fallback);
}

bool json_string_equals(Json *node, const char *path, const char *text)
{
    return g_str_equal(json_string_at(node, path, ""), text);
}

Json *json_child(Json *node, size_t index)
{
    if (YAJL_IS_OBJECT(node))
        return index < node->u.object.len ? node->u.object.values[index] : NULL;
    return YAJL_IS_ARRAY(node) && index < node->u.array.len ? node->u.array.values[index] : NULL;
}

const char *model_architecture(Json *config)
{
    Json *first = json_child(json_at(config, "architectures"), 0);
    return YAJL_IS_STRING(first) ? first->u.string : "";
}

void json_append_string(GString *json, const char *text)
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

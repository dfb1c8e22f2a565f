#include "util/json.h"

#include <math.h>
#include <yajl/yajl_gen.h>
#include <yajl/yajl_parse.h>

enum { MAX_DEPTH = 512 }; /* json_free() recurses this deep */

void json_free(Json *json)
{
    if (!json)
        return;
    if (json->items)
        g_ptr_array_unref(json->items);
    g_free(json->key);
    g_free(json->text);
    g_free(json);
}

/* Hands a new node to the sink, with the key that preceded it. */
static int emit(JsonSink *sink, Json node)
{
    node.key = g_steal_pointer(&sink->pending_key);
    if (node.type == JSON_ARRAY || node.type == JSON_OBJECT)
        node.items = g_ptr_array_new_with_free_func((GDestroyNotify)json_free);
    return sink->on_value(g_memdup2(&node, sizeof node), sink->data);
}

static char *copy_text(const JsonSink *sink, const unsigned char *text, size_t length)
{
    if (sink->repairs_text)
        return g_utf8_make_valid((const char *)text, (gssize)length);
    return g_strndup((const char *)text, length);
}

static int on_null(void *sink)
{
    return emit(sink, (Json){.type = JSON_NULL});
}

static int on_boolean(void *sink, int truth)
{
    return emit(sink,
                (Json){JSON_SCALAR, JSON_BOOLEAN, .text = g_strdup(truth ? "true" : "false")});
}

static int on_number(void *sink, const char *text, size_t length)
{
    return emit(sink, (Json){JSON_SCALAR, JSON_NUMBER, .text = g_strndup(text, length)});
}

static int on_string(void *sink, const unsigned char *text, size_t length)
{
    return emit(sink, (Json){JSON_SCALAR, JSON_STRING, .text = copy_text(sink, text, length)});
}

static int on_key(void *data, const unsigned char *text, size_t length)
{
    JsonSink *sink = data;
    sink->pending_key = copy_text(sink, text, length);
    return true;
}

static int on_object(void *sink)
{
    return emit(sink, (Json){.type = JSON_OBJECT});
}

static int on_array(void *sink)
{
    return emit(sink, (Json){.type = JSON_ARRAY});
}

static int on_end(void *data)
{
    const JsonSink *sink = data;
    return sink->on_close(sink->data);
}

yajl_handle json_parser_new(JsonSink *sink)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end,
        .yajl_start_array = on_array,
        .yajl_end_array = on_end,
    };
    yajl_handle parser = yajl_alloc(&callbacks, NULL, sink);
    yajl_config(parser, yajl_allow_comments, 1);
    return parser;
}

typedef struct {
    Json *root;
    Json *open[MAX_DEPTH]; /* the containers being filled, the innermost last */
    size_t depth;
} TreeBuilder;

static bool attach_value(Json *value, void *data)
{
    TreeBuilder *tree = data;
    if (tree->depth == 0)
        tree->root = value;
    else
        g_ptr_array_add(tree->open[tree->depth - 1]->items, value);
    if (!value->items)
        return true;
    if (tree->depth == MAX_DEPTH)
        return false;
    tree->open[tree->depth++] = value;
    return true;
}

static bool close_container(void *data)
{
    TreeBuilder *tree = data;
    tree->depth--;
    return true;
}

Json *json_parse(const char *text)
{
    TreeBuilder tree = {0};
    JsonSink sink = {attach_value, close_container, .data = &tree};
    yajl_handle parser = json_parser_new(&sink);
    if (yajl_parse(parser, (const unsigned char *)text, strlen(text)) != yajl_status_ok ||
        yajl_complete_parse(parser) != yajl_status_ok)
        g_clear_pointer(&tree.root, json_free);
    yajl_free(parser);
    g_free(sink.pending_key);
    return tree.root;
}

const Json *json_member(const Json *object, const char *key)
{
    for (size_t i = 0; object && object->type == JSON_OBJECT && i < object->items->len; i++) {
        const Json *member = object->items->pdata[i];
        if (g_ascii_strcasecmp(member->key, key) == 0)
            return member;
    }
    return NULL;
}

size_t json_length(const Json *array)
{
    return array && array->type == JSON_ARRAY ? array->items->len : 0;
}

const Json *json_item(const Json *array, size_t index)
{
    return index < json_length(array) ? array->items->pdata[index] : NULL;
}

const char *json_text(const Json *scalar)
{
    return scalar && scalar->text && *scalar->text ? scalar->text : NULL;
}

double json_number(const Json *scalar)
{
    char *end = NULL;
    double number = json_text(scalar) ? g_ascii_strtod(scalar->text, &end) : NAN;
    return end && !*end && isfinite(number) ? number : NAN;
}

bool json_is(const Json *node, JsonType type)
{
    return node && node->type == type;
}

Json *json_child(const Json *node, size_t index)
{
    return node && node->items && index < node->items->len ? node->items->pdata[index] : NULL;
}

static Json *exact_member(const Json *object, const char *key, size_t length)
{
    for (size_t i = 0; json_is(object, JSON_OBJECT) && i < object->items->len; i++) {
        Json *member = object->items->pdata[i];
        if (strncmp(member->key, key, length) == 0 && member->key[length] == '\0')
            return member;
    }
    return NULL;
}

Json *json_at(const Json *node, const char *path)
{
    while (*path) {
        size_t length = strcspn(path, "/");
        node = exact_member(node, path, length);
        path += length + (path[length] == '/');
    }
    return (Json *)node;
}

/* The text of the scalar at `path`, or NULL unless it has this type. */
static const char *scalar_at(const Json *node, const char *path, JsonScalarType type)
{
    const Json *value = json_at(node, path);
    return json_is(value, JSON_SCALAR) && value->scalar_type == type ? value->text : NULL;
}

const char *json_string_at(const Json *node, const char *path, const char *fallback)
{
    const char *text = scalar_at(node, path, JSON_STRING);
    return text ? text : fallback;
}

double json_number_at(const Json *node, const char *path, double fallback)
{
    const char *text = scalar_at(node, path, JSON_NUMBER);
    return text ? g_ascii_strtod(text, NULL) : fallback;
}

size_t json_count_at(const Json *node, const char *path, size_t fallback)
{
    const char *text = scalar_at(node, path, JSON_NUMBER);
    guint64 count = 0;
    return text && g_ascii_string_to_unsigned(text, 10, 0, INT32_MAX, &count, NULL) ? count
                                                                                    : fallback;
}

bool json_bool_at(const Json *node, const char *path, bool fallback)
{
    const char *text = scalar_at(node, path, JSON_BOOLEAN);
    return text ? g_str_equal(text, "true") : fallback;
}

bool json_string_equals(const Json *node, const char *path, const char *text)
{
    return g_str_equal(json_string_at(node, path, ""), text);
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

#include "util/json.h"

#include "util/json_scalars.h"
#include <math.h>

enum { EXACT_DIGITS = 15 }; /* a double holds any integer of this many digits */

const Json *json_member(const Json *object, const char *key)
{
    for (size_t i = 0; object && object->type == JSON_OBJECT && i < object->items->len; i++) {
        const Json *member = object->items->pdata[i];
        /* Setting bit 5 puts a letter in lower case, and rules out most keys without a call. */
        if ((*member->key | 0x20) == (*key | 0x20) &&
            (strcmp(member->key, key) == 0 || g_ascii_strcasecmp(member->key, key) == 0))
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
    const char *text = json_text(scalar);
    if (!text)
        return NAN;
    int64_t integer = 0;
    size_t digits = 0;
    for (; digits < EXACT_DIGITS && text[digits] >= '0' && text[digits] <= '9'; digits++)
        integer = 10 * integer + (text[digits] - '0');
    if (!text[digits])
        return (double)integer;
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    return !*end && isfinite(number) ? number : NAN;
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
    json_append_text(json, valid);
}

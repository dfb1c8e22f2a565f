#include "data/properties.h"

#include "util/json_scalars.h"
#include "util/number_parser.h"

void properties_append(GString *properties, const char *value, char decimal)
{
    char *at = json_reserve(properties, json_string_bytes(strlen(value)) + 1);
    *at++ = properties->len ? ',' : '[';
    if (number_is_plain_decimal(value, decimal)) {
        for (; *value; value++)
            *at++ = (char)(*value == decimal ? '.' : *value);
    } else {
        at = json_put_string(at, value);
    }
    json_commit(properties, at);
}

const char *properties_close(GString *properties)
{
    return properties->len ? g_string_append_c(properties, ']')->str : NULL;
}

/* The text of the JSON value from `start` to `end`. The caller frees it. */
static char *value_between(const char *start, const char *end)
{
    g_autofree char *item = g_strndup(start, (size_t)(end - start));
    const char *text = item;
    return g_strdup(*item != '"' || json_take_string(item, &text) ? text : "");
}

GPtrArray *properties_split(const char *properties)
{
    GPtrArray *values = g_ptr_array_new_with_free_func(g_free);
    for (const char *at = properties; at && (*at == '[' || *at == ',');) {
        const char *start = at + 1;
        at = json_skip_scalar(start);
        if (at)
            g_ptr_array_add(values, value_between(start, at));
    }
    return values;
}

char *properties_get(const char *properties, size_t position)
{
    for (const char *at = properties; at && (*at == '[' || *at == ',');) {
        const char *start = at + 1;
        at = json_skip_scalar(start);
        if (at && position-- == 0)
            return g_str_has_prefix(start, "\"\"") ? NULL : value_between(start, at);
    }
    return NULL;
}

const char *properties_extend(const char *properties, const char *longer, GStringChunk *strings)
{
    if (!properties)
        return longer;
    const char *at = properties;
    while (at && *at != ']' && longer && *longer != ']') {
        at = json_skip_scalar(at + 1);
        longer = json_skip_scalar(longer + 1);
    }
    if (!at || !longer || *longer == ']')
        return properties;
    g_autoptr(GString) extended = g_string_new_len(properties, at - properties);
    return g_string_chunk_insert(strings, g_string_append(extended, longer)->str);
}

const char *properties_scrub(const char *properties, const SecretSet *secrets,
                             GStringChunk *strings)
{
    g_autoptr(GPtrArray) values = properties_split(properties);
    g_autoptr(GString) clean = g_string_new(NULL);
    for (size_t i = 0; i < values->len; i++) {
        g_autofree char *value = secret_set_scrub_value(secrets, values->pdata[i]);
        properties_append(clean, value ? value : "", '.');
    }
    return string_chunk_copy(strings, properties_close(clean));
}

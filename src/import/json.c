#include "import/json.h"

#include <yajl/yajl_parse.h>

enum { DEEPEST = 200 };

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

static void json_free(void *data)
{
    Json *json = data;
    if (json->items)
        g_ptr_array_unref(json->items);
    g_free(json->key);
    g_free(json->text);
    g_free(json);
}

typedef struct {
    yajl_handle parser;
    const char *name;
    JsonVisit *visit;
    void *data;
    GError **error;
    Json *open[DEEPEST]; /* the record and the containers being filled inside it */
    size_t depth;
    bool in_list; /* inside the top-level array */
    char *key;    /* of the member that comes next */
    const char *chunk;
    size_t counted; /* bytes of the chunk whose lines are in `line` */
    size_t line, record_line;
} Reading;

static void count_lines(Reading *reading, size_t upto)
{
    for (; reading->counted < upto; reading->counted++)
        reading->line += reading->chunk[reading->counted] == '\n';
}

static int deliver(Reading *reading, Json *record)
{
    bool going = reading->visit(record, reading->record_line, reading->data, reading->error);
    json_free(record);
    return going;
}

/* Takes `text`. */
static int add_value(Reading *reading, JsonType type, char *text)
{
    if (reading->depth == 0 && reading->chunk) {
        count_lines(reading, yajl_get_bytes_consumed(reading->parser));
        reading->record_line = reading->line;
    }
    Json *json = g_new0(Json, 1);
    json->type = type;
    json->key = g_steal_pointer(&reading->key);
    json->text = text;
    if (reading->depth > 0)
        g_ptr_array_add(reading->open[reading->depth - 1]->items, json);
    if (type < JSON_ARRAY)
        return reading->depth > 0 || deliver(reading, json);
    if (reading->depth == DEEPEST)
        return fail(reading->error, "%s:%zu: the JSON is nested more than %d deep", reading->name,
                    reading->record_line, DEEPEST);
    json->items = g_ptr_array_new_with_free_func(json_free);
    reading->open[reading->depth++] = json;
    return true;
}

static int on_null(void *reading)
{
    return add_value(reading, JSON_NULL, NULL);
}

static int on_boolean(void *reading, int truth)
{
    return add_value(reading, JSON_SCALAR, g_strdup(truth ? "true" : "false"));
}

static int on_number(void *reading, const char *text, size_t length)
{
    return add_value(reading, JSON_SCALAR, g_strndup(text, length));
}

/* Escapes can spell a NUL or half a character, which no text holds. */
static char *copy_text(const unsigned char *text, size_t length)
{
    return g_utf8_make_valid((const char *)text, (gssize)length);
}

static int on_string(void *reading, const unsigned char *text, size_t length)
{
    return add_value(reading, JSON_SCALAR, copy_text(text, length));
}

static int on_key(void *data, const unsigned char *text, size_t length)
{
    ((Reading *)data)->key = copy_text(text, length);
    return true;
}

static int on_object(void *reading)
{
    return add_value(reading, JSON_OBJECT, NULL);
}

static int on_array(void *data)
{
    Reading *reading = data;
    if (reading->depth > 0 || reading->in_list)
        return add_value(reading, JSON_ARRAY, NULL);
    reading->in_list = true;
    return true;
}

static int on_end(void *data)
{
    Reading *reading = data;
    if (reading->depth == 0) {
        reading->in_list = false;
        return true;
    }
    return --reading->depth > 0 || deliver(reading, reading->open[0]);
}

static void explain(Reading *reading)
{
    unsigned char *message = yajl_get_error(reading->parser, 0, NULL, 0);
    g_autofree char *reason = g_strchomp(g_strdup((const char *)message));
    yajl_free_error(reading->parser, message);
    const char *colon = strstr(reason, ": ");
    fail(reading->error, "%s:%zu: this is not valid JSON: %s", reading->name, reading->line,
         colon ? colon + 2 : reason);
    if (reading->depth > 0 && reading->record_line != reading->line)
        error_hint(reading->error, "the record starts on line %zu", reading->record_line);
    if (strstr(reason, "invalid char"))
        error_hint(
            reading->error,
            "JSON has no NaN, Infinity, # remarks or single quotes; a missing number is null");
    if (strstr(reason, "UTF8"))
        error_hint(reading->error, "name its encoding, as in --encoding windows-1252");
}

bool json_read(Input *input, JsonVisit *visit, void *data, GError **error)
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
    Reading reading = {
        .name = input_place(input)->name, .visit = visit, .data = data, .error = error, .line = 1};
    reading.parser = yajl_alloc(&callbacks, NULL, &reading);
    yajl_config(reading.parser, yajl_allow_multiple_values, 1);
    yajl_config(reading.parser, yajl_allow_comments, 1);
    yajl_status status = yajl_status_ok;
    size_t length = 0;
    while (status == yajl_status_ok && (reading.chunk = input_chunk(input, &length, error))) {
        reading.counted = 0;
        status = yajl_parse(reading.parser, (const unsigned char *)reading.chunk, length);
        count_lines(&reading,
                    status == yajl_status_ok
                        ? length
                        : MIN(length, MAX(yajl_get_bytes_consumed(reading.parser), 1) - 1));
    }
    if (!*error && status == yajl_status_ok) {
        status = yajl_complete_parse(reading.parser);
        if (!*error && (reading.depth > 0 || reading.in_list))
            fail(error, "%s:%zu: the file ends in the middle of its JSON", reading.name,
                 reading.depth > 0 ? reading.record_line : reading.line);
    }
    if (!*error && status != yajl_status_ok)
        explain(&reading);
    if (reading.depth > 0)
        json_free(reading.open[0]);
    g_free(reading.key);
    yajl_free(reading.parser);
    return !*error;
}

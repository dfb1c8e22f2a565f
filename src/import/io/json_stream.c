#include "import/io/json_stream.h"

#include "import/limits.h"

#include <math.h>
#include <yajl/yajl_parse.h>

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
    JsonReader reader;
    GError **error;
    Json *open[MAX_NESTING]; /* the record and the containers being filled inside it */
    size_t depth;
    bool in_list;            /* inside the top-level array */
    bool in_wrapper, listed; /* and its array has been */
    bool by_lines, skipping; /* the rest of a bad one */
    bool in_text, escaped;   /* for blank_nans() */
    size_t bytes, values;    /* of the record */
    char *key;               /* of the member that comes next */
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
    bool going =
        (reading->reader.wrapped && !reading->in_list) ||
        reading->reader.visit(record, reading->record_line, reading->reader.data, reading->error);
    reading->bytes = reading->values = 0;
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
    if (++reading->values > MAX_RECORD_VALUES)
        return fail(reading->error, "%s:%zu: this record has over %d million values", reading->name,
                    reading->record_line, MAX_RECORD_VALUES / 1000000);
    if (type < JSON_ARRAY)
        return reading->depth > 0 || deliver(reading, json);
    if (reading->depth == MAX_NESTING)
        return fail(reading->error, "%s:%zu: the JSON is nested more than %d deep", reading->name,
                    reading->record_line, MAX_NESTING);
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
    g_free(((Reading *)data)->key); /* a wrapper's */
    ((Reading *)data)->key = copy_text(text, length);
    return true;
}

static int on_object(void *data)
{
    Reading *reading = data;
    if (!reading->reader.wrapped || reading->in_wrapper)
        return add_value(reading, JSON_OBJECT, NULL);
    reading->in_wrapper = true;
    reading->listed = false;
    return true;
}

static int on_array(void *data)
{
    Reading *reading = data;
    if (reading->depth > 0 || reading->in_list || (reading->in_wrapper && reading->listed))
        return add_value(reading, JSON_ARRAY, NULL);
    reading->in_list = reading->listed = true;
    return true;
}

static int on_end(void *data)
{
    Reading *reading = data;
    if (reading->depth == 0) {
        reading->in_wrapper &= reading->in_list;
        reading->in_list = false;
        return true;
    }
    return --reading->depth > 0 || deliver(reading, reading->open[0]);
}

static void explain(const Reading *reading, GError **problem)
{
    unsigned char *message = yajl_get_error(reading->parser, 0, NULL, 0);
    g_autofree char *reason = g_strchomp(g_strdup((const char *)message));
    yajl_free_error(reading->parser, message);
    const char *colon = strstr(reason, ": ");
    fail(problem, "this is not valid JSON: %s", colon ? colon + 2 : reason);
    if (reading->depth > 0 && reading->record_line != reading->line)
        error_hint(problem, "the record starts on line %zu", reading->record_line);
    if (strstr(reason, "invalid char"))
        error_hint(problem,
                   "JSON has no Infinity, # remarks or single quotes; a missing number is null");
    if (strstr(reason, "UTF8"))
        error_hint(problem, "name its encoding, as in --encoding windows-1252");
}

static void start_parser(Reading *reading)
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
    reading->parser = yajl_alloc(&callbacks, NULL, reading);
    yajl_config(reading->parser, yajl_allow_multiple_values, 1);
    yajl_config(reading->parser, yajl_allow_comments, 1);
}

static void stop_parser(Reading *reading)
{
    if (reading->depth > 0)
        json_free(reading->open[0]);
    g_clear_pointer(&reading->key, g_free);
    yajl_free(reading->parser);
    reading->depth = reading->bytes = reading->values = 0;
    reading->in_list = reading->in_wrapper = false;
}

static bool is_open(const Reading *reading)
{
    return reading->depth > 0 || reading->in_list || reading->in_wrapper;
}

/* Takes the problem. */
static void reject(Reading *reading, size_t line, GError *problem)
{
    if (!reading->by_lines) {
        g_propagate_prefixed_error(reading->error, problem, "%s:%zu: ", reading->name, line);
        return;
    }
    reading->reader.reject(problem, line, reading->reader.data);
    stop_parser(reading);
    start_parser(reading);
}

/* A chunk, or in JSON Lines a part of one that goes no further than a line's end. */
static void parse(Reading *reading, const char *text, size_t length)
{
    size_t line = reading->line;
    bool ends_line = reading->by_lines && text[length - 1] == '\n';
    reading->chunk = text;
    reading->counted = 0;
    reading->bytes += reading->skipping ? 0 : length;
    GError *problem = NULL;
    if (reading->bytes > MAX_RECORD_BYTES) {
        fail(reading->error, "%s:%zu: this record is larger than %d MB", reading->name,
             reading->depth > 0 ? reading->record_line : line, MAX_RECORD_BYTES >> 20);
    } else if (!reading->skipping && yajl_parse(reading->parser, (const unsigned char *)text,
                                                length) == yajl_status_error) {
        count_lines(reading, MIN(length, MAX(yajl_get_bytes_consumed(reading->parser), 1) - 1));
        line = reading->line;
        explain(reading, &problem);
    } else if (ends_line && is_open(reading) && !*reading->error) {
        fail(&problem, "the line ends in the middle of its JSON");
    }
    count_lines(reading, length);
    reading->skipping = (reading->skipping || problem) && !ends_line;
    if (problem)
        reject(reading, line, problem);
}

static void blank_nans(Reading *reading, char *chunk, size_t length)
{
    for (char *at = chunk; at < chunk + length; at++) {
        if (*at == 'N' && !reading->in_text && strncmp(at, "NaN", 3) == 0) {
            at[0] = at[1] = '"';
            at[2] = ' ';
        }
        reading->in_text = *at != '\n' && reading->in_text != (*at == '"' && !reading->escaped);
        reading->escaped = *at == '\\' && !reading->escaped;
    }
}

/* Whether most of its lines are objects that start at the margin. */
static bool is_json_lines(const char *text)
{
    size_t lines = 0;
    size_t whole = 0;
    for (text += strspn(text, "\r\n"); *text; text += strspn(text, "\r\n")) {
        size_t length = strcspn(text, "\n");
        lines++;
        whole += *text == '{' && text[length - 1 - (length > 1 && text[length - 1] == '\r')] == '}';
        text += length;
    }
    return 2 * whole > lines;
}

bool json_read(Input *input, JsonReader reader, GError **error)
{
    const char *start = input_peek(input, error);
    if (!start)
        return false;
    g_autofree Reading *reading = g_new(Reading, 1);
    *reading = (Reading){.name = input_source_path(input)->name,
                         .reader = reader,
                         .error = error,
                         .line = 1,
                         .by_lines = start[strspn(start, " \t\r\n")] != '[' && !reader.wrapped &&
                                     is_json_lines(start)};
    start_parser(reading);
    size_t left = 0;
    for (char *chunk = NULL; !*error && (chunk = input_chunk(input, &left, error));) {
        blank_nans(reading, chunk, left);
        for (size_t length = 0; left > 0 && !*error; chunk += length, left -= length) {
            const char *feed = reading->by_lines ? memchr(chunk, '\n', left) : NULL;
            length = feed ? (size_t)(feed + 1 - chunk) : left;
            parse(reading, chunk, length);
        }
    }
    reading->chunk = NULL;
    GError *problem = NULL;
    bool broken = !*error && yajl_complete_parse(reading->parser) == yajl_status_error;
    if (!*error && is_open(reading))
        fail(&problem, "the file ends in the middle of its JSON");
    else if (broken && reading->bytes > 0 && !reading->by_lines)
        explain(reading, &problem);
    if (problem)
        reject(reading, reading->depth > 0 ? reading->record_line : reading->line, problem);
    stop_parser(reading);
    return !*error;
}

#include "import/io/json_stream.h"

#include "import/limits.h"

#include <yajl/yajl_parse.h>

typedef struct {
    yajl_handle parser;
    JsonSink sink;
    const char *name; /* of the input, for messages */
    JsonReader reader;
    GError **error;
    Json *open[MAX_NESTING]; /* the record and the containers being filled inside it */
    size_t depth;            /* of `open` */
    bool in_list;            /* inside the array that holds the records */
    bool in_wrapper;         /* inside the top-level object of a wrapped input */
    bool list_seen;          /* the wrapper's first array has begun */
    bool by_lines;           /* the input is JSON Lines */
    bool skipping;           /* the rest of a bad line is being discarded */
    bool in_text, escaped;   /* for blank_nans(): inside a string; after a backslash */
    size_t bytes, values;    /* the size of the current record so far */
    const char *chunk;       /* the text being parsed, or NULL at the end of the input */
    size_t counted;          /* bytes of the chunk whose line feeds are counted in `line` */
    size_t line, record_line;
} JsonStream;

static void count_lines(JsonStream *stream, size_t upto)
{
    for (; stream->counted < upto; stream->counted++)
        stream->line += stream->chunk[stream->counted] == '\n';
}

/* Passes a finished record to the reader, and frees it. A wrapper's other members are skipped. */
static bool deliver(JsonStream *stream, Json *record)
{
    bool proceed =
        (stream->reader.wrapped && !stream->in_list) ||
        stream->reader.visit(record, stream->record_line, stream->reader.data, stream->error);
    stream->bytes = stream->values = 0;
    json_free(record);
    return proceed;
}

/* Returns true, and enters it, if a container surrounds the records and is not part of one. */
static bool enter_envelope(JsonStream *stream, JsonType type)
{
    if (type == JSON_OBJECT && stream->reader.wrapped && !stream->in_wrapper) {
        stream->in_wrapper = true;
        stream->list_seen = false;
        return true;
    }
    if (type == JSON_ARRAY && stream->depth == 0 && !stream->in_list &&
        !(stream->in_wrapper && stream->list_seen)) {
        stream->in_list = stream->list_seen = true;
        return true;
    }
    return false;
}

static bool on_value(Json *value, void *data)
{
    JsonStream *stream = data;
    if (enter_envelope(stream, value->type)) {
        json_free(value);
        return true;
    }
    if (stream->depth == 0 && stream->chunk) {
        count_lines(stream, yajl_get_bytes_consumed(stream->parser));
        stream->record_line = stream->line;
    }
    if (stream->depth > 0)
        g_ptr_array_add(stream->open[stream->depth - 1]->items, value);
    if (++stream->values > MAX_RECORD_VALUES)
        return fail(stream->error, "%s:%zu: this record has over %d million values", stream->name,
                    stream->record_line, MAX_RECORD_VALUES / 1000000);
    if (!value->items)
        return stream->depth > 0 || deliver(stream, value);
    if (stream->depth == MAX_NESTING)
        return fail(stream->error, "%s:%zu: the JSON is nested more than %d deep", stream->name,
                    stream->record_line, MAX_NESTING);
    stream->open[stream->depth++] = value;
    return true;
}

static bool on_close(void *data)
{
    JsonStream *stream = data;
    if (stream->depth > 0)
        return --stream->depth > 0 || deliver(stream, stream->open[0]);
    if (stream->in_list)
        stream->in_list = false;
    else
        stream->in_wrapper = false;
    return true;
}

static void describe_syntax_error(const JsonStream *stream, GError **problem)
{
    unsigned char *message = yajl_get_error(stream->parser, 0, NULL, 0);
    g_autofree char *reason = g_strchomp(g_strdup((const char *)message));
    yajl_free_error(stream->parser, message);
    const char *colon = strstr(reason, ": ");
    fail(problem, "this is not valid JSON: %s", colon ? colon + 2 : reason);
    if (stream->depth > 0 && stream->record_line != stream->line)
        error_hint(problem, "the record starts on line %zu", stream->record_line);
    if (strstr(reason, "invalid char"))
        error_hint(problem,
                   "JSON has no Infinity, # remarks or single quotes; a missing number is null");
    if (strstr(reason, "UTF8"))
        error_hint(problem, "name its encoding, as in --encoding windows-1252");
}

static void start_parser(JsonStream *stream)
{
    stream->sink = (JsonSink){on_value, on_close, stream, .repairs_text = true};
    stream->parser = json_parser_new(&stream->sink);
    yajl_config(stream->parser, yajl_allow_multiple_values, 1);
}

static void stop_parser(JsonStream *stream)
{
    if (stream->depth > 0)
        json_free(stream->open[0]);
    g_clear_pointer(&stream->sink.pending_key, g_free);
    yajl_free(stream->parser);
    stream->depth = stream->bytes = stream->values = 0;
    stream->in_list = stream->in_wrapper = false;
}

static bool is_open(const JsonStream *stream)
{
    return stream->depth > 0 || stream->in_list || stream->in_wrapper;
}

/* Takes `problem`. In JSON Lines the parser restarts; otherwise the problem ends the reading. */
static void reject(JsonStream *stream, size_t line, GError *problem)
{
    if (!stream->by_lines) {
        g_propagate_prefixed_error(stream->error, problem, "%s:%zu: ", stream->name, line);
        return;
    }
    stream->reader.reject(problem, line, stream->reader.data);
    stop_parser(stream);
    start_parser(stream);
}

/* Parses a chunk of the input. In JSON Lines, the text must not run past the end of a line. */
static void parse(JsonStream *stream, const char *text, size_t length)
{
    size_t line = stream->line;
    bool ends_line = stream->by_lines && text[length - 1] == '\n';
    stream->chunk = text;
    stream->counted = 0;
    stream->bytes += stream->skipping ? 0 : length;
    GError *problem = NULL;
    if (stream->bytes > MAX_RECORD_BYTES) {
        fail(stream->error, "%s:%zu: this record is larger than %d MB", stream->name,
             stream->depth > 0 ? stream->record_line : line, MAX_RECORD_BYTES >> 20);
    } else if (!stream->skipping && yajl_parse(stream->parser, (const unsigned char *)text,
                                               length) == yajl_status_error) {
        count_lines(stream, MIN(length, MAX(yajl_get_bytes_consumed(stream->parser), 1) - 1));
        line = stream->line;
        describe_syntax_error(stream, &problem);
    } else if (ends_line && is_open(stream) && !*stream->error) {
        fail(&problem, "the line ends in the middle of its JSON");
    }
    count_lines(stream, length);
    stream->skipping = (stream->skipping || problem) && !ends_line;
    if (problem)
        reject(stream, line, problem);
}

/* Overwrites each NaN outside a string with an empty string, since YAJL would reject it. */
static void blank_nans(JsonStream *stream, char *chunk, size_t length)
{
    for (char *at = chunk; at < chunk + length; at++) {
        if (*at == 'N' && !stream->in_text && strncmp(at, "NaN", 3) == 0) {
            at[0] = at[1] = '"';
            at[2] = ' ';
        }
        stream->in_text = *at != '\n' && stream->in_text != (*at == '"' && !stream->escaped);
        stream->escaped = *at == '\\' && !stream->escaped;
    }
}

/* Whether most of the text's lines are whole objects that start in the first column. */
static bool is_json_lines(const char *text)
{
    size_t lines = 0;
    size_t objects = 0;
    for (text += strspn(text, "\r\n"); *text; text += strspn(text, "\r\n")) {
        size_t length = strcspn(text, "\n");
        lines++;
        objects +=
            *text == '{' && text[length - 1 - (length > 1 && text[length - 1] == '\r')] == '}';
        text += length;
    }
    return 2 * objects > lines;
}

bool json_read(Input *input, JsonReader reader, GError **error)
{
    const char *start = input_peek(input, error);
    if (!start)
        return false;
    g_autofree JsonStream *stream = g_new(JsonStream, 1);
    *stream = (JsonStream){.name = input_source_path(input)->name,
                           .reader = reader,
                           .error = error,
                           .line = 1,
                           .by_lines = start[strspn(start, " \t\r\n")] != '[' && !reader.wrapped &&
                                       is_json_lines(start)};
    start_parser(stream);
    size_t left = 0;
    for (char *chunk = NULL; !*error && (chunk = input_chunk(input, &left, error));) {
        blank_nans(stream, chunk, left);
        for (size_t length = 0; left > 0 && !*error; chunk += length, left -= length) {
            const char *newline = stream->by_lines ? memchr(chunk, '\n', left) : NULL;
            length = newline ? (size_t)(newline + 1 - chunk) : left;
            parse(stream, chunk, length);
        }
    }
    stream->chunk = NULL;
    GError *problem = NULL;
    bool broken = !*error && yajl_complete_parse(stream->parser) == yajl_status_error;
    if (!*error && is_open(stream))
        fail(&problem, "the file ends in the middle of its JSON");
    else if (broken && stream->bytes > 0 && !stream->by_lines)
        describe_syntax_error(stream, &problem);
    if (problem)
        reject(stream, stream->depth > 0 ? stream->record_line : stream->line, problem);
    stop_parser(stream);
    return !*error;
}

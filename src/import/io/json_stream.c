#include "import/io/json_stream.h"

#include "import/limits.h"

#include <yajl/yajl_parse.h>

/* The stream's state at the start of a value. */
typedef struct {
    size_t line, bytes, extracted;
} ValueStart;

typedef struct {
    JsonParser *parser;
    const char *name; /* of the input, for messages */
    JsonReader reader;
    GError **error;
    size_t record_depth;   /* 1 inside an array that holds the records, and otherwise 0 */
    bool by_lines;         /* the input is JSON Lines */
    bool skipping;         /* the rest of a bad line is being discarded */
    bool in_text, escaped; /* for blank_nans(): inside a string; after a backslash */
    size_t bytes;          /* the size of the current record so far */
    size_t extracted;      /* the placeholders in it */
    const char *chunk;     /* the text being parsed, or NULL at the end of the input */
    size_t counted;        /* bytes of the chunk whose line feeds are counted in `line` */
    size_t line;
    ValueStart starts[JSON_WATCHED_DEPTH]; /* of the latest value at each depth */
} JsonStream;

static void count_lines(JsonStream *stream, size_t upto)
{
    while (stream->counted < upto) {
        const char *feed = memchr(stream->chunk + stream->counted, '\n', upto - stream->counted);
        stream->line += feed != NULL;
        stream->counted = feed ? (size_t)(feed + 1 - stream->chunk) : upto;
    }
}

static bool in_record(const JsonStream *stream)
{
    return json_parser_depth(stream->parser) > stream->record_depth;
}

/* The line on which the open record starts, or else the current line. */
static size_t record_line(const JsonStream *stream)
{
    return in_record(stream) ? stream->starts[stream->record_depth].line : stream->line;
}

static void on_start(JsonType type, size_t depth, void *data)
{
    JsonStream *stream = data;
    if (depth == 0)
        stream->record_depth = type == JSON_ARRAY;
    if (stream->chunk)
        count_lines(stream, yajl_get_bytes_consumed(json_parser_yajl(stream->parser)));
    stream->starts[depth] = (ValueStart){stream->line, stream->bytes, stream->extracted};
}

static JsonVerdict on_end(const Json *value, size_t depth, void *data)
{
    JsonStream *stream = data;
    const JsonReader *reader = &stream->reader;
    const ValueStart *start = &stream->starts[depth];
    if (depth < stream->record_depth)
        return JSON_DROP;
    if (depth == stream->record_depth) {
        stream->bytes = stream->extracted = 0;
        return reader->visit(value, start->line, reader->data, stream->error) ? JSON_DROP
                                                                              : JSON_STOP;
    }
    if (!reader->extract || !reader->extract(value, start->extracted, start->line, reader->data))
        return JSON_KEEP;
    stream->bytes = start->bytes;
    stream->extracted = start->extracted + 1;
    return JSON_EXTRACT;
}

static void describe_syntax_error(const JsonStream *stream, GError **problem)
{
    yajl_handle yajl = json_parser_yajl(stream->parser);
    unsigned char *message = yajl_get_error(yajl, 0, NULL, 0);
    g_autofree char *reason = g_strchomp(g_strdup((const char *)message));
    yajl_free_error(yajl, message);
    const char *colon = strstr(reason, ": ");
    fail(problem, "this is not valid JSON: %s", colon ? colon + 2 : reason);
    if (record_line(stream) != stream->line)
        error_hint(problem, "the record starts on line %zu", record_line(stream));
    if (strstr(reason, "invalid char"))
        error_hint(problem,
                   "JSON has no Infinity, # remarks or single quotes; a missing number is null");
    if (strstr(reason, "UTF8"))
        error_hint(problem, "name its encoding, as in --encoding windows-1252");
}

static void start_parser(JsonStream *stream)
{
    stream->parser = json_parser_new((JsonOptions){.max_depth = MAX_NESTING,
                                                   .max_values = MAX_RECORD_VALUES,
                                                   .repairs_text = true,
                                                   .on_start = on_start,
                                                   .on_end = on_end,
                                                   .data = stream});
    yajl_config(json_parser_yajl(stream->parser), yajl_allow_multiple_values, 1);
    stream->bytes = stream->extracted = 0;
}

static void check_limits(const JsonStream *stream)
{
    JsonExcess excess = json_parser_excess(stream->parser);
    if (excess == JSON_TOO_MANY_VALUES)
        fail(stream->error, "%s:%zu: this record has over %d million values", stream->name,
             record_line(stream), MAX_RECORD_VALUES / 1000000);
    else if (excess == JSON_TOO_DEEP)
        fail(stream->error, "%s:%zu: the JSON is nested more than %d deep", stream->name,
             record_line(stream), MAX_NESTING);
}

/* Takes `problem`. In JSON Lines the parser restarts; otherwise the problem ends the reading. */
static void reject(JsonStream *stream, size_t line, GError *problem)
{
    if (!stream->by_lines) {
        g_propagate_prefixed_error(stream->error, problem, "%s:%zu: ", stream->name, line);
        return;
    }
    stream->reader.reject(problem, line, stream->reader.data);
    json_parser_free(stream->parser);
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
    yajl_handle yajl = json_parser_yajl(stream->parser);
    yajl_status status = yajl_status_ok;
    GError *problem = NULL;
    if (stream->bytes > MAX_RECORD_BYTES) {
        fail(stream->error, "%s:%zu: this record is larger than %d MB", stream->name,
             record_line(stream), MAX_RECORD_BYTES >> 20);
    } else if (!stream->skipping && (status = yajl_parse(yajl, (const unsigned char *)text,
                                                         length)) == yajl_status_error) {
        count_lines(stream, MIN(length, MAX(yajl_get_bytes_consumed(yajl), 1) - 1));
        line = stream->line;
        describe_syntax_error(stream, &problem);
    } else if (status == yajl_status_client_canceled) {
        check_limits(stream);
    } else if (ends_line && json_parser_depth(stream->parser) > 0) {
        fail(&problem, "the line ends in the middle of its JSON");
    }
    count_lines(stream, length);
    stream->skipping = (stream->skipping || problem) && !ends_line;
    if (problem)
        reject(stream, line, problem);
}

static bool has_odd_quotes(const char *text, const char *end)
{
    enum { STRIDE = 64 }; /* a loop of fixed length is vectorised */
    uint8_t quotes = 0;
    for (; end - text >= STRIDE; text += STRIDE)
        for (size_t i = 0; i < STRIDE; i++)
            quotes = (uint8_t)(quotes + (text[i] == '"'));
    for (; text < end; text++)
        quotes = (uint8_t)(quotes + (*text == '"'));
    return quotes & 1;
}

/* Updates `in_text` and `escaped` for the bytes up to `end`. No string spans a line feed. */
static void track_strings(JsonStream *stream, const char *text, const char *end)
{
    const char *feed = memrchr(text, '\n', (size_t)(end - text));
    if (feed) {
        stream->in_text = stream->escaped = false;
        text = feed + 1;
    }
    while (text < end) {
        text += stream->escaped;
        const char *backslash = memchr(text, '\\', (size_t)(end - text));
        stream->in_text ^= has_odd_quotes(text, backslash ? backslash : end);
        stream->escaped = backslash != NULL;
        text = backslash ? backslash + 1 : end;
    }
}

/* Overwrites each NaN outside a string with an empty string, since YAJL would reject it. */
static void blank_nans(JsonStream *stream, char *chunk, size_t length)
{
    const char *end = chunk + length;
    const char *tracked = chunk;
    for (char *at = chunk; (at = memchr(at, 'N', (size_t)(end - at))); at++) {
        if (strncmp(at, "NaN", 3) != 0)
            continue;
        track_strings(stream, tracked, at);
        tracked = at;
        if (!stream->in_text) {
            at[0] = at[1] = '"';
            at[2] = ' ';
        }
    }
    track_strings(stream, tracked, end);
}

/* Whether most of the text's lines are whole objects that start in the first column, and the first
 * does not open a list of them. */
static bool is_json_lines(const char *text)
{
    size_t lines = 0;
    size_t objects = 0;
    size_t first = strcspn(text, "\r\n");
    if (first > 0 && text[first - 1] == '[')
        return false;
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
    *stream =
        (JsonStream){.name = input_source_path(input)->name,
                     .reader = reader,
                     .error = error,
                     .line = 1,
                     .by_lines = start[strspn(start, " \t\r\n")] != '[' && is_json_lines(start)};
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
    bool broken =
        !*error && yajl_complete_parse(json_parser_yajl(stream->parser)) == yajl_status_error;
    if (!*error && json_parser_depth(stream->parser) > 0)
        fail(&problem, "the file ends in the middle of its JSON");
    else if (broken && stream->bytes > 0 && !stream->by_lines)
        describe_syntax_error(stream, &problem);
    if (problem)
        reject(stream, record_line(stream), problem);
    json_parser_free(stream->parser);
    return !*error;
}

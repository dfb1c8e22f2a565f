#include "import/formats/rrweb_packing.h"

#include "import/limits.h"
#include "util/json_parser.h"

#include <zlib.h>

enum { ZLIB_OR_GZIP = MAX_WBITS + 32 };

/* The byte that a character stands for. The JSON reader has replaced each NUL with U+FFFD. */
static uint8_t byte_at(const char *text)
{
    gunichar character = g_utf8_get_char(text);
    return character <= UINT8_MAX ? (uint8_t)character : 0;
}

bool is_compressed(const Json *value)
{
    const char *text = json_text(value);
    if (!text || (*text != 'x' && *text != '\x1f'))
        return false;
    /* zlib's headers for its fast levels are "x\x01" and "x^", but "x^" can start a text. */
    unsigned header = (unsigned)*text << 8 | byte_at(text + 1);
    return header == 0x789c || header == 0x78da || header == 0x7801 || header == 0x1f8b;
}

bool is_packed(const Json *value)
{
    const char *text = json_text(value);
    return is_compressed(value) || (text && *text == '{' && strstr(text, "\"timestamp\"") &&
                                    strstr(text, "\"type\"") && strstr(text, "\"data\""));
}

/* Appends to `text` until the stream ends or fails, or `text` is longer than `limit`. Returns
 * zlib's status. */
static int decompress(const char *packed, size_t limit, GString *text)
{
    g_autofree uint8_t *bytes = g_malloc(strlen(packed));
    z_stream stream = {.next_in = bytes};
    for (const char *at = packed; *at; at = g_utf8_next_char(at))
        bytes[stream.avail_in++] = byte_at(at);
    int status = inflateInit2(&stream, ZLIB_OR_GZIP);
    while (status == Z_OK && text->len <= limit) {
        size_t length = text->len;
        g_string_set_size(text, MIN(2 * length + 1024, limit + 1));
        stream.next_out = (uint8_t *)text->str + length;
        stream.avail_out = (unsigned)(text->len - length);
        status = inflate(&stream, Z_NO_FLUSH);
        g_string_truncate(text, stream.total_out);
    }
    inflateEnd(&stream);
    return status;
}

static Json *parse(const char *text, size_t length, GError **problem)
{
    Json *json = json_parse_with(text, length,
                                 (JsonOptions){.max_depth = MAX_NESTING,
                                               .max_values = MAX_RECORD_VALUES,
                                               .repairs_text = true});
    if (!json)
        fail(problem, "the packed event is not valid JSON, or has too many values or levels");
    return json;
}

Json *unpack(UnpackBudget *budget, const Json *value, GError **problem)
{
    if (!is_compressed(value))
        return parse(value->text, strlen(value->text), problem);
    budget->packed += strlen(value->text);
    uint64_t allowed = UNPACK_ALLOWANCE_BYTES + MAX_COMPRESSION_RATIO * budget->packed;
    size_t limit = MIN(allowed - MIN(allowed, budget->unpacked), MAX_RECORD_BYTES);
    g_autoptr(GString) text = g_string_new(NULL);
    int status = decompress(value->text, limit, text);
    budget->unpacked += text->len;
    if (text->len > limit)
        fail(problem, "the packed event expands to more than any recording's does");
    else if (status != Z_STREAM_END)
        fail(problem, "the packed event is damaged");
    else
        return parse(text->str, text->len, problem);
    return NULL;
}

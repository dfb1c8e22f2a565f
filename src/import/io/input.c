#include "import/io/input.h"

#include "import/limits.h"
#include "util/text.h"

enum { CHUNK_BYTES = 256 * 1024, FIRST_READ_BYTES = 16 * 1024, MAX_WORD_BYTES = 8 };

struct Input {
    const SourcePath *path;
    InputRead *read;
    void *source;
    char *encoding;
    GIConv decoder;     /* if there is an encoding */
    GString *raw;       /* bytes not yet decoded: part of a character */
    GString *text;      /* decoded text */
    size_t position;    /* in `text`: what comes before has been handed out */
    size_t line;        /* the number of the last line handed out */
    const char *ending; /* of that line */
    bool ascii;         /* all of `text` is, so its lines need no validation */
    bool started, ended;
};

Input *input_new(const SourcePath *path, const char *encoding, InputRead *read, void *source,
                 GError **error)
{
    GIConv decoder = encoding ? g_iconv_open("UTF-8", encoding) : NULL;
    if ((intptr_t)decoder == -1) {
        fail_as(error, ERROR_USAGE, "\"%s\" is not an encoding; `iconv -l` lists them", encoding);
        return NULL;
    }
    Input *input = g_new(Input, 1);
    *input = (Input){.path = path,
                     .read = read,
                     .source = source,
                     .encoding = g_strdup(encoding),
                     .decoder = decoder,
                     .raw = g_string_new(NULL),
                     .text = g_string_new(NULL)};
    return input;
}

void input_free(Input *input)
{
    if (input->decoder)
        g_iconv_close(input->decoder);
    g_free(input->encoding);
    g_string_free(input->raw, true);
    g_string_free(input->text, true);
    g_free(input);
}

const SourcePath *input_source_path(const Input *input)
{
    return input->path;
}

static bool fail_encoding(const Input *input, size_t line, GError **error)
{
    fail(error, "%s:%zu: this is not %s text", input->path->name, line,
         input->encoding ? input->encoding : "UTF-8");
    return error_hint(error,
                      "name its encoding, as in --encoding UTF-16 or --encoding windows-1252");
}

static bool decode(Input *input, GError **error)
{
    size_t used = 0;
    size_t written = 0;
    g_autofree char *text = g_convert_with_iconv(input->raw->str, (gssize)input->raw->len,
                                                 input->decoder, &used, &written, NULL);
    if (!text || (input->ended && used < input->raw->len))
        return fail_encoding(input, input->line + 1, error);
    g_string_append_len(input->text, text, (gssize)written);
    g_string_erase(input->raw, 0, (gssize)used);
    return true;
}

static bool is_ascii(const char *text, size_t length)
{
    uint64_t bits = 0;
    size_t i = 0;
    for (uint64_t word = 0; i + sizeof word <= length; i += sizeof word) {
        memcpy(&word, text + i, sizeof word);
        bits |= word;
    }
    for (; i < length; i++)
        bits |= (unsigned char)text[i];
    return (bits & 0x8080808080808080U) == 0;
}

/* Drops the text that was handed out and appends more. */
static bool fill(Input *input, GError **error)
{
    g_string_erase(input->text, 0, (gssize)input->position);
    input->position = 0;
    GString *target = input->decoder ? input->raw : input->text;
    size_t length = target->len;
    size_t wanted = length + MAX(length, CHUNK_BYTES);
    while (length < wanted && !input->ended) {
        /* Most small files fit the first read, and never need the whole window. */
        g_string_set_size(target, length < FIRST_READ_BYTES ? FIRST_READ_BYTES : wanted);
        gssize count =
            input->read(input->source, target->str + length, target->len - length, error);
        if (count < 0) {
            g_prefix_error(error, "%s: ", input->path->name);
            return false;
        }
        input->ended = count == 0;
        length += (size_t)count;
    }
    g_string_truncate(target, length);
    if (!input->started && !input->decoder &&
        (g_str_has_prefix(target->str, "\xff\xfe") || g_str_has_prefix(target->str, "\xfe\xff"))) {
        input->encoding = g_strdup("UTF-16"); /* as the byte-order mark declares */
        input->decoder = g_iconv_open("UTF-8", input->encoding);
        input->text = input->raw;
        input->raw = target;
    }
    if (input->decoder && !decode(input, error))
        return false;
    if (!input->started && g_str_has_prefix(input->text->str, "\xef\xbb\xbf"))
        input->position = 3;
    input->ascii = is_ascii(input->text->str, input->text->len);
    input->started = true;
    return true;
}

bool input_declare_encoding(Input *input, const char *encoding, GError **error)
{
    if (input->decoder)
        return true;
    GIConv decoder = g_iconv_open("UTF-8", encoding);
    if ((intptr_t)decoder == -1) {
        fail(error, "%s: it is said to be in \"%s\", which is no known encoding", input->path->name,
             text_excerpt(encoding).text);
        return error_hint(error, "name its encoding with --encoding; `iconv -l` lists them");
    }
    input->encoding = g_strdup(encoding);
    input->decoder = decoder;
    g_string_append_len(input->raw, input->text->str + input->position,
                        (gssize)(input->text->len - input->position));
    g_string_truncate(input->text, 0);
    input->position = 0;
    input->ascii = false;
    return decode(input, error);
}

const char *input_peek(Input *input, GError **error)
{
    if (!input->started && !fill(input, error))
        return NULL;
    if (memchr(input->text->str, '\0', MIN(input->text->len, 256))) {
        fail_encoding(input, 1, error);
        return NULL;
    }
    return input->text->str + input->position;
}

char *input_line(Input *input, size_t *length, GError **error)
{
    for (;;) {
        char *line = input->text->str + input->position;
        size_t left = input->text->len - input->position;
        *length = strcspn(line, "\r\n");
        if (*length > MAX_LINE_BYTES) {
            fail(error, "%s:%zu: the line is longer than %d MB, which no log's is",
                 input->path->name, input->line + 1, MAX_LINE_BYTES >> 20);
            return NULL;
        }
        if (*length + 1 >= left && !input->ended) { /* a line feed may yet follow a return */
            if (!fill(input, error))
                return NULL;
            continue;
        }
        if (left == 0)
            return NULL;
        input->line++;
        if (*length < left && line[*length] == '\0') {
            fail(error,
                 "%s:%zu: there is a NUL byte here, which no text has\n  a logger that crashed can "
                 "leave these; a UTF-16 file needs --encoding UTF-16",
                 input->path->name, input->line);
            return NULL;
        }
        if (!input->ascii && !is_ascii(line, *length) &&
            !g_utf8_validate_len(line, *length, NULL)) {
            fail_encoding(input, input->line, error);
            return NULL;
        }
        input->ending = "\n";
        if (line[*length] == '\r')
            input->ending = line[*length + 1] == '\n' ? "\r\n" : "\r";
        input->position += MIN(left, *length + 1 + (input->ending[1] != '\0'));
        line[*length] = '\0';
        return line;
    }
}

char *input_chunk(Input *input, size_t *length, GError **error)
{
    if ((!input->started || input->text->len - input->position <= 2 * (size_t)MAX_WORD_BYTES) &&
        !fill(input, error))
        return NULL;
    char *chunk = input->text->str + input->position;
    *length = input->text->len - input->position;
    for (size_t left = *length; !input->ended && left > 1 && *length - left < MAX_WORD_BYTES;
         left--) {
        if (!g_ascii_isalpha(chunk[left - 1])) {
            *length = left;
            break;
        }
    }
    const char *entity = input->ended || *length <= MAX_WORD_BYTES
                             ? NULL
                             : memchr(chunk + *length - MAX_WORD_BYTES, '&', MAX_WORD_BYTES);
    *length = entity ? (size_t)(entity - chunk) : *length;
    input->position += *length;
    return *length > 0 ? chunk : NULL;
}

size_t input_line_number(const Input *input)
{
    return input->line;
}

const char *input_line_ending(const Input *input)
{
    return input->ending;
}

gssize input_read_memory(void *source, char *buffer, size_t size, GError **error G_GNUC_UNUSED)
{
    MemorySource *memory = source;
    size_t count = MIN(size, memory->size);
    if (count > 0)
        memcpy(buffer, memory->bytes, count);
    *memory = (MemorySource){memory->bytes + count, memory->size - count};
    return (gssize)count;
}

#include "import/table/delimited.h"

#include "import/limits.h"
#include "util/text.h"

#include <csv.h>

enum {
    MAX_HEADER_LINE = 40,
    MAX_SCORED_CELLS = 1000,
    FIELD_SCORE = 1000, /* what a heading that names a field adds to header_score() */
};

struct DelimitedReader {
    Input *input;
    char separator;
    bool padded;   /* a space follows each separator */
    bool trailing; /* the first row ends in a separator that the header lacks */
    QuotingMode quoting;
    const StringTable *dialect_headings;
    size_t rows;       /* returned so far */
    size_t key_column; /* or SIZE_MAX */
    GPtrArray *header;
    GPtrArray *cells; /* of the current row: pointers into the line, or into `unquoted` */
    GStringChunk *unquoted;
    bool complete; /* libcsv has seen the row's end */
};

void delimited_free(DelimitedReader *reader)
{
    g_ptr_array_unref(reader->header);
    g_ptr_array_unref(reader->cells);
    g_string_chunk_free(reader->unquoted);
    g_free(reader);
}

static void split_plain(DelimitedReader *reader, char *line)
{
    g_ptr_array_set_size(reader->cells, 0);
    g_ptr_array_add(reader->cells, line);
    for (char *at = line; *at && reader->cells->len <= 2 * MAX_TABLE_COLUMNS; at++) {
        if (*at == reader->separator) {
            *at = '\0';
            g_ptr_array_add(reader->cells, at + 1);
        }
    }
}

/* Where a space follows every separator, it is no part of the cell. */
static void strip_padding(DelimitedReader *reader)
{
    char **cells = (char **)reader->cells->pdata;
    for (size_t i = 1; i < reader->cells->len; i++)
        if (*cells[i] != ' ' && (*cells[i] || i + 1 < reader->cells->len))
            return;
    for (size_t i = 1; i < reader->cells->len; i++)
        cells[i] += *cells[i] == ' ';
}

static void on_cell(void *text, size_t length, void *data)
{
    DelimitedReader *reader = data;
    if (reader->cells->len <= 2 * MAX_TABLE_COLUMNS)
        g_ptr_array_add(reader->cells, g_string_chunk_insert_len(
                                           reader->unquoted, length ? text : "", (gssize)length));
}

static void on_row(int terminator G_GNUC_UNUSED, void *data)
{
    ((DelimitedReader *)data)->complete = true;
}

static int is_never_space(unsigned char character G_GNUC_UNUSED)
{
    return 0;
}

static int is_blank(unsigned char character)
{
    return character == ' ';
}

/* Splits a line that has quotes. With `continues`, an open quote takes in the following lines. */
static bool split_quoted(DelimitedReader *reader, const char *line, bool continues, GError **error)
{
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)reader->separator);
    csv_set_space_func(&parser, reader->padded ? is_blank : is_never_space);
    g_ptr_array_set_size(reader->cells, 0);
    g_string_chunk_clear(reader->unquoted);
    reader->complete = false;
    size_t taken = 0;
    for (size_t length = strlen(line); line; line = input_line(reader->input, &length, error)) {
        const char *ending =
            reader->quoting == QUOTING_EXACT ? input_line_ending(reader->input) : "\n";
        csv_set_blk_size(&parser, taken + length + 2); /* so that its buffer doubles */
        csv_parse(&parser, line, length, on_cell, on_row, reader);
        csv_parse(&parser, ending, strlen(ending), on_cell, on_row, reader);
        taken += length + 1;
        if (reader->complete || !continues || taken > MAX_LINE_BYTES)
            break;
    }
    csv_free(&parser);
    return reader->complete;
}

/* Splits the line, and scores it as a header: FIELD_SCORE for each field that it names, and 1
 * for each cell that is not empty. */
static size_t header_score(DelimitedReader *reader, const char *line, const char *const map[FIELDS])
{
    reader->padded = strstr(line, (char[]){reader->separator, ' ', '\0'}) != NULL;
    if (!split_quoted(reader, line, false, NULL))
        return 0;
    bool seen[FIELDS + 1] = {[FIELDS] = true};
    size_t known = 0;
    size_t named = 0;
    for (size_t i = 0; i < MIN(reader->cells->len, MAX_SCORED_CELLS); i++) {
        LogField field = heading_match(reader->cells->pdata[i], map).field;
        g_autofree char *bare =
            reader->dialect_headings ? heading_normalise(reader->cells->pdata[i]) : NULL;
        known += !seen[field] ||
                 (bare && string_table_find(reader->dialect_headings, bare) != NO_STRING);
        named += *(char *)reader->cells->pdata[i] != '\0';
        seen[field] = true;
    }
    return FIELD_SCORE * known + named;
}

/* Chooses the separator, and returns the header's line number or 0. */
static size_t find_header(DelimitedReader *reader, const char *text, const char *const map[FIELDS])
{
    size_t best_score = 0;
    size_t best_line = 0;
    char best_separator = ',';
    for (size_t number = 1;
         *text && number <= MAX_HEADER_LINE && best_score < 3 * (size_t)FIELD_SCORE; number++) {
        size_t length = strcspn(text, "\r\n");
        g_autofree char *line = g_strndup(text, length);
        text += length + (g_str_has_prefix(text + length, "\r\n") ? 2 : text[length] != '\0');
        for (const char *separator = ",\t;|"; *separator; separator++) {
            reader->separator = *separator;
            size_t score = header_score(reader, line, map);
            /* A later line must name more fields, unless the best line so far names none. */
            bool may_win = best_line == number || best_score < FIELD_SCORE ||
                           score / FIELD_SCORE > best_score / FIELD_SCORE;
            if (score > best_score && may_win) {
                best_score = score;
                best_line = number;
                best_separator = *separator;
            }
        }
    }
    reader->separator = best_separator;
    return best_line;
}

DelimitedReader *delimited_open(Input *input, const char *const map[FIELDS],
                                const StringTable *dialect_headings, GError **error)
{
    const char *start = input_peek(input, error);
    if (!start)
        return NULL;
    g_autoptr(DelimitedReader) reader = g_new(DelimitedReader, 1);
    *reader = (DelimitedReader){.input = input,
                                .dialect_headings = dialect_headings,
                                .key_column = SIZE_MAX,
                                .header = g_ptr_array_new_with_free_func(g_free),
                                .cells = g_ptr_array_new(),
                                .unquoted = g_string_chunk_new(1024)};
    size_t header_line = find_header(reader, start, map);
    if (header_line == 0) {
        fail_as(error, ERROR_NO_DATA, "%s: the file is empty", input_source_path(input)->name);
        return NULL;
    }
    const char *line = "";
    for (size_t length = 0; input_line_number(input) < header_line;) {
        line = input_line(input, &length, error);
        if (!line)
            return NULL;
    }
    header_score(reader, line, map);
    if (reader->cells->len > MAX_TABLE_COLUMNS) {
        fail(error, "%s:%zu: the header has over %d columns", input_source_path(input)->name,
             header_line, MAX_TABLE_COLUMNS);
        return NULL;
    }
    for (size_t i = 0; i < reader->cells->len; i++)
        g_ptr_array_add(reader->header, g_strdup(reader->cells->pdata[i]));
    return g_steal_pointer(&reader);
}

const GPtrArray *delimited_header(const DelimitedReader *reader)
{
    return reader->header;
}

char delimited_separator(const DelimitedReader *reader)
{
    return reader->separator;
}

void delimited_set_key_column(DelimitedReader *reader, size_t column)
{
    reader->key_column = column;
}

void delimited_set_quoting(DelimitedReader *reader, QuotingMode quoting)
{
    reader->quoting = quoting;
}

/* Whether the line's only quote is the whole of its key cell. */
static bool key_is_bare_quote(const DelimitedReader *reader, const char *line, const char *quote)
{
    size_t before = 0;
    for (const char *at = line; at < quote; at++)
        before += *at == reader->separator;
    return before == reader->key_column && (quote == line || quote[-1] == reader->separator) &&
           (!quote[1] || quote[1] == reader->separator) && !strchr(quote + 1, '"');
}

static bool cell_is_empty(const DelimitedReader *reader, size_t column)
{
    const char *cell = reader->cells->pdata[column];
    return cell[strspn(cell, " ")] == '\0';
}

/* Cuts a row with too many cells down to the header's number, if nothing is lost by that. Two
 * empty cells in the key's column are an unquoted separator key. */
static bool drop_extra_cells(DelimitedReader *reader)
{
    size_t wanted = reader->header->len;
    size_t key = reader->key_column;
    if (reader->rows == 0)
        reader->trailing = cell_is_empty(reader, reader->cells->len - 1);
    if (reader->cells->len == wanted + 1 + reader->trailing && key < wanted &&
        cell_is_empty(reader, key) && cell_is_empty(reader, key + 1)) {
        g_ptr_array_remove_index(reader->cells, (unsigned)key);
        reader->cells->pdata[key] =
            g_string_chunk_insert_len(reader->unquoted, &reader->separator, 1);
    }
    for (size_t i = wanted; i < reader->cells->len; i++)
        if (!cell_is_empty(reader, i))
            return false;
    bool whole = reader->cells->len <= 2 * MAX_TABLE_COLUMNS;
    if (whole)
        g_ptr_array_set_size(reader->cells, (int)wanted);
    return whole;
}

static bool repeats_header(const DelimitedReader *reader)
{
    if (reader->cells->len != reader->header->len || reader->header->len < 2)
        return false;
    for (size_t i = 0; i < reader->header->len; i++)
        if (strcmp(reader->cells->pdata[i], reader->header->pdata[i]) != 0)
            return false;
    return true;
}

bool delimited_next(DelimitedReader *reader, DelimitedRow *row, GError **error)
{
    size_t length = 0;
    for (char *line = NULL; (line = input_line(reader->input, &length, error));) {
        *row = (DelimitedRow){.line = input_line_number(reader->input)};
        if (length == 0 ||
            (*line == '#' && reader->header->len > 1 && !strchr(line, reader->separator)))
            continue;
        const char *quote = memchr(line, '"', length);
        if (!quote || reader->quoting == QUOTING_NONE || key_is_bare_quote(reader, line, quote)) {
            split_plain(reader, line);
            if (reader->padded)
                strip_padding(reader);
        } else if (!split_quoted(reader, line, true, error)) {
            if (!*error)
                fail(error,
                     "%s:%zu: a quote opens here and never closes\n  inside a quoted cell, write a "
                     "quote twice",
                     input_source_path(reader->input)->name, row->line);
            return false;
        }
        if (repeats_header(reader))
            continue;
        if (reader->cells->len > reader->header->len && !drop_extra_cells(reader))
            fail(&row->problem,
                 "the row has %u cells, and the header %u\n  a cell that contains the separator "
                 "needs quotes",
                 reader->cells->len, reader->header->len);
        row->cells = (char **)reader->cells->pdata;
        row->count = reader->cells->len;
        reader->rows++;
        return true;
    }
    return false;
}

#include "import/table/delimited.h"

#include "import/limits.h"
#include "util/text.h"

#include <csv.h>

enum { HEADER_WITHIN_LINES = 40 };

struct DelimitedReader {
    Input *input;
    char separator;
    bool padded;   /* a space follows each separator */
    bool trailing; /* the first row ends in a separator that the header lacks */
    QuotingMode quoting;
    const StringTable *telling;
    size_t rows;       /* returned so far */
    size_t key_column; /* or SIZE_MAX */
    GPtrArray *header;
    GPtrArray *cells; /* of the current row: pointers into the line, or into `unquoted` */
    GStringChunk *unquoted;
    bool complete; /* libcsv has seen the row's end */
};

void delimited_free(DelimitedReader *table)
{
    g_ptr_array_unref(table->header);
    g_ptr_array_unref(table->cells);
    g_string_chunk_free(table->unquoted);
    g_free(table);
}

static void split_plain(DelimitedReader *table, char *line)
{
    g_ptr_array_set_size(table->cells, 0);
    g_ptr_array_add(table->cells, line);
    for (char *at = line; *at && table->cells->len <= 2 * MAX_TABLE_COLUMNS; at++) {
        if (*at == table->separator) {
            *at = '\0';
            g_ptr_array_add(table->cells, at + 1);
        }
    }
}

/* Where a space follows every separator, it is no part of the cell. */
static void strip_padding(DelimitedReader *table)
{
    char **cells = (char **)table->cells->pdata;
    for (size_t i = 1; i < table->cells->len; i++)
        if (*cells[i] != ' ' && (*cells[i] || i + 1 < table->cells->len))
            return;
    for (size_t i = 1; i < table->cells->len; i++)
        cells[i] += *cells[i] == ' ';
}

static void on_cell(void *text, size_t length, void *data)
{
    DelimitedReader *table = data;
    if (table->cells->len <= 2 * MAX_TABLE_COLUMNS)
        g_ptr_array_add(table->cells, g_string_chunk_insert_len(table->unquoted, length ? text : "",
                                                                (gssize)length));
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
static bool split_quoted(DelimitedReader *table, const char *line, bool continues, GError **error)
{
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)table->separator);
    csv_set_space_func(&parser, table->padded ? is_blank : is_never_space);
    g_ptr_array_set_size(table->cells, 0);
    g_string_chunk_clear(table->unquoted);
    table->complete = false;
    size_t taken = 0;
    for (size_t length = strlen(line); line; line = input_line(table->input, &length, error)) {
        const char *ending =
            table->quoting == QUOTING_EXACT ? input_line_ending(table->input) : "\n";
        csv_set_blk_size(&parser, taken + length + 2); /* so that its buffer doubles */
        csv_parse(&parser, line, length, on_cell, on_row, table);
        csv_parse(&parser, ending, strlen(ending), on_cell, on_row, table);
        taken += length + 1;
        if (table->complete || !continues || taken > MAX_LINE_BYTES)
            break;
    }
    csv_free(&parser);
    return table->complete;
}

static size_t header_score(DelimitedReader *table, const char *line, const char *const map[FIELDS])
{
    table->padded = strstr(line, (char[]){table->separator, ' ', '\0'}) != NULL;
    if (!split_quoted(table, line, false, NULL))
        return 0;
    bool seen[FIELDS + 1] = {[FIELDS] = true};
    size_t known = 0;
    size_t named = 0;
    for (size_t i = 0; i < MIN(table->cells->len, 1000); i++) {
        LogField field = heading_match(table->cells->pdata[i], map).field;
        g_autofree char *bare = table->telling ? heading_normalise(table->cells->pdata[i]) : NULL;
        known += !seen[field] || (bare && string_table_find(table->telling, bare) != NO_STRING);
        named += *(char *)table->cells->pdata[i] != '\0';
        seen[field] = true;
    }
    return 1000 * known + named;
}

/* Chooses the separator, and returns the header's line number or 0. */
static size_t find_header(DelimitedReader *table, const char *text, const char *const map[FIELDS])
{
    size_t best_score = 0;
    size_t best_line = 0;
    char best_separator = ',';
    for (size_t number = 1; *text && number <= HEADER_WITHIN_LINES && best_score < 3000; number++) {
        size_t length = strcspn(text, "\r\n");
        g_autofree char *line = g_strndup(text, length);
        text += length + (g_str_has_prefix(text + length, "\r\n") ? 2 : text[length] != '\0');
        for (const char *separator = ",\t;|"; *separator; separator++) {
            table->separator = *separator;
            size_t score = header_score(table, line, map);
            if (score > best_score &&
                (best_line == number || best_score < 1000 || score / 1000 > best_score / 1000)) {
                best_score = score;
                best_line = number;
                best_separator = *separator;
            }
        }
    }
    table->separator = best_separator;
    return best_line;
}

DelimitedReader *delimited_open(Input *input, const char *const map[FIELDS],
                                const StringTable *telling, GError **error)
{
    const char *start = input_peek(input, error);
    if (!start)
        return NULL;
    g_autoptr(DelimitedReader) table = g_new(DelimitedReader, 1);
    *table = (DelimitedReader){.input = input,
                               .telling = telling,
                               .key_column = SIZE_MAX,
                               .header = g_ptr_array_new_with_free_func(g_free),
                               .cells = g_ptr_array_new(),
                               .unquoted = g_string_chunk_new(1024)};
    size_t header_line = find_header(table, start, map);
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
    header_score(table, line, map);
    if (table->cells->len > MAX_TABLE_COLUMNS) {
        fail(error, "%s:%zu: the header has over %d columns", input_source_path(input)->name,
             header_line, MAX_TABLE_COLUMNS);
        return NULL;
    }
    for (size_t i = 0; i < table->cells->len; i++)
        g_ptr_array_add(table->header, g_strdup(table->cells->pdata[i]));
    return g_steal_pointer(&table);
}

const GPtrArray *delimited_header(const DelimitedReader *table)
{
    return table->header;
}

char delimited_separator(const DelimitedReader *table)
{
    return table->separator;
}

void delimited_set_key_column(DelimitedReader *table, size_t column)
{
    table->key_column = column;
}

void delimited_set_quoting(DelimitedReader *table, QuotingMode quoting)
{
    table->quoting = quoting;
}

/* Whether the line's only quote is the whole of its key cell. */
static bool key_is_bare_quote(const DelimitedReader *table, const char *line, const char *quote)
{
    size_t before = 0;
    for (const char *at = line; at < quote; at++)
        before += *at == table->separator;
    return before == table->key_column && (quote == line || quote[-1] == table->separator) &&
           (!quote[1] || quote[1] == table->separator) && !strchr(quote + 1, '"');
}

static bool cell_is_empty(const DelimitedReader *table, size_t column)
{
    const char *cell = table->cells->pdata[column];
    return cell[strspn(cell, " ")] == '\0';
}

/* Brings a row with too many cells down to the header's, if nothing is lost by that. */
static bool shorten(DelimitedReader *table)
{
    size_t wanted = table->header->len;
    size_t key = table->key_column;
    if (table->rows == 0)
        table->trailing = cell_is_empty(table, table->cells->len - 1);
    if (table->cells->len == wanted + 1 + table->trailing && key < wanted &&
        cell_is_empty(table, key) && cell_is_empty(table, key + 1)) {
        g_ptr_array_remove_index(table->cells, (unsigned)key);
        table->cells->pdata[key] = g_string_chunk_insert_len(table->unquoted, &table->separator, 1);
    }
    for (size_t i = wanted; i < table->cells->len; i++)
        if (!cell_is_empty(table, i))
            return false;
    bool whole = table->cells->len <= 2 * MAX_TABLE_COLUMNS;
    if (whole)
        g_ptr_array_set_size(table->cells, (int)wanted);
    return whole;
}

static bool repeats_header(const DelimitedReader *table)
{
    if (table->cells->len != table->header->len || table->header->len < 2)
        return false;
    for (size_t i = 0; i < table->header->len; i++)
        if (strcmp(table->cells->pdata[i], table->header->pdata[i]) != 0)
            return false;
    return true;
}

bool delimited_next(DelimitedReader *table, DelimitedRow *row, GError **error)
{
    size_t length = 0;
    for (char *line = NULL; (line = input_line(table->input, &length, error));) {
        *row = (DelimitedRow){.line = input_line_number(table->input)};
        if (length == 0 ||
            (*line == '#' && table->header->len > 1 && !strchr(line, table->separator)))
            continue;
        const char *quote = memchr(line, '"', length);
        if (!quote || table->quoting == QUOTING_NONE || key_is_bare_quote(table, line, quote)) {
            split_plain(table, line);
            if (table->padded)
                strip_padding(table);
        } else if (!split_quoted(table, line, true, error)) {
            if (!*error)
                fail(error,
                     "%s:%zu: a quote opens here and never closes\n  inside a quoted cell, write a "
                     "quote twice",
                     input_source_path(table->input)->name, row->line);
            return false;
        }
        if (repeats_header(table))
            continue;
        if (table->cells->len > table->header->len && !shorten(table))
            fail(&row->problem,
                 "the row has %u cells, and the header %u\n  a cell that contains the separator "
                 "needs quotes",
                 table->cells->len, table->header->len);
        row->cells = (char **)table->cells->pdata;
        row->count = table->cells->len;
        table->rows++;
        return true;
    }
    return false;
}

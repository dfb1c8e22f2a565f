#include "import/table/delimited.h"

#include "import/limits.h"
#include "import/table/cell_splitter.h"
#include "import/table/dialect.h"
#include "util/text.h"

enum {
    MAX_HEADER_LINE = 40,
    MAX_SCORED_CELLS = 1000,
    FIELD_SCORE = 1000, /* what a heading that names a field adds to header_score() */
};

struct DelimitedReader {
    Input *input;
    CellSplitter split;
    bool trailing; /* the first row ends in a separator that the header lacks */
    QuotingMode quoting;
    const GPtrArray *dialects;
    size_t rows;       /* returned so far */
    size_t key_column; /* or SIZE_MAX */
    bool key_is_raw;   /* that column can hold the end of a line */
    GString *joined;   /* the lines of such a row */
    GPtrArray *header;
    GPtrArray *first_row;
};

static DelimitedReader *reader_new(Input *input)
{
    DelimitedReader *reader = g_new(DelimitedReader, 1);
    *reader = (DelimitedReader){.input = input,
                                .key_column = SIZE_MAX,
                                .joined = g_string_new(NULL),
                                .header = g_ptr_array_new_with_free_func(g_free),
                                .first_row = g_ptr_array_new_with_free_func(g_free)};
    splitter_init(&reader->split);
    return reader;
}

void delimited_free(DelimitedReader *reader)
{
    splitter_clear(&reader->split);
    g_string_free(reader->joined, true);
    g_ptr_array_unref(reader->header);
    g_ptr_array_unref(reader->first_row);
    g_free(reader);
}

static bool is_dialect_heading(const GPtrArray *dialects, const char *heading)
{
    g_autofree char *bare = dialects ? heading_normalise(heading) : NULL;
    for (size_t i = 0; dialects && i < dialects->len; i++)
        if (header_test_names(((const Dialect *)dialects->pdata[i])->needs, heading, bare))
            return true;
    return false;
}

static bool has_choices(const char *const map[FIELDS])
{
    for (LogField field = 0; field < FIELDS; field++)
        if (map[field])
            return true;
    return false;
}

static bool split_heading_line(DelimitedReader *reader, const char *line)
{
    CellSplitter *split = &reader->split;
    split->padded = strstr(line, (char[]){split->separator, ' ', '\0'}) != NULL;
    return splitter_split_copy(split, line, strlen(line));
}

/* Splits the line, and scores it as a header: FIELD_SCORE for each field that it names, and 1
 * for each cell that is not empty. */
static size_t header_score(DelimitedReader *reader, const char *line, const char *const map[FIELDS])
{
    if (!split_heading_line(reader, line))
        return 0;
    bool seen[FIELDS + 1] = {[FIELDS] = true};
    bool chosen = has_choices(map);
    size_t known = 0;
    size_t named = 0;
    for (size_t i = 0; i < MIN(reader->split.count, MAX_SCORED_CELLS); i++) {
        const char *cell = reader->split.cells[i];
        named += *cell != '\0';
        if (!chosen && cell[strspn(cell, G_CSET_DIGITS " .,:+-[]")] == '\0')
            continue;
        LogField field = heading_match(cell, map).field;
        known += !seen[field] || is_dialect_heading(reader->dialects, cell);
        seen[field] = true;
    }
    return FIELD_SCORE * known + named;
}

/* Spaces also part the words of a title, so a header that they split must be mostly of fields. */
static bool splits_by_spaces(size_t score)
{
    size_t known = score / FIELD_SCORE;
    return known >= 2 && 2 * known >= score % FIELD_SCORE;
}

typedef struct {
    size_t score, line;
    char separator;
    const char *rest; /* the text after the line */
} HeaderChoice;

static HeaderChoice find_header(DelimitedReader *reader, const char *text, const char *separators,
                                const char *const map[FIELDS])
{
    HeaderChoice best = {.separator = *separators};
    for (size_t number = 1;
         *text && number <= MAX_HEADER_LINE && best.score < 3 * (size_t)FIELD_SCORE; number++) {
        size_t length = strcspn(text, "\r\n");
        g_autofree char *line = g_strndup(text, length);
        text += length + (g_str_has_prefix(text + length, "\r\n") ? 2 : text[length] != '\0');
        bool tried_whole = false;
        for (const char *separator = separators; *separator; separator++) {
            bool is_whole = !strchr(line, *separator);
            if (is_whole && tried_whole)
                continue;
            tried_whole |= is_whole;
            reader->split.separator = *separator;
            size_t score = header_score(reader, line, map);
            /* A later line must name more fields, unless the best line so far names none. */
            bool may_win = best.line == number || best.score < FIELD_SCORE ||
                           score / FIELD_SCORE > best.score / FIELD_SCORE;
            if (score > best.score && may_win && (*separator != ' ' || splits_by_spaces(score)))
                best = (HeaderChoice){score, number, *separator, text};
        }
    }
    return best;
}

static void copy_cells(const CellSplitter *split, GPtrArray *copy)
{
    for (size_t i = 0; i < split->count; i++)
        g_ptr_array_add(copy, g_strdup(split->cells[i]));
}

DelimitedReader *delimited_open(Input *input, const char *const map[FIELDS],
                                const GPtrArray *dialects, GError **error)
{
    const char *start = input_peek(input, error);
    if (!start)
        return NULL;
    g_autoptr(DelimitedReader) reader = reader_new(input);
    reader->dialects = dialects;
    HeaderChoice header = find_header(reader, start, ",\t;|", map);
    if (header.line == 0) {
        fail_as(error, ERROR_NO_DATA, "%s: the file is empty", input_source_path(input)->name);
        return NULL;
    }
    HeaderChoice spaced =
        header.score < FIELD_SCORE ? find_header(reader, start, " ", map) : (HeaderChoice){0};
    header = spaced.line > 0 ? spaced : header;
    reader->split.separator = header.separator;
    if (splitter_split_copy(&reader->split, header.rest, strcspn(header.rest, "\r\n")))
        copy_cells(&reader->split, reader->first_row);
    const char *line = "";
    for (size_t length = 0; input_line_number(input) < header.line;) {
        line = input_line(input, &length, error);
        if (!line)
            return NULL;
    }
    split_heading_line(reader, line);
    if (reader->split.count > MAX_TABLE_COLUMNS) {
        fail(error, "%s:%zu: the header has over %d columns", input_source_path(input)->name,
             header.line, MAX_TABLE_COLUMNS);
        return NULL;
    }
    copy_cells(&reader->split, reader->header);
    return g_steal_pointer(&reader);
}

DelimitedReader *delimited_open_headless(Input *input, char *const *headings)
{
    DelimitedReader *reader = reader_new(input);
    reader->split.separator = '\t';
    for (; *headings; headings++)
        g_ptr_array_add(reader->header, g_strdup(*headings));
    return reader;
}

const GPtrArray *delimited_first_row(const DelimitedReader *reader)
{
    return reader->first_row;
}

const GPtrArray *delimited_header(const DelimitedReader *reader)
{
    return reader->header;
}

char delimited_separator(const DelimitedReader *reader)
{
    return reader->split.separator;
}

void delimited_set_key_column(DelimitedReader *reader, size_t column)
{
    reader->key_column = column;
}

void delimited_set_raw_column(DelimitedReader *reader, size_t column)
{
    reader->key_column = column;
    reader->key_is_raw = true;
}

void delimited_set_quoting(DelimitedReader *reader, QuotingMode quoting)
{
    reader->quoting = quoting;
}

/* Whether the line's only quote is the whole of its key cell. */
static bool key_is_bare_quote(const DelimitedReader *reader, const char *line, const char *quote)
{
    char separator = reader->split.separator;
    if ((quote > line && quote[-1] != separator) || (quote[1] && quote[1] != separator) ||
        strchr(quote + 1, '"'))
        return false;
    size_t before = 0;
    for (const char *at = line; at < quote; at++)
        before += *at == separator;
    return before == reader->key_column;
}

static bool cell_is_empty(const DelimitedReader *reader, size_t column)
{
    const char *cell = reader->split.cells[column];
    return cell[strspn(cell, " ")] == '\0';
}

/* Cuts a row with too many cells down to the header's number, if nothing is lost by that. Two
 * empty cells in the key's column are an unquoted separator key. */
static bool drop_extra_cells(DelimitedReader *reader)
{
    size_t wanted = reader->header->len;
    size_t key = reader->key_column;
    if (reader->rows == 0)
        reader->trailing = cell_is_empty(reader, reader->split.count - 1);
    if (reader->split.count == wanted + 1 + reader->trailing && key < wanted &&
        cell_is_empty(reader, key) && cell_is_empty(reader, key + 1)) {
        char **cells = reader->split.cells;
        memmove(cells + key, cells + key + 1, (--reader->split.count - key) * sizeof *cells);
        cells[key] = g_string_chunk_insert_len(reader->split.unquoted, &reader->split.separator, 1);
    }
    for (size_t i = wanted; i < reader->split.count; i++)
        if (!cell_is_empty(reader, i))
            return false;
    bool whole = reader->split.count <= MAX_SPLIT_CELLS;
    if (whole)
        reader->split.count = wanted;
    return whole;
}

static bool repeats_header(const DelimitedReader *reader)
{
    if (reader->split.count != reader->header->len || reader->header->len < 2)
        return false;
    for (size_t i = 0; i < reader->header->len; i++)
        if (*reader->split.cells[i] != *(char *)reader->header->pdata[i] ||
            strcmp(reader->split.cells[i], reader->header->pdata[i]) != 0)
            return false;
    return true;
}

/* If the line ends in the empty raw column, the key was the end of a line, and the next line has
 * the rest of the row. Returns the whole row, or NULL with `error` set. */
static char *join_raw_line(DelimitedReader *reader, char *line, size_t *length, GError **error)
{
    size_t separators = 0;
    for (size_t i = 0; i < *length; i++)
        separators += line[i] == reader->split.separator;
    if (separators != reader->key_column || separators + 1 >= reader->header->len ||
        line[*length - 1] != reader->split.separator)
        return line;
    g_string_assign(reader->joined, line);
    const char *rest = input_line(reader->input, length, error);
    g_string_append_printf(reader->joined, "\n%s", rest ? rest : "");
    *length = reader->joined->len;
    return *error ? NULL : reader->joined->str;
}

static bool split_row(DelimitedReader *reader, char *line, size_t length, size_t number,
                      GError **error)
{
    line = reader->key_is_raw ? join_raw_line(reader, line, &length, error) : line;
    if (!line)
        return false;
    const char *quote = reader->quoting == QUOTING_NONE ? NULL : memchr(line, '"', length);
    if (!quote || key_is_bare_quote(reader, line, quote)) {
        splitter_split_plain(&reader->split, line, length);
        return true;
    }
    if (splitter_split_quoted(&reader->split, line, length, reader->input,
                              reader->quoting == QUOTING_EXACT, error))
        return true;
    return !*error && fail(error,
                           "%s:%zu: a quote opens here and never closes\n  inside a quoted cell, "
                           "write a quote twice",
                           input_source_path(reader->input)->name, number);
}

bool delimited_next(DelimitedReader *reader, DelimitedRow *row, GError **error)
{
    size_t length = 0;
    for (char *line = NULL; (line = input_line(reader->input, &length, error));) {
        *row = (DelimitedRow){.line = input_line_number(reader->input)};
        if (length == 0 ||
            (*line == '#' && reader->header->len > 1 &&
             (reader->split.separator == ' ' || !strchr(line, reader->split.separator))))
            continue;
        if (!split_row(reader, line, length, row->line, error))
            return false;
        if (repeats_header(reader))
            continue;
        if (reader->split.count > reader->header->len && !drop_extra_cells(reader))
            fail(&row->problem,
                 "the row has %zu cells, and the header %u\n  a cell that contains the separator "
                 "needs quotes",
                 reader->split.count, reader->header->len);
        row->cells = reader->split.cells;
        row->count = reader->split.count;
        reader->rows++;
        return true;
    }
    return false;
}

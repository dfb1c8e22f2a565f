#include "import/table/cell_splitter.h"

#include <csv.h>

void splitter_init(CellSplitter *split)
{
    *split = (CellSplitter){',', .cells = g_new(char *, MAX_SPLIT_CELLS + 1),
                            .unquoted = g_string_chunk_new(1024)};
}

void splitter_clear(CellSplitter *split)
{
    g_free(split->cells);
    g_free(split->ends);
    g_string_chunk_free(split->unquoted);
}

/* Where a space follows every separator, it is no part of the cell. */
static void strip_padding(CellSplitter *split)
{
    char **cells = split->cells;
    for (size_t i = 1; i < split->count; i++)
        if (*cells[i] != ' ' && (*cells[i] || i + 1 < split->count))
            return;
    for (size_t i = 1; i < split->count; i++)
        cells[i] += *cells[i] == ' ';
}

/* Turns each run of spaces outside quotes into one, and drops those at the ends. Returns the new
 * length. */
static size_t squeeze_spaces(char *line, bool has_quotes)
{
    char *out = line;
    bool quoted = false;
    for (const char *at = line + strspn(line, " "); *at; at++) {
        quoted ^= has_quotes && *at == '"';
        if (quoted || *at != ' ' || (at[1] && at[1] != ' '))
            *out++ = *at;
    }
    *out = '\0';
    return (size_t)(out - line);
}

void splitter_split_plain(CellSplitter *split, char *line, size_t length)
{
    char separator = split->separator;
    char *end = line + (separator == ' ' ? squeeze_spaces(line, false) : length);
    char **cell = split->cells;
    char **last = cell + MAX_SPLIT_CELLS;
    *end = separator; /* a sentinel, so that the inner loop has one test */
    for (char *at = line; at <= end && cell <= last; *at++ = '\0') {
        *cell++ = at;
        while (*at != separator)
            at++;
    }
    *end = '\0';
    split->count = (size_t)(cell - split->cells);
    if (split->padded && separator != ' ')
        strip_padding(split);
}

/* Finds where each cell starts and ends, changing nothing. Returns false unless every quote that
 * opens a cell closes at that cell's end. `*escapes` says whether any quote is written twice. */
static bool scan_cells(CellSplitter *split, char *at, const char *end, bool *escapes)
{
    char separator = split->separator;
    for (size_t count = 0; count < MAX_SPLIT_CELLS; at++) {
        split->cells[count] = at;
        if (*at == '"') {
            while ((at = memchr(at + 1, '"', (size_t)(end - at - 1))) && at[1] == '"') {
                *escapes = true;
                at++;
            }
            if (!at || *++at != separator)
                return false;
        }
        while (*at != separator)
            at++;
        split->ends[count++] = at;
        if (at == end) {
            split->count = count;
            return true;
        }
    }
    return false;
}

static void undouble_quotes(char *cell)
{
    char *out = strchr(cell, '"');
    for (const char *at = out; at; at += *at == '"' ? 2 : 1)
        if (!(*out++ = *at))
            return;
}

static bool split_in_place(CellSplitter *split, char *line, size_t length)
{
    if (!split->ends)
        split->ends = g_new(char *, MAX_SPLIT_CELLS);
    bool escapes = false;
    line[length] = split->separator;
    bool simple = scan_cells(split, line, line + length, &escapes);
    line[length] = '\0';
    for (size_t i = 0; simple && i < split->count; i++) {
        bool quoted = *split->cells[i] == '"';
        split->cells[i] += quoted;
        *(split->ends[i] - quoted) = '\0';
        if (quoted && escapes)
            undouble_quotes(split->cells[i]);
    }
    return simple;
}

static void on_cell(void *text, size_t length, void *data)
{
    CellSplitter *split = data;
    if (split->count <= MAX_SPLIT_CELLS)
        split->cells[split->count++] =
            g_string_chunk_insert_len(split->unquoted, length ? text : "", (gssize)length);
}

static void on_row(int terminator G_GNUC_UNUSED, void *data)
{
    ((CellSplitter *)data)->complete = true;
}

static int is_never_space(unsigned char character G_GNUC_UNUSED)
{
    return 0;
}

static int is_blank(unsigned char character)
{
    return character == ' ';
}

/* `input` may be NULL. */
static bool split_with_libcsv(CellSplitter *split, const char *line, size_t length, Input *input,
                              bool exact, GError **error)
{
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)split->separator);
    csv_set_space_func(&parser,
                       split->padded && split->separator != ' ' ? is_blank : is_never_space);
    g_string_chunk_clear(split->unquoted);
    split->count = 0;
    split->complete = false;
    for (size_t taken = 0; line; line = input_line(input, &length, error)) {
        const char *ending = exact ? input_line_ending(input) : "\n";
        csv_set_blk_size(&parser, taken + length + 2); /* so that its buffer doubles */
        csv_parse(&parser, line, length, on_cell, on_row, split);
        csv_parse(&parser, ending, strlen(ending), on_cell, on_row, split);
        taken += length + 1;
        if (split->complete || !input || taken > MAX_LINE_BYTES)
            break;
    }
    csv_free(&parser);
    return split->complete;
}

bool splitter_split_quoted(CellSplitter *split, char *line, size_t length, Input *input, bool exact,
                           GError **error)
{
    if (split->separator == ' ')
        length = squeeze_spaces(line, true);
    return (!split->padded && split_in_place(split, line, length)) ||
           split_with_libcsv(split, line, length, input, exact, error);
}

bool splitter_split_copy(CellSplitter *split, const char *line, size_t length)
{
    g_autofree char *squeezed = split->separator == ' ' ? g_strndup(line, length) : NULL;
    if (squeezed)
        length = squeeze_spaces(squeezed, true);
    return split_with_libcsv(split, squeezed ? squeezed : line, length, NULL, false, NULL);
}

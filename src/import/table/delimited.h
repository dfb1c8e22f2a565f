/* Splits CSV, TSV and similar text into rows of cells. It finds the separator and the header by
 * itself, and skips any title above the header. Call delimited_open(), then any of the setters,
 * then delimited_next() for each row. */
#pragma once

#include "import/fields.h"
#include "import/io/input.h"

typedef struct DelimitedReader DelimitedReader;

/* The header is the line, among the first 40, that names the most fields (see heading_match()
 * for `map`). A heading that one of `dialects` needs also counts as a field; that may be NULL. */
DelimitedReader *delimited_open(Input *input, const char *const map[FIELDS],
                                const GPtrArray *dialects, GError **error);
/* For tab-separated text that has no header. `headings` ends with NULL. */
DelimitedReader *delimited_open_headless(Input *input, char *const *headings);
void delimited_free(DelimitedReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DelimitedReader, delimited_free)

/* The headings (char *), which the reader owns. */
const GPtrArray *delimited_header(const DelimitedReader *reader);
/* The cells (char *) of the line after the header, before any row is read; perhaps none. */
const GPtrArray *delimited_first_row(const DelimitedReader *reader);
char delimited_separator(const DelimitedReader *reader);
/* Says which column holds keys. Loggers often write a quote or the separator there unquoted. */
void delimited_set_key_column(DelimitedReader *reader, size_t column);
/* The same for a column that can also hold an unquoted end of a line. */
void delimited_set_raw_column(DelimitedReader *reader, size_t column);

typedef enum {
    QUOTING_STANDARD,
    QUOTING_NONE,  /* a quote is a character like any other */
    QUOTING_EXACT, /* line endings within a cell are not turned into line feeds */
} QuotingMode;

void delimited_set_quoting(DelimitedReader *reader, QuotingMode quoting);

typedef struct {
    char **cells; /* valid, and the caller's to change, until the next row */
    size_t count; /* never more than the header's, unless `problem` is set */
    size_t line;
    GError *problem; /* why the row cannot be read, for the caller to free; or NULL */
} DelimitedRow;

/* Skips blank lines, comments and repeats of the header. Returns false at the end, and with
 * `error` set when nothing more can be read. */
bool delimited_next(DelimitedReader *reader, DelimitedRow *row, GError **error);

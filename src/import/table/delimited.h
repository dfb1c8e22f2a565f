/* Splits CSV, TSV and similar text into rows of cells. It finds the separator and the header by
 * itself, and skips any title above the header. Call delimited_open(), then any of the setters,
 * then delimited_next() for each row. Only lines with quotes go through libcsv; all others are
 * split in place. */
#pragma once

#include "import/fields.h"
#include "import/io/input.h"
#include "util/string_table.h"

typedef struct DelimitedReader DelimitedReader;

/* The header is the line, among the first 40, that names the most fields (see heading_match()
 * for `map`). A heading in `dialect_headings`, which may be NULL, also counts as a field; those
 * are in the form of heading_normalise(). */
DelimitedReader *delimited_open(Input *input, const char *const map[FIELDS],
                                const StringTable *dialect_headings, GError **error);
void delimited_free(DelimitedReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DelimitedReader, delimited_free)

/* The headings (char *), which the reader owns. */
const GPtrArray *delimited_header(const DelimitedReader *reader);
char delimited_separator(const DelimitedReader *reader);
/* Says which column holds keys. Loggers often write a quote or the separator there unquoted. */
void delimited_set_key_column(DelimitedReader *reader, size_t column);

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

/* Splits delimited text into rows of cells. It finds the separator and the header itself,
 * passing over any title above that. */
#pragma once

#include "import/fields.h"
#include "import/io/input.h"
#include "util/string_table.h"

typedef struct DelimitedReader DelimitedReader;

/* The header is the early line that names the most fields (see heading_match() for `map`). Headings
 * among `telling`, which may be NULL, count as such; see heading_normalise(). */
DelimitedReader *delimited_open(Input *input, const char *const map[FIELDS],
                                const StringTable *telling, GError **error);
void delimited_free(DelimitedReader *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DelimitedReader, delimited_free)

/* Of char *. */
const GPtrArray *delimited_header(const DelimitedReader *table);
char delimited_separator(const DelimitedReader *table);
/* Says which column holds keys. Loggers often write a quote or the separator there unquoted. */
void delimited_set_key_column(DelimitedReader *table, size_t column);

typedef enum {
    QUOTING_STANDARD,
    QUOTING_NONE,  /* a quote is a character like any other */
    QUOTING_EXACT, /* the ends of lines within a cell stay as they are, not line feeds */
} QuotingMode;

void delimited_set_quoting(DelimitedReader *table, QuotingMode quoting);

typedef struct {
    char **cells; /* valid, and the caller's to change, until the next row */
    size_t count; /* never more than the header's, unless `problem` is set */
    size_t line;
    GError *problem; /* why the row cannot be read, for the caller to free; or NULL */
} DelimitedRow;

/* Passes over blank lines, comments and repeats of the header. Returns false at the end, and
 * with `error` set when nothing more can be read. */
bool delimited_next(DelimitedReader *table, DelimitedRow *row, GError **error);

/* Splits one row of delimited text into cells. A line whose quotes only enclose whole cells is
 * split in place, at a few instructions a byte; any other line with quotes goes through libcsv. */
#pragma once

#include "import/io/input.h"
#include "import/limits.h"

/* A row with more cells than this has one more, and loses the rest. */
enum { MAX_SPLIT_CELLS = 2 * MAX_TABLE_COLUMNS };

typedef struct {
    char separator; /* a space stands for any run of spaces */
    bool padded;    /* a space follows each separator, and is no part of the cell */
    char **cells;   /* of the last row: pointers into its line, or into `unquoted` */
    size_t count;
    GStringChunk *unquoted;
    char **ends;   /* of the cells, while a line with quotes is scanned */
    bool complete; /* libcsv has seen the row's end */
} CellSplitter;

void splitter_init(CellSplitter *split);
void splitter_clear(CellSplitter *split);

/* Takes a quote for an ordinary character. These two change the line, which must end in a NUL. */
void splitter_split_plain(CellSplitter *split, char *line, size_t length);
/* An open quote takes in the following lines of `input`, with their own endings if `exact`, and
 * otherwise with line feeds. Returns false if it never closes, or with `error` set. */
bool splitter_split_quoted(CellSplitter *split, char *line, size_t length, Input *input, bool exact,
                           GError **error);
/* Splits a line through libcsv, and leaves it as it is. Returns false if a quote stays open. */
bool splitter_split_copy(CellSplitter *split, const char *line, size_t length);

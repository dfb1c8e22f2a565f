/* Reads one table by a dialect. It puts the dialect's own columns before the table's, and fills
 * them in for each row; from there on it is a table like any other. */
#pragma once

#include "import/table/dialect.h"
#include "import/table/row_reader.h"

typedef struct DialectMapper DialectMapper;

/* Adds all the columns to `rows`. `header`, of char *, is empty if the rows are whole lines. */
DialectMapper *dialect_mapper_new(const Dialect *dialect, const GPtrArray *header,
                                  const EventSink *sink, RowReader *rows);
void dialect_mapper_free(DialectMapper *mapper);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DialectMapper, dialect_mapper_free)

/* Which of the table's columns holds keys, or SIZE_MAX. */
size_t dialect_mapper_key_column(const DialectMapper *mapper);

/* An array of cells that lasts until the next row, or NULL if the dialect has no rows like this. */
GPtrArray *dialect_mapper_map_row(DialectMapper *mapper, char **cells, size_t count);

/* Applies a dialect to one table. The dialect's templates, such as "{Gaze X|X}", define new
 * columns, which the mapper puts before the table's own columns and fills in for each row. The
 * RowReader then reads the result like any other table. Templates are compiled once, in
 * dialect_mapper_new(). */
#pragma once

#include "import/table/dialect.h"
#include "import/table/row_reader.h"

typedef struct DialectMapper DialectMapper;

/* Adds the new columns and then the table's to `row_reader`. `header`, of char *, is empty if
 * the rows are whole lines. */
DialectMapper *dialect_mapper_new(const Dialect *dialect, const GPtrArray *header,
                                  const EventSink *sink, RowReader *row_reader);
void dialect_mapper_free(DialectMapper *mapper);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DialectMapper, dialect_mapper_free)

/* Which of the table's columns holds keys, or SIZE_MAX. */
size_t dialect_mapper_key_column(const DialectMapper *mapper);

/* The cells (char *) of the mapped row, which last until the next call; NULL if no rule of the
 * dialect matches the row. */
GPtrArray *dialect_mapper_map_row(DialectMapper *mapper, char **cells, size_t count);

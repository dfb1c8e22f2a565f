/* Applies a dialect to one table. The dialect's templates, such as "{Gaze X|X}", define new
 * columns, which the mapper fills in for each row and hands to a RowReader with the table's own.
 * Call dialect_mapper_add_columns() before the first row and whenever the header has grown, which
 * compiles the templates again; and dialect_mapper_finish() after the last row. */
#pragma once

#include "import/table/dialect.h"
#include "import/table/row_reader.h"

typedef struct DialectMapper DialectMapper;

/* The arguments must outlive the mapper. `header` is empty if the rows are whole lines. */
DialectMapper *dialect_mapper_new(const Dialect *dialect, const Header *header, EventSink *sink,
                                  RowReader *rows);
void dialect_mapper_free(DialectMapper *mapper);

bool dialect_mapper_add_columns(DialectMapper *mapper, GError **error);
/* Which of the table's columns holds keys, or SIZE_MAX. */
size_t dialect_mapper_key_column(const DialectMapper *mapper);

/* These work as row_reader_add() and row_reader_finish() do. */
bool dialect_mapper_add_row(DialectMapper *mapper, char **cells, size_t count, size_t line,
                            GError **error);
bool dialect_mapper_finish(DialectMapper *mapper, GError **error);

/* Whether the user's --map chooses the column for some field. */
bool heading_is_chosen(const char *heading, const ImportOptions *options);
/* The role of a column that is an attribute or a property, whatever its heading suggests. */
#define ROLE_KEPT ((ColumnRole){COLUMN_FROM_DIALECT, FIELDS})

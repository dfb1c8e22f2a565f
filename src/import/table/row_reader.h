/* Turns rows of named cells, from a delimited table or from JSON, into sessions and events. It
 * holds back up to 20,000 rows as a sample from which to infer the schema, and streams the rest.
 * row_sessions.h finds each row's session, row_events.h its event, and other_columns.h keeps the
 * rest.
 *
 * Add the columns, then the rows (more columns may come between them), then finish. */
#pragma once

#include "import/table/schema.h"

typedef struct RowReader RowReader;

/* `dialect` may be NULL. */
RowReader *row_reader_new(EventSink *sink, const Dialect *dialect);
void row_reader_free(RowReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowReader, row_reader_free)

void row_reader_add_column(RowReader *reader, const char *heading, ColumnRole column_role);
/* The number of the column that holds keys, or SIZE_MAX. */
size_t row_reader_key_column(const RowReader *reader);

/* `cells` has `count` strings, which may be changed; those past the count are missing. A bad row
 * is reported to the sink. The result is false only when the whole file cannot be read. */
bool row_reader_add(RowReader *reader, char **cells, size_t count, size_t line, GError **error);
bool row_reader_finish(RowReader *reader, GError **error);

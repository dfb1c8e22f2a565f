/* Takes the rows of one table, from delimited text, JSON or XML, and passes them to the module that
 * reads such rows: actlex's own export, trials with lists in their cells, or events, through the
 * dialect if there is one. The header may grow between rows. */
#pragma once

#include "import/event_sink.h"
#include "import/table/dialect.h"

typedef struct TableReader TableReader;

/* The dialect that the user named, or else the first that knows this header; or NULL. Sets `error`
 * if that dialect refuses the file. `first_row` (char *) may be short. */
const Dialect *table_dialect(const EventSink *sink, const Header *header,
                             const GPtrArray *first_row, GError **error);

/* `header` must outlive the reader. `dialect` may be NULL. `delimited` says that the table is CSV
 * or the like. */
TableReader *table_reader_new(EventSink *sink, const Header *header, const Dialect *dialect,
                              bool delimited);
void table_reader_free(TableReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableReader, table_reader_free)

/* Takes in the header's new columns, as table_reader_add() does by itself. */
bool table_reader_add_columns(TableReader *reader, GError **error);
/* Says that a column, not yet taken in, holds no field whatever its heading. */
void table_reader_keep_column(TableReader *reader, size_t column);
/* These two can be asked once the columns are in. The column of keys is SIZE_MAX if none is. */
size_t table_reader_key_column(const TableReader *reader);
bool table_reader_is_native(const TableReader *reader);

/* These work as row_reader_add() and row_reader_finish() do. */
bool table_reader_add(TableReader *reader, char **cells, size_t count, size_t line, GError **error);
bool table_reader_finish(TableReader *reader, GError **error);

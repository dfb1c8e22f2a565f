/* Reads back actlex's own export of sessions (see data/native_format.h), exactly: nothing is
 * guessed, and no name is canonicalised. Add the columns, and then the rows. */
#pragma once

#include "data/native_format.h"
#include "import/event_sink.h"

typedef struct NativeReader NativeReader;

/* A CSV export puts an apostrophe before a text that a spreadsheet would take for a formula.
 * With `has_formula_guards`, that apostrophe is removed. */
NativeReader *native_reader_new(EventSink *sink, bool has_formula_guards);
void native_reader_free(NativeReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NativeReader, native_reader_free)

/* These work as row_reader_add_column() and row_reader_add() do. */
void native_reader_add_column(NativeReader *reader, const char *heading);
bool native_reader_add_row(NativeReader *reader, char **cells, size_t count, size_t line,
                           GError **error);

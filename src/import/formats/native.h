/* Reads back an export of sessions (see data/native_format.h). Nothing is guessed or respelt. */
#pragma once

#include "data/native_format.h"
#include "import/event_sink.h"

typedef struct NativeReader NativeReader;

/* With `guarded`, as in CSV, an apostrophe that opens a text is no part of it. */
NativeReader *native_reader_new(EventSink *sink, bool guarded);
void native_reader_free(NativeReader *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NativeReader, native_reader_free)

/* As in row_reader.h. */
void native_reader_add_column(NativeReader *rows, const char *heading);
bool native_reader_add_row(NativeReader *rows, char **cells, size_t count, size_t line,
                           GError **error);

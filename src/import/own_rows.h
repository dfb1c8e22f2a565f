/* Reads back an export of sessions (see base/own_log.h). Nothing is guessed or respelt. */
#pragma once

#include "base/own_log.h"
#include "import/collector.h"

typedef struct OwnRows OwnRows;

/* With `guarded`, as in CSV, an apostrophe that opens a text is no part of it. */
OwnRows *own_rows_new(Collector *collector, bool guarded);
void own_rows_free(OwnRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnRows, own_rows_free)

/* As in rows.h. */
void own_rows_add_column(OwnRows *rows, const char *heading);
bool own_rows_add(OwnRows *rows, char **cells, size_t count, size_t line, GError **error);

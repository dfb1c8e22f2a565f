/* Turns rows of named cells, from a delimited table or from JSON Lines, into sessions and
 * events. It holds back the first rows, to judge from them how times, numbers and events are
 * spelt. Add the columns, then the rows (more columns may come between them), then finish. */
#pragma once

#include "import/layout.h"

typedef struct Rows Rows;

/* `dialect` may be NULL. */
Rows *rows_new(Collector *collector, const Dialect *dialect);
void rows_free(Rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rows, rows_free)

void rows_add_column(Rows *rows, const char *heading, Purpose purpose);
/* The number of the column that holds keys, or SIZE_MAX. */
size_t rows_key_column(const Rows *rows);

/* `cells` has `count` strings, which may be changed; those past the count are missing. A bad row
 * is reported to the collector. The result is false only when the whole file cannot be read. */
bool rows_add(Rows *rows, char **cells, size_t count, size_t line, GError **error);
bool rows_finish(Rows *rows, GError **error);

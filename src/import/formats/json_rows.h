/* Reads JSON as the rows of a table, by a dialect if one knows the first row. A record is one row,
 * or holds a list of rows, or is a whole table as pandas writes it. Call json_rows_add() for each
 * record, and then json_rows_finish(). */
#pragma once

#include "import/event_sink.h"
#include "util/json.h"

typedef struct JsonRows JsonRows;

JsonRows *json_rows_new(EventSink *sink);
void json_rows_free(JsonRows *rows);

/* `record` is an object. A bad one is reported to the sink; these two fail only if the whole file
 * cannot be read. */
bool json_rows_add(JsonRows *rows, const Json *record, size_t line, GError **error);
bool json_rows_finish(JsonRows *rows, GError **error);

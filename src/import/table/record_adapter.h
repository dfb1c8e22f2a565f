/* Reads events that come as named values, as in JSON and XML, as the rows of a table whose columns
 * appear as their names are met. For each record, put its values and then call
 * record_adapter_end(). After the last record, call record_adapter_finish(). Only a new name
 * allocates memory. */
#pragma once

#include "import/event_sink.h"
#include "import/table/dialect.h"
#include "util/json.h"

typedef struct RecordAdapter RecordAdapter;

/* `dialect` may be NULL. */
RecordAdapter *record_adapter_new(EventSink *sink, const Dialect *dialect);
void record_adapter_free(RecordAdapter *adapter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecordAdapter, record_adapter_free)

/* Copies the text, in place of any that the record has under that name. If the dialect says that
 * the column holds JSON, its members are put instead. */
void record_adapter_put(RecordAdapter *adapter, const char *name, const char *text);
/* Puts any JSON value. An object's members get dotted names, such as "target.label". The items
 * of a list of keys and values count as members, and those of other lists are joined by commas.
 * Under a dialect with [lists], a list stays JSON. */
void record_adapter_put_member(RecordAdapter *adapter, const char *name, const Json *value);

/* For a reader that keeps its own index of names. The column is SIZE_MAX if there are too many, and
 * setting it then does nothing. One that is `kept` holds no field, whatever its heading. */
size_t record_adapter_add_column(RecordAdapter *adapter, const char *heading, bool kept);
void record_adapter_set(RecordAdapter *adapter, size_t column, const char *text);

/* A bad record is reported to the sink; these two fail only if the whole file cannot be read. */
bool record_adapter_end(RecordAdapter *adapter, size_t line, GError **error);
bool record_adapter_finish(RecordAdapter *adapter, GError **error);

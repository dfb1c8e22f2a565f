/* Events that come as named values, as in JSON and XES, read as the rows of a table whose columns
 * appear as they are met. Put a record's values, end it, and so on; then finish. */
#pragma once

#include "import/event_sink.h"

typedef struct RecordAdapter RecordAdapter;

RecordAdapter *record_adapter_new(EventSink *sink);
void record_adapter_free(RecordAdapter *records);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecordAdapter, record_adapter_free)

/* Copies the text, in place of any that the record has under that name. */
void record_adapter_put(RecordAdapter *records, const char *name, const char *text);
/* These are false only when the whole file cannot be read. */
bool record_adapter_end(RecordAdapter *records, size_t line, GError **error);
bool record_adapter_finish(RecordAdapter *records, GError **error);

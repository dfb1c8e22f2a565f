/* Reads events that come as named values, as in JSON and XES, as the rows of a table whose
 * columns appear as their names are met. For each record, call record_adapter_put() with its
 * values and then record_adapter_end(). After the last record, call record_adapter_finish(). */
#pragma once

#include "import/event_sink.h"

typedef struct RecordAdapter RecordAdapter;

RecordAdapter *record_adapter_new(EventSink *sink);
void record_adapter_free(RecordAdapter *adapter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecordAdapter, record_adapter_free)

/* Copies the text, in place of any that the record has under that name. */
void record_adapter_put(RecordAdapter *adapter, const char *name, const char *text);
/* A bad record is reported to the sink; these two fail only if the whole file cannot be read. */
bool record_adapter_end(RecordAdapter *adapter, size_t line, GError **error);
bool record_adapter_finish(RecordAdapter *adapter, GError **error);

/* Events that come as named values, as in JSON and XES, read as the rows of a table whose columns
 * appear as they are met. Put a record's values, end it, and so on; then finish. */
#pragma once

#include "import/collector.h"

typedef struct Records Records;

Records *records_new(Collector *collector);
void records_free(Records *records);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Records, records_free)

/* Copies the text, in place of any that the record has under that name. */
void records_put(Records *records, const char *name, const char *text);
/* These are false only when the whole file cannot be read. */
bool records_end(Records *records, size_t line, GError **error);
bool records_finish(Records *records, GError **error);

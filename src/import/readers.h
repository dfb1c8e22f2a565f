/* Recognises a log's format and reads it into a collector. */
#pragma once

#include "import/collector.h"

/* The values of --format. */
#define IMPORT_FORMATS "table csv tsv jsonl emaki mind2web motif"

/* Fails with ERROR_NO_DATA if the text is no log at all. */
bool read_log(Input *input, Collector *collector, GError **error);

/* Reads the XML of Inputlog (.idfx) as records for the dialect "inputlog". An event is a record,
 * whose columns are its `type`, each child of its parts as in "winlog.startTime", and the entries
 * of the file's <session>. */
#pragma once

#include "import/event_sink.h"

bool is_inputlog(const char *text);
bool read_inputlog(Input *input, EventSink *sink, GError **error);

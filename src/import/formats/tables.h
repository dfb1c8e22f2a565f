/* Reads delimited tables, and logs of plain lines that a dialect describes. It recognises the
 * dialect or the native format from the header, and passes each row on to the modules in
 * import/table. */
#pragma once

#include "import/event_sink.h"

bool read_table(Input *input, EventSink *sink, GError **error);

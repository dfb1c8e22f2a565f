/* Delimited tables, and logs of plain lines that a dialect describes. */
#pragma once

#include "import/event_sink.h"

bool read_table(Input *input, EventSink *sink, GError **error);

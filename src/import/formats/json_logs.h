/* Logs in JSON: an object an event, a record a trace, or rrweb's recordings. */
#pragma once

#include "import/event_sink.h"

bool read_json_log(Input *input, EventSink *sink, GError **error);

/* XES (IEEE 1849): a trace is a session, and an event an action. */
#pragma once

#include "import/event_sink.h"

bool read_xes(Input *input, EventSink *sink, GError **error);

/* Reads XES (IEEE 1849), the XML format of process mining, as a stream through expat. A trace is
 * a session, and an event is an action. */
#pragma once

#include "import/event_sink.h"

bool read_xes(Input *input, EventSink *sink, GError **error);

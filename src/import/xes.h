/* XES (IEEE 1849): a trace is a session, and an event an action. */
#pragma once

#include "import/collector.h"

bool read_xes(Input *input, Collector *collector, GError **error);

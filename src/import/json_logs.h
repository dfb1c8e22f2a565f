/* Logs in JSON: an object an event, a record a trace, or rrweb's recordings. */
#pragma once

#include "import/collector.h"

bool read_json_log(Input *input, Collector *collector, GError **error);

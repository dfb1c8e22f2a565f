/* Reads logs in JSON or JSON Lines, one record at a time. The first record decides what they
 * are: whole traces of actions (traces.h), rrweb's events (rrweb.h), or objects that are each
 * one event, which are read like the rows of a table. */
#pragma once

#include "import/event_sink.h"

bool read_json_log(Input *input, EventSink *sink, GError **error);

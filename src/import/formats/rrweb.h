/* rrweb's recordings: one file is one session. Moves, presses and scrolls are input events; clicks,
 * entries and page loads are actions, on the elements that the recorded page has. */
#pragma once

#include "import/event_sink.h"
#include "import/io/json_stream.h"

typedef struct RrwebReader RrwebReader;

bool is_rrweb_event(const Json *record);

RrwebReader *rrweb_reader_new(EventSink *sink);
void rrweb_reader_free(RrwebReader *reader);
/* Call this for each record, in order. A bad record is reported to the sink; the result is false
 * only if the whole file cannot be read. */
bool rrweb_reader_add(RrwebReader *reader, const Json *record, size_t line, GError **error);

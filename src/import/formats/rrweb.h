/* Reads rrweb's recordings, in whatever JSON holds their events: a plain list, batches, PostHog's
 * exports, $snapshot events and blobs, or Sentry's segments. The objects around an event name its
 * session, person and tab; a file that names no session is one.
 *
 * Give the reader what json_read() gives its callbacks, and then call rrweb_reader_finish().
 * Batches arrive late, so nothing reaches the sink before that. */
#pragma once

#include "import/event_sink.h"
#include "import/io/json_stream.h"

typedef struct RrwebReader RrwebReader;

/* Whether the value is an event, packed or not, or the header of a Sentry segment. */
bool starts_rrweb_recording(const Json *value);

/* `first_tab` is the string that came before the first event, or NULL: PostHog's blobs have a line
 * ["tab", event] for each. */
RrwebReader *rrweb_reader_new(EventSink *sink, const char *first_tab);
void rrweb_reader_free(RrwebReader *reader);

/* Takes the item if it is an event; see JsonReader.extract. */
bool rrweb_reader_extract(RrwebReader *reader, const Json *item, size_t earlier, size_t line);
/* Reads a whole record. Bad events are reported to the sink. */
void rrweb_reader_add(RrwebReader *reader, const Json *record, size_t line);
/* Forgets the events that were taken from a record that then proved malformed. */
void rrweb_reader_abandon_record(RrwebReader *reader);
bool rrweb_reader_finish(RrwebReader *reader, GError **error);

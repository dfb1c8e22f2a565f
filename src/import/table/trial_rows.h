/* Reads a table that has a row for each trial, and the trial's samples as lists in its cells, by a
 * dialect with [lists] sections. A row becomes a session, and its other cells attributes. Call
 * trial_reader_add_columns() before the first row and whenever the header has grown, and
 * trial_reader_finish() after the last row. If the dialect leaves the unit of positions to be
 * inferred, the file's events are held in memory until then. */
#pragma once

#include "import/event_sink.h"
#include "import/table/dialect.h"

typedef struct TrialReader TrialReader;

/* The arguments must outlive the reader. */
TrialReader *trial_reader_new(const Dialect *dialect, const Header *header, EventSink *sink);
void trial_reader_free(TrialReader *reader);

void trial_reader_add_columns(TrialReader *reader);
/* A bad row is reported to the sink. The result is false only when the file cannot be read. */
bool trial_reader_add(TrialReader *reader, char **cells, size_t count, size_t line, GError **error);
void trial_reader_finish(TrialReader *reader);

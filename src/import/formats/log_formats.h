/* The table of log formats, and the recognition of a log's format from its first bytes. To add a
 * format, write a reader that fills an EventSink, and add it to log_formats[] and to recognise()
 * in log_formats.c. A logger that writes tables needs only a dialect. */
#pragma once

#include "import/event_sink.h"

typedef struct {
    const char *name, *title;
    bool (*read)(Input *input, EventSink *sink, GError **error);
} LogFormat;

/* Every format but the dialects. The array ends with a NULL name. */
extern const LogFormat log_formats[];
/* The format with this name, or NULL. */
const LogFormat *log_format_find(const char *name);

/* Reads a log in the format that the options name, or else in the one that it recognises. Fails
 * with ERROR_NO_DATA if the text is no log at all. */
bool read_log(Input *input, EventSink *sink, GError **error);

/* Recognises a log's format and reads it into a collector. */
#pragma once

#include "import/event_sink.h"

typedef struct {
    const char *name, *title;
    bool (*read)(Input *input, EventSink *sink, GError **error);
} LogFormat;

/* All but the dialects. The last has no name. */
extern const LogFormat log_formats[];
/* NULL if there is none. */
const LogFormat *log_format_find(const char *name);

/* Fails with ERROR_NO_DATA if the text is no log at all. */
bool read_log(Input *input, EventSink *sink, GError **error);

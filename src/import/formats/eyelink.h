/* EyeLink's ASC, as edf2asc writes it. The file is a participant's, and each recording from START
 * to END is a session, or each trial in it if it has several. Only samples are read: `gaze` finds
 * fixations and blinks afresh. */
#pragma once

#include "import/event_sink.h"

/* Recognises the format from a file's first lines. */
bool is_eyelink(const char *text);
bool read_eyelink(Input *input, EventSink *sink, GError **error);

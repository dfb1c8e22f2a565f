/* Runs a log's reader, and checks what it found. */
#pragma once

#include "import/event_sink.h"

/* Calls `consume` for each event, as batch_queue.h describes. Fails if the log cannot be imported,
 * though some events may have been handed over by then. The error is ERROR_NO_DATA if the text is
 * no log at all. */
bool read_events(Input *input, EventSink *sink, EventConsumer *consume, void *data, GError **error);

enum { PREVIEW_EVENTS = 12 };

/* What a log would import, found without a workspace. */
typedef struct {
    EventSink *sink;                                /* with its sessions and notes */
    Event events[PREVIEW_EVENTS];                   /* the first in the file */
    const PendingSession *sessions[PREVIEW_EVENTS]; /* of each of those events */
    size_t count;
    GStringChunk *strings;
} LogPreview;

/* Reads the whole log. `input` and `options` must outlive the preview, which the caller frees. */
LogPreview *log_preview_read(Input *input, const ImportOptions *options, Job *job, GError **error);
void log_preview_free(LogPreview *preview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LogPreview, log_preview_free)

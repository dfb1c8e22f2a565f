/* Reads one log on a thread of its own, and hands its events to the caller's thread in batches,
 * so that parsing overlaps with writing. Both functions return only after the reader has ended. */
#pragma once

#include "import/event_sink.h"

/* Calls `take` for each batch, in order. Fails if the log cannot be imported, though some
 * batches may have been handed over by then. The error is ERROR_NO_DATA if the text is no log at
 * all. */
bool read_batches(Input *input, EventSink *sink, void (*take)(const EventBatch *batch, void *data),
                  void *data, GError **error);

enum { PREVIEW_EVENTS = 12 };

/* What a log would import, found without a workspace. */
typedef struct {
    EventSink *sink;                                /* with its sessions and notes */
    Event events[PREVIEW_EVENTS];                   /* the first in the file */
    const PendingSession *sessions[PREVIEW_EVENTS]; /* of each of those events */
    size_t count;
    uint64_t total; /* the number of events in the whole file */
    GStringChunk *strings;
} LogPreview;

/* Reads the whole log. `input` and `options` must outlive the preview, which the caller frees. */
LogPreview *log_preview_read(Input *input, const ImportOptions *options, Job *job, GError **error);
void log_preview_free(LogPreview *preview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LogPreview, log_preview_free)

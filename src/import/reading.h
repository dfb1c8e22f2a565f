/* Reads one log on a thread of its own, and hands its events to the caller's thread. */
#pragma once

#include "import/collector.h"

/* Fails if the log cannot be taken, though some batches may have been handed over by then. The
 * error is ERROR_NO_DATA if the text is no log at all. */
bool read_batches(Input *input, Collector *collector, void (*take)(const Batch *batch, void *data),
                  void *data, GError **error);

enum { PREVIEW_EVENTS = 12 };

/* How a log is read, without a workspace. */
typedef struct {
    Collector *collector;         /* with its sessions and notes */
    Event events[PREVIEW_EVENTS]; /* the first in the file */
    const Draft *drafts[PREVIEW_EVENTS];
    size_t count;
    uint64_t total; /* of all its events */
    GStringChunk *strings;
} Preview;

/* `input` and `options` must outlive it. */
Preview *preview_log(Input *input, const ImportOptions *options, Job *job, GError **error);
void preview_free(Preview *preview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Preview, preview_free)

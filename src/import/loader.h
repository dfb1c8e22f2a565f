/* Puts one log into the workspace: whole, or not at all. This is the importer's entry point.
 *
 *     io/        finds files and archives' members, and decodes them into an Input
 *     formats/   recognises the format, and reads sessions and events into an EventSink
 *     table/     what the formats with rows and columns share: schema inference and dialects
 *     loader.c   writes the events, and then merges the sessions with earlier imports (reimport.h)
 *
 * The reader runs on a thread of its own while the caller's thread writes (reader_thread.h). */
#pragma once

#include "import/event_sink.h"
#include "store/workspace.h"

typedef struct {
    const char *format;        /* the name of the format or dialect that was read */
    uint64_t sessions, events; /* that were added */
    uint64_t skipped;          /* rows that hold no event, or were bad */
    GPtrArray *notes;          /* of char *; the caller frees it */
} ImportReport;

/* Runs one write transaction. On a failure the workspace is as it was, and `report` is not
 * filled. The error is ERROR_NO_DATA if the text is no log at all. */
bool load_log(Workspace *workspace, Input *input, const ImportOptions *options, Job *job,
              ImportReport *report, GError **error);

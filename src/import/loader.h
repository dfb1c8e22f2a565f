/* Puts one log into the workspace: whole, or not at all. */
#pragma once

#include "import/event_sink.h"
#include "store/workspace.h"

typedef struct {
    const char *format;
    uint64_t sessions, events; /* that were added */
    uint64_t skipped;          /* rows that hold no event, or were bad */
    GPtrArray *notes;          /* of char *; the caller frees it */
} ImportReport;

/* On a failure the workspace is as it was, and `report` is not filled. The error is
 * ERROR_NO_DATA if the text is no log at all. */
bool load_log(Workspace *workspace, Input *input, const ImportOptions *options, Job *job,
              ImportReport *report, GError **error);

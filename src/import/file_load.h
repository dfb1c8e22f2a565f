/* The state of one file's import, shared by loader.c and reimport.c. */
#pragma once

#include "import/loader.h"
#include "store/query.h"

typedef struct {
    Workspace *workspace;
    EventSink *sink;
    int64_t file;     /* its new row in `files`, which marks the events just written */
    const char *path; /* NULL for standard input, which has no earlier import */
    bool same_file;   /* an earlier import of the path read the same events and labels */
    bool changed;     /* the workspace is no longer as it was, so the transaction must commit */
    bool detached;    /* some labels or summaries may be waiting for their session */
    ImportReport report;
} FileLoad;

/* Whether the file at `path` is one that the running `import` has read or is going to read. */
bool load_includes_file(const FileLoad *load, const char *path);
/* Gives a session the draft's labels and attributes, except for its manual ones. Under --replace
 * they win over those that the session has. */
void load_relabel(FileLoad *load, const PendingSession *pending, int64_t session);
/* A note that ends with some names. It is left out if there are none. */
void load_note_names(FileLoad *load, const char *opening, const StringTable *names,
                     const char *closing);

/* The state of one file's import, shared by loader.c and reimport.c, and the helpers that both use.
 * A FileLoad lasts for one call of load_log(), inside one write transaction. */
#pragma once

#include "import/loader.h"
#include "store/files.h"

typedef struct {
    Workspace *workspace;
    EventSink *sink;   /* what the reader found in the file */
    ImportedFile file; /* its id marks the events just written; its digests are set after reading */
    bool known_path;   /* the path has been imported before */
    bool same_file;    /* an earlier import of the path read the same events and labels */
    bool changed;      /* the workspace is no longer as it was, so the transaction must commit */
    bool detached;     /* labels or summaries may be waiting for a session (store/detached.h) */
    ImportReport report;
} FileLoad;

/* Whether the running `import` command has read, or is going to read, the file at `path`. */
bool load_includes_file(const FileLoad *load, const char *path);
/* Gives a new session the labels and attributes of `pending`. */
void load_label_new_session(FileLoad *load, const PendingSession *pending);
/* Gives an existing session those of the labels and attributes of `pending` that it lacks. Under
 * --replace they also replace the session's own, except for its manual labels. */
void load_relabel(FileLoad *load, const PendingSession *pending, int64_t session);
/* Adds the note "OPENING N sessions (NAMES), CLOSING" to the report, unless `names` is empty. */
void load_note_names(FileLoad *load, const char *opening, const StringTable *names,
                     const char *closing);

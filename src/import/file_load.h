/* Imports one log, inside a savepoint of the loader's transaction. Events are written as they are
 * read, after any that their session already has. Only at the end of the file is it known whether
 * each session is new, unchanged or in conflict; reimport.h decides that, and takes back the
 * events that must not stay. */
#pragma once

#include "import/known_names.h"
#include "import/loader.h"
#include "store/files.h"

/* What the files of one `import` share. */
typedef struct {
    Workspace *workspace;
    const ImportOptions *options;
    Job *job;
    KnownNames *names;
    /* The set of sessions (int64_t *) whose events must be sorted before the commit. One that comes
     * in many files is thus not rewritten for each. */
    GHashTable *unsorted;
    bool has_devices;     /* some file since the last commit had anonymous ids */
    bool noted_namesakes; /* a note has named participants who differ only in letter case */
} ImportContext;

/* The state of one file's import. */
typedef struct {
    Workspace *workspace;
    EventSink *sink;   /* what the reader found in the file */
    ImportedFile file; /* its id marks the events just written; its digests are set after reading */
    bool known_path;   /* the path has been imported before */
    bool same_file;    /* an earlier import of the path read the same events and labels */
    bool new_details;  /* but other properties */
    bool changed;      /* the workspace is no longer as it was */
    bool has_devices;  /* some session has an anonymous id */
    bool detached;     /* labels or summaries may be waiting for a session (store/detached.h) */
    GPtrArray *stored_sessions; /* owns the StoredSession of each pending session that has one */
    ImportReport report;
} FileLoad;

/* As loader_load(), but a failure leaves it to the caller to roll back; so does a success that has
 * not `changed` the workspace. */
bool load_file(ImportContext *context, Input *input, ImportReport *report, bool *changed,
               GError **error);

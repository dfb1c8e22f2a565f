/* Puts logs into the workspace, each whole or not at all. This is the importer's entry point.
 *
 *     io/          finds files and archives' members, and decodes them into an Input
 *     formats/     recognises the format, and reads sessions and events into an EventSink
 *     table/       what the formats with rows and columns share: schema inference and dialects
 *     file_load.c  writes one file's events, and merges its sessions with earlier imports
 *
 * A commit costs more than a small file does, so files share a write transaction, with a savepoint
 * each. Call loader_load() for each file, loader_commit() whenever loader_is_due(), and once more
 * at the end. A file counts as imported only after that. */
#pragma once

#include "import/event_sink.h"
#include "store/workspace.h"

typedef struct {
    const char *format;        /* the name of the format or dialect that was read */
    uint64_t sessions, events; /* that were added */
    uint64_t skipped;          /* rows that hold no event, or were bad */
    GPtrArray *notes;          /* of char *; the caller frees it */
} ImportReport;

typedef struct Loader Loader;

/* The arguments must outlive the loader. */
Loader *loader_new(Workspace *workspace, const ImportOptions *options, Job *job);
/* Takes back whatever has not been committed. */
void loader_free(Loader *loader);

/* On a failure nothing of the file stays, and `report` is not filled. The error is ERROR_NO_DATA
 * if the text is no log at all. */
bool loader_load(Loader *loader, Input *input, ImportReport *report, GError **error);
/* Whether it is time to commit: the transaction has lasted long enough, or the `next` file, which
 * may be NULL, could take long. */
bool loader_is_due(const Loader *loader, const SourcePath *next);
/* On a failure, none of the files since the last commit is in the workspace. */
bool loader_commit(Loader *loader, GError **error);

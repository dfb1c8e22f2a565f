/* The files that a workspace knows: the logs that it imported, and the outputs that it wrote.
 *
 * To import a log, call imported_file_add(), write its events and its rows of session_files.h, and
 * call imported_file_finish(), all in one write transaction. A path is absolute, and that of an
 * archive's member follows the archive's. The caller frees every returned string and array. */
#pragma once

#include "store/workspace.h"

/* One import of one log. */
typedef struct {
    int64_t id;             /* its row in the table `files` */
    const char *path;       /* NULL for standard input, which has no earlier imports */
    uint64_t digest;        /* of the events and labels read, so a re-saved copy has the same */
    uint64_t option_digest; /* of the labels that options gave; 0 if none did */
    uint64_t detail_digest; /* of the properties and other details that `digest` leaves out */
} ImportedFile;

/* Returns the id of a new row. `disk_file` is the file or archive on disk, or NULL. */
int64_t imported_file_add(Workspace *workspace, const char *path, const char *disk_file);
/* Stores what is known only once the whole log has been read. `property_keys` is a JSON
 * array, or NULL. */
void imported_file_finish(Workspace *workspace, const ImportedFile *file, const char *format,
                          const char *property_keys);
char *imported_file_path(Workspace *workspace, int64_t file);
/* Deletes the imports of `path` from which no session has any events. */
void imported_files_prune(Workspace *workspace, const char *path);
/* Records a table of participants, so that no output overwrites it. `disk_file` may be NULL. */
void imported_file_add_participants(Workspace *workspace, const char *disk_file);

/* How a file compares with the earlier imports of its path. */
typedef struct {
    bool imported;      /* there is an earlier import */
    bool differs;       /* one read other events or labels, or options now give other labels */
    bool other_options; /* one had other label options, or had some where now there are none */
    bool other_details; /* one has another `detail_digest` */
} ImportHistory;

ImportHistory imported_file_history(Workspace *workspace, const ImportedFile *file);
/* The path of another imported file with the same digest, or NULL. */
char *imported_file_find_duplicate(Workspace *workspace, const ImportedFile *file);
/* Whether `path` was a file of its own, and neither an archive's member nor standard input. */
bool imported_file_was_on_disk(Workspace *workspace, const char *path);
/* How many of the sessions in earlier imports of the file's path the workspace still has. */
size_t imported_file_stored_sessions(Workspace *workspace, const ImportedFile *file);
/* Maps each identity (char *) in earlier imports of the file's path to the id (int64_t *) of its
 * session, however that has been renamed since. Split sessions are left out. */
GHashTable *imported_file_earlier_sessions(Workspace *workspace, const ImportedFile *file);
/* The ids (int64_t) of the sessions that have events from `path`. */
GArray *imported_file_sessions(Workspace *workspace, const char *path);

/* Inside a write transaction: remembers a report or an export. `digest` is its SHA-256. */
void output_record(Workspace *workspace, const char *path, int64_t size, const char *digest);
bool output_is_recorded(Workspace *workspace, const char *path, int64_t size);
/* The digests (char *) of the recorded outputs of this size, whatever their paths. */
GPtrArray *output_digests(Workspace *workspace, int64_t size);

/* Compares the sessions in a file with what earlier imports gave. The rules are:
 *
 *   - A session whose events are unchanged is not written again, so it keeps all that it has.
 *   - A dropped session stays out, unless --restore is given.
 *   - Only --replace takes events out, and never those of another file of the same `import`.
 *   - Manual labels, splits and models' summaries outlive a change wherever they still apply.
 *
 * Once the file has been read, the loader calls reimport_quick_outcome() for each session, which
 * settles most. For the rest it calls reimport_prepare(); then, for each session that is MERGE_NEW
 * or MERGE_APPENDED, reimport_resolve_conflicts() before it completes the session and
 * reimport_restore() after. */
#pragma once

#include "import/file_load.h"

/* Whether the file is unchanged and the workspace still has all its sessions. */
bool reimport_is_needless(const FileLoad *load);

/* Which kinds of trace the workspace has of sessions that are not there under their own names. */
typedef struct {
    bool renamed, dropped, detached;
} ImportTraces;

ImportTraces reimport_find_traces(const FileLoad *load);
/* MERGE_FRESH or MERGE_APPENDED if that is plain; otherwise MERGE_NEW, until reimport_prepare(). A
 * session without events is MERGE_EMPTY. */
MergeOutcome reimport_quick_outcome(const FileLoad *load, ImportTraces traces,
                                    const PendingSession *pending);
/* Sets the `outcome` of each session that is MERGE_NEW so far, and deletes the events just written
 * unless it stays that. Under --replace it also removes whatever else earlier imports of the path
 * gave. */
bool reimport_prepare(FileLoad *load, GError **error);
/* Fails if another file gave the session events of the same channel that cannot be joined to
 * these (see overlap.h), unless --replace may remove them. */
bool reimport_resolve_conflicts(FileLoad *load, PendingSession *pending, GError **error);
/* Splits the session again if it was split, and gives back its manual labels and its summary. */
bool reimport_restore(FileLoad *load, const PendingSession *pending, GError **error);

/* Adds the note "OPENING N sessions (NAMES), CLOSING" to the report, unless `names` is empty. */
void reimport_note_names(FileLoad *load, const char *opening, const StringTable *names,
                         const char *closing);

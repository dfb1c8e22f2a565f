/* Compares the sessions in a file with what earlier imports gave. The rules are:
 *
 *   - A session whose events are unchanged is not written again, so it keeps all that it has.
 *   - A dropped session stays out, unless --restore is given.
 *   - Only --replace takes events out, and never those of another file of the same `import`.
 *   - Manual labels, splits and models' summaries outlive a change wherever they still apply.
 *
 * Once the file has been read, the loader calls reimport_prepare(); then, for each session that is
 * MERGE_NEW, reimport_resolve_conflicts() before it completes the session and reimport_restore()
 * after. */
#pragma once

#include "import/file_load.h"

/* Sets each pending session's `outcome`, and deletes the events just written unless that is
 * MERGE_NEW. Under --replace it also removes whatever else earlier imports of the path gave. */
bool reimport_prepare(FileLoad *load, GError **error);
/* Fails if another file gave the session events of the same channel that cannot be joined to
 * these, unless --replace may remove them. */
bool reimport_resolve_conflicts(FileLoad *load, PendingSession *pending, GError **error);
/* Splits the session again if it was split, and gives back its manual labels and its summary. */
bool reimport_restore(FileLoad *load, const PendingSession *pending, GError **error);

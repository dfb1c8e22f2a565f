/* Compares the sessions in a file with what earlier imports gave. The rules are:
 *
 *   - A session whose events are unchanged is not written again, so it keeps all that it has.
 *   - A dropped session stays out, unless --restore is given.
 *   - Only --replace takes events out, and never those of another file of the same `import`.
 *   - Manual labels, splits and models' summaries outlive a change wherever they still apply.
 *
 * Once the file has been read, the loader calls reimport_prepare(); then, for each draft that is
 * MERGE_NEW, reimport_resolve_conflicts() before it adds the draft's part and reimport_restore()
 * after. */
#pragma once

#include "import/file_load.h"

/* Sets each draft's `outcome`, deletes the events just written for all but the new ones, and under
 * --replace takes out whatever else earlier imports of the path gave. */
bool reimport_prepare(FileLoad *load, GError **error);
/* Fails if another file gave the session rival events, unless --replace may take them out. */
bool reimport_resolve_conflicts(FileLoad *load, PendingSession *pending, GError **error);
/* Splits the session again if it was split, and gives back its manual labels and its summary. */
bool reimport_restore(FileLoad *load, const PendingSession *pending, GError **error);

/* Joins two files that give one session dated actions from the same stretch of time, as exports of
 * overlapping days do, or a table of page views and one of other events. */
#pragma once

#include "import/file_load.h"

/* Leaves out those of the session's new events that the earlier file has too, and updates the
 * session's pending totals. Returns false, and changes nothing, unless both hold only dated actions
 * and neither looks like an edited copy of the other. Takes time linear in the session's events. */
bool overlap_join(FileLoad *load, PendingSession *pending, const SessionFileTotals *earlier);
